"""`aidememo hook`."""

import json
import sys
import threading
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_store.settings import Settings
from aidememo_store.text import one_line
from aidememo_tui.cli.commands.mcp_install import CodexHomes, DryRun
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import notify, print_json, say

app = App(name="hook", help_epilogue="")

Target = Annotated[str, Parameter(help="claude or codex.")]

_LOCK_WAIT_MS = 200


@app.command(help_epilogue=examples("hook install --target codex"))
def install(
    *,
    target: Target = "claude",
    codex_homes: CodexHomes = None,
    dry_run: DryRun = False,
    options: Options = DEFAULTS,
) -> None:
    """Have an agent told its context and its open handoffs when a session starts."""
    _set(True, target, codex_homes, dry_run, options)


@app.command(help_epilogue=examples("hook uninstall --target codex"))
def uninstall(
    *,
    target: Target = "claude",
    codex_homes: CodexHomes = None,
    dry_run: DryRun = False,
    options: Options = DEFAULTS,
) -> None:
    """Remove the hook, and leave any others."""
    _set(False, target, codex_homes, dry_run, options)


@app.command(help_epilogue=examples("hook session-start --target claude"))
def session_start(
    *,
    target: Target = "claude",
    timeout: Annotated[float, Parameter(help="Seconds after which it prints nothing.")] = 3,
    options: Options = DEFAULTS,
) -> None:
    """Print what the agent is told. Whatever goes wrong with the store, it exits 0."""
    told: list[str] = []

    def listen() -> None:
        try:
            told.append(_briefing(target, options))
        except Exception as error:
            print(f"AideMemo gives no context: {one_line(str(error), 300)}", file=sys.stderr)

    worker = threading.Thread(target=listen, daemon=True)
    worker.start()
    worker.join(timeout)
    if any(told):
        output = {"hookEventName": "SessionStart", "additionalContext": told[0]}
        print_json({"hookSpecificOutput": output})


def _briefing(target: str, options: Options) -> str:
    """From the store, source and actor of the agent's own entry, so the two cannot disagree."""
    from aidememo_mcp.installers.clients import clients_named, effective, project_around
    from aidememo_mcp.installers.entries import Entry

    [client], settings = clients_named(target), Settings.load()
    found = effective(client, project_around(Path.cwd()))
    entry = Entry.read(found and found[1])
    named = options.store or options.project
    path = options.store_path(settings) if named else entry.store(settings)
    if isinstance(path, Path) and not (path.is_file() and path.stat().st_size):
        return ""

    from aidememo_mcp.briefing import briefing
    from aidememo_store.store import Store

    caller = options.caller().naming(entry.source_id, entry.actor_id)
    caller = caller.naming(options.source_id, options.actor_id or caller.actor_id or client.name)
    with Store(path, settings, lock_wait_ms=_LOCK_WAIT_MS) as store:
        return briefing(store, store.at_home(caller, Path.cwd()))


def _set(
    wanted: bool, target: str, homes: list[Path] | None, dry_run: bool, options: Options
) -> None:
    from aidememo_mcp.installers import hooks
    from aidememo_mcp.installers.clients import clients_named

    clients = clients_named(target, homes)
    name, hook = clients[0].name, hooks.hook_for(clients[0])
    documents = [hooks.plan(client, wanted) for client in clients]
    backups = [] if dry_run else [str(path) for one in documents if (path := one.save())]
    changed = any(document.changed for document in documents)
    if wanted and changed and name == "codex":
        notify(["Codex skips a new hook until you trust it; type /hooks there"])
    if options.json:
        files = [str(document.path) for document in documents]
        print_json(
            {"target": name, "files": files, "changed": changed, "backups": backups, "hook": hook}
        )
        return
    for document in documents:
        state = "would be" if dry_run and document.changed else "is"
        say(f"The hook {state} {'in' if wanted else 'out of'} {document.path}")
    if wanted and dry_run:
        say(json.dumps(hook, indent=2, ensure_ascii=False))

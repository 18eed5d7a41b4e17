"""`aidememo hook`."""

import json
import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import chdir
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Annotated, TypeVar

from cyclopts import App, Parameter

from aidememo_store.caller import Caller
from aidememo_store.errors import InvalidInput
from aidememo_store.location import Location, without_passwords
from aidememo_store.settings import Settings
from aidememo_store.text import one_line
from aidememo_tui.cli.commands.mcp_install import CodexHomes, DryRun
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import notify, print_json, say

if TYPE_CHECKING:
    from aidememo_store.behavior.values import Touched

T = TypeVar("T")

app = App(name="hook", help_epilogue=examples("hook install --guard", "hook < event.json"))

Target = Annotated[str, Parameter(help="claude or codex.")]
TheGuard = Annotated[bool, Parameter(help="The edit guard instead, for Claude Code.")]
Timeout = Annotated[float, Parameter(help="Seconds after which it prints nothing.")]

_LOCK_WAIT_MS = 200


@app.default
def run_guard(*, timeout: Timeout = 3, options: Options = DEFAULTS) -> None:
    """The edit guard. It reads a hook's JSON, and exits 0 whatever goes wrong."""
    if sys.stdin is None or sys.stdin.isatty():
        raise InvalidInput(
            "'hook' needs a command: install, uninstall, session-start. "
            "Without one it is the edit guard, and reads Claude Code's JSON"
        )
    try:
        from aidememo_mcp.guarding import ToolEvent, answer
        from aidememo_store.guard.rules import Guard

        event, settings = ToolEvent.read(sys.stdin.buffer.read()), Settings.load()

        def read_map(top: Path, paths: Sequence[str]) -> "Touched | None":
            if (memory := _agents_memory("claude", options, settings)) is None:
                return None
            from aidememo_store.guard.reading import touched_in

            return touched_in(*memory, settings, top, paths)

        guard = Guard(event.session_id, settings, read_map)
        # The agent's server was started there, wherever its shell has gone since.
        with chdir(os.environ.get("CLAUDE_PROJECT_DIR") or event.directory):
            output = _within(timeout, lambda: answer(guard, event))
    except Exception as error:
        _complain("AideMemo's guard stood aside", error)
        return
    if output:
        print_json(output)


@app.command(help_epilogue=examples("hook install --target codex", "hook install --guard"))
def install(
    *,
    target: Target = "claude",
    guard: TheGuard = False,
    codex_homes: CodexHomes = None,
    dry_run: DryRun = False,
    options: Options = DEFAULTS,
) -> None:
    """Have an agent told its context and its open handoffs when a session starts."""
    _set(True, guard, target, codex_homes, dry_run, options)


@app.command(help_epilogue=examples("hook uninstall --target codex", "hook uninstall --guard"))
def uninstall(
    *,
    target: Target = "claude",
    guard: TheGuard = False,
    codex_homes: CodexHomes = None,
    dry_run: DryRun = False,
    options: Options = DEFAULTS,
) -> None:
    """Remove the hook, and leave any others."""
    _set(False, guard, target, codex_homes, dry_run, options)


@app.command(help_epilogue=examples("hook session-start --target claude"))
def session_start(
    *,
    target: Target = "claude",
    timeout: Timeout = 3,
    options: Options = DEFAULTS,
) -> None:
    """Print what the agent is told. Whatever goes wrong with the store, it exits 0."""
    try:
        told = _within(timeout, lambda: _briefing(target, options))
    except Exception as error:
        _complain("AideMemo gives no context", error)
        return
    if told:
        output = {"hookEventName": "SessionStart", "additionalContext": told}
        print_json({"hookSpecificOutput": output})


def _briefing(target: str, options: Options) -> str:
    settings = Settings.load()
    if (memory := _agents_memory(target, options, settings)) is None:
        return ""

    from aidememo_mcp.briefing import briefing
    from aidememo_store.store import Store

    path, caller = memory
    with Store(path, settings, lock_wait_ms=_LOCK_WAIT_MS) as store:
        return briefing(store, store.at_home(caller, Path.cwd()))


def _agents_memory(
    target: str, options: Options, settings: Settings
) -> tuple[Location, Caller] | None:
    """The store, source and actor of the agent's own entry, so the two cannot disagree."""
    from aidememo_mcp.installers.clients import clients_named, effective, project_around
    from aidememo_mcp.installers.entries import Entry

    [client] = clients_named(target)
    found = effective(client, project_around(Path.cwd()))
    entry = Entry.read(found and found[1])
    named = options.store or options.project
    path = options.store_path(settings) if named else entry.store(settings)
    if isinstance(path, Path) and not (path.is_file() and path.stat().st_size):
        return None
    caller = options.caller().naming(entry.source_id, entry.actor_id)
    actor_id = options.actor_id or caller.actor_id or client.name
    return path, caller.naming(options.source_id, actor_id)


def _within(seconds: float, work: Callable[[], T]) -> T:
    """An executor would keep the process alive until the work ends."""
    outcome: SimpleQueue[T | Exception] = SimpleQueue()

    def run() -> None:
        try:
            outcome.put(work())
        except Exception as error:
            outcome.put(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        result = outcome.get(timeout=max(seconds, 0))
    except Empty:
        raise TimeoutError(f"it took over {seconds:g} seconds") from None
    if isinstance(result, Exception):
        raise result
    return result


def _complain(consequence: str, error: Exception) -> None:
    print(f"{consequence}: {one_line(without_passwords(str(error)), 300)}", file=sys.stderr)


def _set(
    wanted: bool,
    guard: bool,
    target: str,
    homes: list[Path] | None,
    dry_run: bool,
    options: Options,
) -> None:
    from aidememo_mcp.installers import hooks
    from aidememo_mcp.installers.clients import clients_named

    clients = clients_named(target, homes)
    kind = hooks.GUARD if guard else hooks.SESSION_START
    name, hook = clients[0].name, hooks.hook_for(clients[0], kind)
    documents = [hooks.plan(client, kind, wanted) for client in clients]
    backups = [] if dry_run else [str(path) for one in documents if (path := one.save())]
    changed = any(document.changed for document in documents)
    if wanted and changed and name == "codex":
        notify(["Codex skips a new hook until you trust it; type /hooks there"])
    if wanted and changed and guard:
        notify(["The guard acts in repositories that have a behavior map; one entry starts one"])
    if options.json:
        files = [str(document.path) for document in documents]
        print_json(
            {"target": name, "files": files, "changed": changed, "backups": backups, "hook": hook}
        )
        return
    for document in documents:
        state = "would be" if dry_run and document.changed else "is"
        say(f"The {kind.name} {state} {'in' if wanted else 'out of'} {document.path}")
    if wanted and dry_run:
        say(json.dumps(hook, indent=2, ensure_ascii=False))

"""`aidememo hook`."""

import json
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_mcp.daemon.client import HOOK_SECONDS
from aidememo_mcp.daemon.surroundings import surroundings
from aidememo_store.base.settings import Settings, trust_notices
from aidememo_store.base.text import one_line
from aidememo_store.repo.checkouts.submodules import parent_hints
from aidememo_tui.cli.commands.mcp_install import CodexHomes, DryRun
from aidememo_tui.cli.hooking import (
    HookOverrides,
    agents_memory,
    complain,
    first_prompt_event,
    guard_the_edit,
    run_with_timeout,
)
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import notify, on_terminal, print_json, say

app = App(name="hook", help_epilogue=examples("hook install --guard", "hook < event.json"))

Target = Annotated[str, Parameter(help="claude, codex or gemini.")]
Timeout = Annotated[float, Parameter(help="Seconds after which it prints nothing.")]

_LOCK_WAIT_MS = 200
_AFTER_THE_ANSWER_SECONDS = 0.003


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class HookFlags:
    target: Target = "claude"
    guard: Annotated[bool, Parameter(help="The edit guard instead, for Claude Code.")] = False
    codex_homes: CodexHomes = None
    dry_run: DryRun = False


_NO_FLAGS = HookFlags()


@app.default
def run_guard(*, timeout: Timeout = HOOK_SECONDS, options: Options = DEFAULTS) -> None:
    """The edit guard. It reads a hook's JSON, and exits 0 whatever goes wrong."""
    guard_the_edit(timeout, _named(options))


@app.command(help_epilogue=examples("hook install --target codex", "hook install --guard"))
def install(*, flags: HookFlags = _NO_FLAGS, options: Options = DEFAULTS) -> None:
    """Have an agent told its context and its open handoffs when a session starts."""
    _set_hook(flags, options, wanted=True)


@app.command(help_epilogue=examples("hook uninstall --target codex", "hook uninstall --guard"))
def uninstall(*, flags: HookFlags = _NO_FLAGS, options: Options = DEFAULTS) -> None:
    """Remove the hook, and leave any others."""
    _set_hook(flags, options, wanted=False)


@app.command(help_epilogue=examples("hook session-start --target claude"))
def session_start(
    *,
    target: Target = "claude",
    timeout: Timeout = HOOK_SECONDS,
    at_prompt: Annotated[bool, Parameter(show=False)] = False,
    options: Options = DEFAULTS,
) -> None:
    """Print what the agent is told. Whatever goes wrong with the store, it exits 0."""
    try:
        event = first_prompt_event() if at_prompt else "SessionStart"
        told = event and run_with_timeout(timeout, lambda: _briefing(target, options))
    except Exception as error:
        complain("AideMemo gives no context", error)
        return
    if told:
        output = {"hookEventName": event, "additionalContext": told}
        print_json({"hookSpecificOutput": output})


def _briefing(target: str, options: Options) -> str:
    settings = Settings.load()
    path, caller, notices = memory = agents_memory(target, _named(options), settings)
    notices += trust_notices(path)
    if not memory.exists:
        return "\n\n".join(map(one_line, notices + parent_hints(Path.cwd(), path)))

    from aidememo_mcp.hook_briefing import briefing
    from aidememo_store.store import Store

    store = Store(path, settings, lock_wait_ms=_LOCK_WAIT_MS, if_missing="refuse")
    try:
        store.notices += notices
        return briefing(store, store.at_home(caller, Path.cwd()), on_terminal(), target)
    finally:
        if surroundings.get():
            # Closing it records the call, for which the agent need not wait.
            closing = threading.Timer(_AFTER_THE_ANSWER_SECONDS, store.close)
            closing.daemon = False
            closing.start()
        else:
            store.close()


def _named(options: Options) -> HookOverrides:
    return HookOverrides(options.store, options.project, options.source_id, options.actor_id)


def _set_hook(flags: HookFlags, options: Options, wanted: bool) -> None:
    from aidememo_mcp.installers import hooks, launcher
    from aidememo_mcp.installers.clients import clients_named

    clients = clients_named(flags.target, flags.codex_homes)
    guard, dry_run = flags.guard, flags.dry_run
    kind = hooks.GUARD if guard else hooks.SESSION_START
    name, hook = clients[0].name, hooks.hook_for(clients[0], kind)
    documents = [hooks.plan(client, kind, wanted) for client in clients]
    mends_launcher = wanted and any(map(launcher.is_outdated, clients))
    saved = () if dry_run else map(hooks.save, clients, documents)
    backups = [str(path) for path in saved if path]
    changed = any(document.changed for document in documents)
    if wanted and changed and name == "codex":
        notify(["Codex skips a new hook until you trust it; type /hooks there"])
    if wanted and changed and guard:
        notify(["The guard acts in repositories that have a behavior map; one entry starts one"])
    if options.json:
        files = [str(document.path) for document in documents]
        changed = changed or mends_launcher
        print_json(
            {"target": name, "files": files, "changed": changed, "backups": backups, "hook": hook}
        )
        return
    for document in documents:
        state = "would be" if dry_run and document.changed else "is"
        say(f"The {kind.name} {state} {'in' if wanted else 'out of'} {document.path}")
    if wanted and dry_run:
        say(json.dumps(hook, indent=2, ensure_ascii=False))

"""Runs as an agent's hook. The guard runs on every edit, so this needs no command-line parser."""

import os
import re
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import chdir, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from aidememo_mcp.daemon.client import HOOK_SECONDS
from aidememo_store.base.caller import Caller
from aidememo_store.base.documents import parse_json, read_stream
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.location import Location, without_passwords
from aidememo_store.base.settings import Settings, ambient_caller
from aidememo_store.base.store_files import open_binary
from aidememo_store.base.text import one_line
from aidememo_tui.cli.output import print_json

if TYPE_CHECKING:
    from aidememo_store.repo.behavior.values import Touched

T = TypeVar("T")

_GEMINI_REPLY = re.compile(rb'"type": ?"gemini"')


class HookOverrides(NamedTuple):
    """What the command line says, which wins over the agent's entry."""

    store: str | None = None
    project: str | None = None
    source_id: str | None = None
    actor_id: str | None = None


class AgentsMemory(NamedTuple):
    store: Location
    caller: Caller
    notices: list[str]

    @property
    def exists(self) -> bool:
        store = self.store
        return not isinstance(store, Path) or (store.is_file() and store.stat().st_size > 0)


_NOTHING = HookOverrides()


def guard_the_edit(timeout: float = HOOK_SECONDS, named: HookOverrides = _NOTHING) -> None:
    if sys.stdin is None or sys.stdin.isatty():
        raise InvalidInput(
            "'hook' needs a command: install, uninstall, session-start. "
            "Without one it is the edit guard, and reads Claude Code's JSON"
        )
    try:
        from aidememo_mcp.guarding import ToolEvent, answer
        from aidememo_store.repo.guard.rules import Guard

        given = read_stream(sys.stdin.buffer, "the hook's input")
        event, settings = ToolEvent.read(given), Settings.load()

        def read_map(top: Path, paths: Sequence[str]) -> "Touched | None":
            if not (memory := agents_memory("claude", named, settings)).exists:
                return None
            from aidememo_store.repo.guard.service import touched_in

            return touched_in(memory.store, memory.caller, settings, top, paths)

        guard = Guard(event.session_id, settings, read_map)
        # The agent's server was started there, wherever its shell has gone since.
        with chdir(os.environ.get("CLAUDE_PROJECT_DIR") or event.directory):
            output = run_with_timeout(timeout, lambda: answer(guard, event))
    except Exception as error:
        complain("AideMemo's guard stood aside", error)
        return
    if output:
        print_json(output)


def first_prompt_event() -> str | None:
    """Read Gemini CLI's event for a prompt. Returns its name, unless the model has spoken."""
    event = parse_json(read_stream(sys.stdin.buffer, "the hook's input"))
    with suppress(FileNotFoundError), open_binary(Path(event["transcript_path"])) as chat:
        if any(map(_GEMINI_REPLY.search, chat)):
            return None
    return str(event["hook_event_name"])


def agents_memory(target: str, named: HookOverrides, settings: Settings) -> AgentsMemory:
    """Find the store, source and actor of the agent's own entry, so that hooks agree with it."""
    from aidememo_mcp.installers.clients import clients_named, project_around
    from aidememo_mcp.installers.entries import ServerEntry
    from aidememo_mcp.installers.hook_entry import hook_entry
    from aidememo_mcp.installers.variables import WORKER

    [client] = clients_named(target)
    is_worker = os.environ.get(WORKER)
    entry, notices = (
        (ServerEntry(), []) if is_worker else hook_entry(client, project_around(Path.cwd()))
    )
    is_named = named.store or named.project
    path = settings.locate_store(named.store, named.project) if is_named else entry.store(settings)
    caller = ambient_caller(entry.source_id, entry.actor_id)
    caller = caller.naming(named.source_id, named.actor_id or caller.actor_id or client.name)
    return AgentsMemory(path, caller, notices)


def run_with_timeout(seconds: float, work: Callable[[], T]) -> T:
    """Run the work, or raise TimeoutError. An executor would keep the process alive meanwhile."""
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


def complain(consequence: str, error: Exception) -> None:
    print(f"{consequence}: {one_line(without_passwords(str(error)), 300)}", file=sys.stderr)

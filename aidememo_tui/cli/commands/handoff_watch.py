"""`aidememo handoff watch`."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from aidememo_mcp import shapes
from aidememo_mcp.connection import Connection
from aidememo_mcp.remote.errors import Unreachable
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.ids import short_id
from aidememo_store.base.text import one_line, quoted
from aidememo_store.base.times import SECOND, parse_duration
from aidememo_store.work.handoffs.news import HandoffNews, news
from aidememo_store.work.handoffs.values import Desk, HandoffStatus
from aidememo_tui.cli.commands.handoff_options import DEFAULTS, HandoffFlags
from aidememo_tui.cli.output import as_json_text, notify, on_terminal, say
from aidememo_tui.command_lines import split_command

if TYPE_CHECKING:
    from aidememo_mcp.remote.team_client import TeamClient

_POLL_SECONDS = 0.25
_REMOTE_POLL_SECONDS = 2
_DUE_CHECK_SECONDS = 15
_COMMAND_SECONDS = 30


def watch(
    *,
    command: Annotated[str | None, Parameter(name="--notify")] = None,
    once: bool = False,
    timeout: str | None = None,
    bell: bool = False,
    options: HandoffFlags = DEFAULTS,
) -> None:
    """Wait for handoffs, results, questions and verdicts, and print a line for each.

    Args:
        command: Run this for each, without a shell. It gets the event as JSON on its input, and
            in AIDEMEMO_HANDOFF_MESSAGE, _EVENT, _ID, _TITLE, _FROM, _TO and _PRIORITY.
        once: Stop once something has happened, or is already waiting.
        timeout: Stop after this long, such as 30m. With --once, that is an error.
        bell: Ring the terminal's bell.
    """
    words = _program(command) if command else None
    seconds = parse_duration(timeout, "timeout") / SECOND if timeout else float("inf")
    with options.connect() as memory:
        deadline, team = time.monotonic() + seconds, memory.team
        me = team.actor_id if team else memory.store.settings.person(memory.caller.actor_id)
        desks = _remote_desks(team, deadline) if team else _local_desks(memory, me, deadline)
        for items in _follow(desks, me):
            for item in items:
                _print(item, options.json, bell)
                if words:
                    _run(words, item)
            if once:
                return
    if once:
        raise InvalidInput(f"nothing happened within {timeout}")


def _follow(desks: Iterator[Desk], me: str) -> Iterator[list[HandoffNews]]:
    """Work that is already waiting counts as news, so none slips in before the watch begins."""
    first = next(desks)
    before = {
        c.handoff.id: c for c in first.everything if c.handoff.status != HandoffStatus.PENDING
    }
    for desk in chain([first], desks):
        # Several workers may share one actor, and send each other work.
        if items := news(before, desk, me, own_steps=True):
            yield items
        before = {card.handoff.id: card for card in desk.everything}


def _local_desks(memory: Connection, me: str, deadline: float) -> Iterator[Desk]:
    store, caller = memory.store, replace(memory.caller, actor_id=me)
    seen, desk, read_at = store.changes.head(), store.work.people.watched(caller), time.monotonic()
    if on_terminal():
        names = ", ".join([me, *desk.covered])
        notify([f"Watching for {names} in {caller.view.source_id or 'all sources'}."])
    while True:
        yield desk
        while (head := store.changes.head()) == seen:
            if time.monotonic() >= min(deadline, read_at + _DUE_CHECK_SECONDS):
                break
            time.sleep(_POLL_SECONDS)
        if read_at >= deadline:
            return
        seen, desk, read_at = head, store.work.people.watched(caller), time.monotonic()
        time.sleep(_POLL_SECONDS)


def _remote_desks(team: "TeamClient", deadline: float) -> Iterator[Desk]:
    """An outage does not end the watch, and what happened during it is told afterwards."""
    if on_terminal():
        notify([f"Watching for {team.actor_id} at {team.profile.url}."])
    yield team.desk()
    was_up = True
    while (left := deadline - time.monotonic()) > 0:
        time.sleep(min(_REMOTE_POLL_SECONDS, left))
        try:
            desk = team.desk()
        except Unreachable as error:
            notify([f"{error}; still trying."] if was_up else [])
            was_up = False
        else:
            notify([] if was_up else ["The server answers again."])
            was_up = True
            yield desk


def _as_json(item: HandoffNews) -> str:
    assignment = shapes.assignment(item.handoff)
    return as_json_text({"event": item.event, "message": item.sentence, "assignment": assignment})


def _print(item: HandoffNews, as_json: bool, bell: bool) -> None:
    say(_as_json(item) if as_json else f"{short_id(item.handoff.id)} {one_line(item.sentence)}")
    print("\a" if bell and on_terminal() else "", end="", flush=True)


def _program(command: str) -> list[str]:
    try:
        words = split_command(command)
    except ValueError as error:
        raise InvalidInput(f"--notify {quoted(command)}: {error}") from None
    if not words or not shutil.which(words[0]):
        raise InvalidInput(f"--notify {quoted(command)} names no program that can be run")
    return words


def _run(words: list[str], item: HandoffNews) -> None:
    """Stored text never becomes an argument. A command that fails does not end the watch."""
    handoff = item.handoff
    about = {
        "MESSAGE": item.sentence,
        "EVENT": item.event,
        "ID": handoff.id,
        "TITLE": handoff.title,
        "FROM": handoff.from_actor,
        "TO": handoff.to_actor,
        "PRIORITY": handoff.priority,
    }
    env = {f"AIDEMEMO_HANDOFF_{name}": one_line(text, 500) for name, text in about.items()}
    try:
        ran = subprocess.run(
            words,
            input=_as_json(item).encode() + b"\n",
            stdout=subprocess.PIPE,
            env=os.environ | env,
            timeout=_COMMAND_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return notify([f"The notification command failed: {error}"])
    # Our own output stays one line for each event.
    sys.stderr.write(ran.stdout.decode(errors="replace"))
    if ran.returncode:
        notify([f"The notification command ended with status {ran.returncode}."])
    return None

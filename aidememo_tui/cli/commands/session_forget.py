"""`aidememo session forget`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.ids import short_id
from aidememo_store.base.text import plural, quoted
from aidememo_tui.cli.options import DEFAULTS, Options
from aidememo_tui.cli.output import notify, require_answer


def forget(
    conversation: Annotated[
        str | None, Parameter(help="Its session's id, the id of one of its turns, or CLIENT:ID.")
    ] = None,
    /,
    *,
    folder: Annotated[
        Path | None, Parameter(help="Every conversation that worked in this folder or below it.")
    ] = None,
    yes: Annotated[bool, Parameter(alias="-y", help="Do not ask.")] = False,
    options: Options = DEFAULTS,
) -> None:
    """Erase an agent's conversation for good, with its subagents. No import brings it back."""
    if (conversation is None) == (folder is None):
        raise InvalidInput("name one conversation, or give --folder")
    with options.connect() as memory:
        history, caller = memory.store.activity.history, memory.caller
        memories = []
        if folder := folder and folder.expanduser().absolute():
            doomed = history.in_folder(caller, folder)
            memories = [short_id(fact.id) for fact in history.remembered_in(caller, folder)]
        else:
            doomed = history.named(caller, conversation or "")
        what = plural(len(doomed), "conversation") if folder else quoted(doomed[0].title)
        if not yes:
            if not (sys.stdin and sys.stdin.isatty()):
                raise InvalidInput(f"this would erase {what} for good; give --yes to confirm")
            require_answer(f"Erase {what} for good? [y/N]", "y", "yes")
        done = history.forget(caller, doomed)
    options.report(done._asdict(), f"Forgot {what}: {plural(done.turns, 'turn')}.")
    notify(done.warnings)
    if memories:
        purge = f"aidememo fact purge {' '.join(memories)} --all-sources --operator"
        left = f"{plural(len(memories), 'fact')} from its memory files can be erased with: {purge}"
        notify([left])

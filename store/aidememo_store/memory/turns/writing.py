"""Adds and extends turns, and erases conversations."""

import json
from collections.abc import Sequence

from sqlalchemy import select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.ids import short_id
from aidememo_store.base.limits import LARGEST_COUNT
from aidememo_store.base.text import in_lines, lines_in
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.memory.sessions.titles import purge_title
from aidememo_store.memory.turns import index
from aidememo_store.memory.turns.headlines import UNTITLED, headline
from aidememo_store.memory.turns.reading import latest_turns
from aidememo_store.memory.turns.tables import conversations, terms, turns
from aidememo_store.memory.turns.values import TurnStep


def save_turn(
    tx: Transaction,
    writer: Caller,
    conversation_num: int,
    prompt: str,
    steps: Sequence[TurnStep],
    num: int | None = None,
    **new: object,
) -> None:
    """Give turn `num` these steps or, without one, add a turn with this id, position and time."""
    held = index.terms_of(prompt, steps)
    seq = tx.log(writer, ChangeKind.CONVERSATION, ChangeAction.RECORD, conversation_num)
    row = {
        "changed": seq,
        "term_count": held.count(" "),
        "step_count": len(steps),
        "files": in_lines(step.text for step in steps if step.is_file),
        "steps": json.dumps(list(map(_without_defaults, steps)), ensure_ascii=False),
    }
    if num:
        tx.update(turns, num, **row)
        tx.delete(terms, rowid=num)
    else:
        place = {"conversation_num": conversation_num, "short_id": short_id(str(new["id"]))}
        tx.insert(turns, num=seq, prompt=prompt, **place, **row, **new)
    tx.insert(terms, rowid=num or seq, terms=held)


def _without_defaults(step: TurnStep) -> tuple[object, ...]:
    return step if step.mended else step[:4] if step.kind == "ran" else step[:2]


def erase(tx: Transaction, caller: Caller, nums: Sequence[int], for_good: bool) -> int:
    """Erase conversations, and count their turns. `for_good` leaves tombstones, which keep them
    and the turns that forks share with them from being imported again."""
    rows = tx.select_among(conversations.c.num, nums, "num", "source_id", "shared_turns")
    shared = listed(turn_id for *_, ids in rows if for_good for turn_id in lines_in(ids))
    theirs = among(turns.c.conversation_num, "nums") | among(turns.c.id, "ids")
    found = select(*turns.c["num", "conversation_num"]).where(
        theirs, turns.c.forgotten_at.is_(None)
    )
    doomed = tx.mapping(found, nums=listed(nums), ids=shared)
    # A handoff gives a conversation's session its title.
    titled = select(sessions.c.num).join(conversations, conversations.c.id == sessions.c.id)
    titled = titled.where(among(conversations.c.num, "nums"), sessions.c.source.is_not(None))
    for num in tx.column(titled, nums=listed(nums)) if for_good else ():
        purge_title(tx, caller, num)
    for num, source_id, _ in rows:
        tx.log(caller.in_source(source_id), ChangeKind.CONVERSATION, ChangeAction.PURGE, num)
    if for_good:
        for num in doomed:
            tx.update(turns, num, prompt="", steps="[]", files=None, forgotten_at=tx.now)
        for fork in {*doomed.values()}.difference(nums):
            left = latest_turns(tx, fork, LARGEST_COUNT)
            title = next(filter(None, (headline(turn.prompt) for turn in left)), UNTITLED)
            tx.update(conversations, fork, turn_count=len(left), title=title)
        blank = dict.fromkeys(("title", "folder", "other_folders", "branch", "citation"), "")
        for num in nums:
            tx.update(conversations, num, turn_count=0, forgotten_at=tx.now, **blank)
    else:
        tx.delete_among(turns.c.num, doomed)
        tx.delete_among(conversations.c.num, nums)
    index.index_again(tx, list(doomed))
    return len(doomed)

"""Finds and loads conversations and turns."""

import json
from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import ClauseElement, ColumnElement, bindparam, func, select

from aidememo_store.base.caller import View
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.ids import SESSION_PREFIX
from aidememo_store.base.text import lines_in
from aidememo_store.db.functions import Position
from aidememo_store.db.lookup import IdLookup
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.citing import asked_path
from aidememo_store.memory.facts.mentions import is_same_file
from aidememo_store.memory.turns.tables import conversations, turns
from aidememo_store.memory.turns.values import CLIENT_TITLES, Conversation, Turn, TurnStep

_CONVERSATION_IDS = IdLookup(conversations, "session", SESSION_PREFIX, gone="forgotten_at")
_TURN_IDS = IdLookup(turns, "turn", gone="forgotten_at")


def remembered(view: View, by_key: bool = False) -> ColumnElement[bool]:
    """Whether a conversation is in the view, and has not been forgotten."""
    return visible(conversations, view, by_key=by_key) & conversations.c.forgotten_at.is_(None)


@prepared
def _conversations() -> ClauseElement:
    columns = {one.name: one for one in conversations.c} | {
        "source_id": func.nullif(conversations.c.source_id, "")
    }
    wanted = (columns[name] for name in Conversation.__match_args__)
    return select(*wanted).where(among(conversations.c.num, "nums"))


@prepared
def _cited(view: View) -> ClauseElement:
    return select(conversations.c.num).where(
        among(conversations.c.citation, "citations"),
        ~conversations.c.is_subagent,
        remembered(view, by_key=True),
    )


@prepared
def _in_view(view: View) -> ClauseElement:
    chosen = among(conversations.c.id, "ids"), remembered(view, by_key=True)
    return select(conversations.c.num).where(*chosen)


@prepared
def _latest_turns() -> ClauseElement:
    found = select(turns.c.num).filter_by(conversation_num=bindparam("num"), forgotten_at=None)
    return found.order_by(turns.c.position.desc()).limit(bindparam("limit", 0))


@prepared
def _naming(view: View) -> ClauseElement:
    return (
        select(*turns.c["num", "conversation_num", "files"])
        .join(conversations, conversations.c.num == turns.c.conversation_num)
        .where(remembered(view), Position(turns.c.files, bindparam("name", "")) > 0)
    )


def load_conversations(tx: Transaction, nums: Sequence[int]) -> list[Conversation]:
    found = {row[0]: Conversation(*row) for row in tx.rows(_conversations(), nums=listed(nums))}
    return [found[num] for num in nums]


def conversations_of(tx: Transaction, view: View, session_ids: Sequence[str]) -> list[Conversation]:
    """The conversations of those of these sessions that have one."""
    return load_conversations(tx, tx.column(_in_view(view), ids=listed(session_ids)))


def find_conversation(tx: Transaction, view: View, reference: str) -> Conversation | None:
    """Find one by its session's id, its citation, the client's own id, or one of its turns."""
    given = reference.strip()
    citations = listed([given, *(f"{client}:{given}" for client in CLIENT_TITLES)])
    nums = tx.column(_cited(view), citations=citations)
    with suppress(NotFound):
        nums = nums or [_CONVERSATION_IDS.num(tx, view, given, also_given=False)]
    if nums:
        return load_conversations(tx, nums)[0]
    return turn.conversation if (turn := find_turn(tx, view, given)) else None


def load_turns(tx: Transaction, nums: Sequence[int]) -> list[Turn]:
    columns = "num", "id", "conversation_num", "position", "at", "prompt", "steps"
    rows = tx.select_among(turns.c.num, nums, *columns)
    holders = {one.num: one for one in load_conversations(tx, list({row[2] for row in rows}))}
    found = {
        num: Turn(num, turn_id, holders[holder], position, at, prompt, steps_in(steps))
        for num, turn_id, holder, position, at, prompt, steps in rows
    }
    return [found[num] for num in nums]


def visible_turns(tx: Transaction, view: View, nums: Sequence[int]) -> list[Turn]:
    """Load those of these numbers that are turns in the view."""
    found = select(turns.c.num).join(conversations, conversations.c.num == turns.c.conversation_num)
    kept = among(turns.c.num, "nums"), turns.c.forgotten_at.is_(None), remembered(view, by_key=True)
    return load_turns(tx, tx.column(found.where(*kept), nums=listed(nums)))


def steps_in(stored: str) -> list[TurnStep]:
    return [TurnStep(*fields) for fields in json.loads(stored)]


def latest_turns(tx: Transaction, conversation_num: int, limit: int) -> list[Turn]:
    """A conversation's last turns, oldest first."""
    return load_turns(tx, tx.column(_latest_turns(), num=conversation_num, limit=limit)[::-1])


def find_turn(tx: Transaction, view: View, reference: str) -> Turn | None:
    with suppress(NotFound, InvalidInput):
        [turn] = load_turns(tx, [_TURN_IDS.num(tx, View(None), reference, also_given=False)])
        return turn if conversations_of(tx, view, [turn.conversation.id]) else None
    return None


def touching(tx: Transaction, view: View, files: Sequence[str]) -> dict[int, int]:
    """The turns that read or changed one of these files or folders, each with its conversation."""
    return {
        num: conversation_num
        for path in (asked_path(file)[0] for file in files)
        for num, conversation_num, held in tx.rows(_naming(view), name=path.rpartition("/")[2])
        if any(is_same_file(path, one) for one in lines_in(held))
    }

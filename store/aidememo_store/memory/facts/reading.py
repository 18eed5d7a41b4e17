"""Loads facts and their occurrences."""

import json
from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any

from sqlalchemy import ClauseElement, Select, case, func, literal, null, or_, select, union_all

from aidememo_store.base.caller import View
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.text import lines_in, quoted
from aidememo_store.db.functions import JsonList
from aidememo_store.db.lookup import IdLookup
from aidememo_store.db.statements import among, listed, planned, prepared
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.optional import COLUMNS, STORED_AS_JSON
from aidememo_store.memory.facts.tables import fact_entities, fact_tags, facts, occurrences
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import ONE_CRITIC, Fact, Occurrence
from aidememo_store.memory.graph.own_names import own_id, own_name
from aidememo_store.memory.graph.tables import entities
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.memory.turns.presence import may_see_turns


class IsATurn(InvalidInput):
    """The id is that of a captured turn, where only a fact will do."""


class _FactLookup(IdLookup):
    def num(self, tx: Transaction, view: View, reference: str, also_given: bool = True) -> int:
        try:
            return super().num(tx, view, reference, also_given)
        except NotFound:
            if not may_see_turns(tx, view):
                raise
            from aidememo_store.memory.turns.reading import find_turn

            if not find_turn(tx, view, reference):
                raise
        raise IsATurn(
            f"{quoted(reference)} is a turn of a conversation, not a fact; add a fact to keep "
            "what it says, or erase the conversation with 'aidememo session forget'"
        )


FACT_IDS = _FactLookup(facts, "fact", gone="deleted_at")
IDS_WITH_BIN = _FactLookup(facts, "fact", gone="purged_at")
IDS_WITH_TOMBSTONES = _FactLookup(facts, "fact")

_TYPES = {kind.value: kind for kind in FactType}
_ENTITY, _TAG, _SESSION = range(3)
_COMMON = Fact.__match_args__[: Fact.__match_args__.index("entities")]
"""The first arguments of `Fact`, each of which is a column."""
_SELDOM_SET = {name: column for name, column in COLUMNS.items() if name != "code"}
# Most facts have none of these, so they are read as one column.
_RARE = facts.c[
    "readers", "editors", "effectiveness", "helpful", "harmful", "decay", *_SELDOM_SET.values()
]
# The facts of one commit mostly have the same record, which nothing changes in place.
_code_record = lru_cache(4096)(json.loads)


@planned
def _facts() -> ClauseElement:
    common: dict[str, Any] = {name: facts.c[name] for name in _COMMON}
    common["source_id"] = func.nullif(facts.c.source_id, "")
    rare = case((or_(*(column.is_not(None) for column in _RARE)), JsonList(*_RARE)))
    return select(*common.values(), facts.c.code, rare).where(among(facts.c.num, "nums"))


@planned
def _labels() -> ClauseElement:
    linked, tagged, held = fact_entities.c, fact_tags.c, occurrences.c
    own = own_name(facts.c.source_id)
    return union_all(
        select(linked.position, linked.fact_num, literal(_ENTITY), *entities.c["name", "id"], own)
        .join_from(fact_entities, entities)
        .join(facts, facts.c.num == linked.fact_num)
        .where(among(linked.fact_num, "nums")),
        select(tagged.position, tagged.fact_num, literal(_TAG), tagged.tag, null(), null()).where(
            among(tagged.fact_num, "nums")
        ),
        select(held.num, held.fact_num, literal(_SESSION), sessions.c.id, null(), null())
        .join_from(occurrences, sessions)
        .where(among(held.fact_num, "nums")),
    )


def load_facts(tx: Transaction, nums: Sequence[int], *, real_ids: bool = False) -> list[Fact]:
    """The facts with these numbers, in that order. The numbers have passed `visible` already.

    Their entities are as their own sources know them, unless an export asks for `real_ids`.
    """
    if not nums:
        return []
    wanted = listed(nums)
    loaded = {}
    for *common, code, rare in tx.rows(_facts(), nums=wanted):
        common += {}, [], []  # Its entities, tags and sessions. Defaults would be slower.
        fact = Fact(*common)
        loaded[fact.num] = fact
        if code:
            fact.code = _code_record(code)
        if rare:
            _fill_rare(fact, json.loads(rare))
        fact.fact_type = _TYPES[fact.fact_type]
        fact.pinned = bool(fact.pinned)
    labels = sorted(tx.rows(_labels(), nums=wanted), key=itemgetter(0))
    for _, num, kind, name, entity_id, own in labels:
        fact = loaded[num]
        if own:
            fact.entities[own] = entity_id if real_ids else own_id(fact.source_id, own)
        elif kind == _ENTITY:
            fact.entities[name] = entity_id
        elif kind == _TAG:
            fact.tags.append(name)
        elif name not in fact.sessions:
            fact.sessions.append(name)
    return [loaded[num] for num in nums]


def _fill_rare(fact: Fact, rare: list[Any]) -> None:
    readers, editors, score, helpful, harmful, decay, *optional = rare
    fact.readers, fact.editors = lines_in(readers), lines_in(editors)
    fact.helpful, fact.harmful, fact.decay = helpful or 0, harmful or 0, decay or 0
    for name, value in zip(_SELDOM_SET, optional, strict=True):
        if value is not None:
            setattr(fact, name, json.loads(value) if name in STORED_AS_JSON else value)
    fact.one_critic = score == ONE_CRITIC > fact.effectiveness


def select_occurrences() -> Select[*tuple[Any, ...]]:
    """The columns of `Occurrence`."""
    return (
        select(
            *occurrences.c["num", "fact_num"],
            sessions.c.id,
            *changes.c["actor_id", "person", "at"],
            occurrences.c.observed_at,
        )
        .join_from(occurrences, changes, changes.c.seq == occurrences.c.num)
        .outerjoin(sessions, sessions.c.num == occurrences.c.session_num)
    )


@prepared
def _occurrences() -> ClauseElement:
    return (
        select_occurrences()
        .where(among(occurrences.c.fact_num, "nums"))
        .order_by(*occurrences.c["fact_num", "num"])
    )


def load_occurrences(tx: Transaction, fact_nums: Sequence[int]) -> list[Occurrence]:
    """Every occurrence of these facts, oldest first within each fact."""
    return list(map(Occurrence._make, tx.rows(_occurrences(), nums=listed(fact_nums))))

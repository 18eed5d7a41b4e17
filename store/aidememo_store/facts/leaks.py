"""Erases a leaked text from every kind of record, in every source."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import Column, ColumnElement, Table, delete, or_, select, union, update

from aidememo_store.caller import Caller
from aidememo_store.db.database import Database
from aidememo_store.db.functions import Position
from aidememo_store.db.schema import declared
from aidememo_store.db.transaction import Transaction
from aidememo_store.errors import InvalidInput
from aidememo_store.facts import purging
from aidememo_store.facts.reading import load_facts
from aidememo_store.facts.tables import fact_tags, facts, revisions
from aidememo_store.graph.forgetting import forget, forget_unused
from aidememo_store.graph.tables import entities, entity_names, entity_uses
from aidememo_store.handoffs.tables import handoffs
from aidememo_store.limits import BRIEF_BYTES, check_text
from aidememo_store.redaction import MARK
from aidememo_store.sessions.tables import sessions

_SHORTEST = 8
"""A shorter text could be part of anything, such as the word that says a step has passed."""


class _Prose(NamedTuple):
    """The columns of a table in which people and agents write freely."""

    noun: str
    texts: str = ""
    documents: str = ""
    """These hold JSON."""


_PROSE = {
    "am_behaviors": _Prose("behavior revision", "text fork merge"),
    "am_calls": _Prose("recorded call", "summary error"),
    "am_checkpoints": _Prose(
        "progress update", "finished in_progress next blocked summary last_action"
    ),
    "am_days": _Prose("digest", documents="digest"),
    "am_entities": _Prose("entity description", "summary source_page", "tags"),
    "am_events": _Prose("event", "message tool intent files"),
    "am_features": _Prose("feature update", "description category steps notes failure_reason"),
    "am_graph_revisions": _Prose("graph revision", documents="before"),
    "am_handoffs": _Prose(
        "handoff", "focus done_when note behaviors upstream_task_id upstream_board_id"
    ),
    "am_kept_days": _Prose("digest", documents="digest"),
    "am_notes": _Prose("note version", "text"),
    "am_relations": _Prose("relation", documents="evidence"),
    "am_runs": _Prose("run", "task_type", "evaluation logs"),
    "am_saved_searches": _Prose("saved search", "line"),
    "am_votes": _Prose("vote", "reason"),
}


class Leak(NamedTuple):
    fact_ids: list[str]
    """Those that hold it in any version. They are purged whole, because a purge travels."""
    records: dict[str, int]
    """How many others of each kind hold it."""
    out_of_reach: Sequence[str] = ()


def find_text(db: Database, caller: Caller, text: str) -> Leak:
    """What a purge of the text would erase."""
    _check(caller, text)
    with db.read() as tx:
        return _found(tx, text)


def purge_text(db: Database, caller: Caller, text: str) -> Leak:
    _check(caller, text)
    with db.write() as tx:
        leak, doomed = _found(tx, text), load_facts(tx, _facts_holding(tx, text))
        states = purging.erase(tx, caller, doomed)
        forget_unused(tx, caller, purging.entities_in(states))
        _erase_names(tx, caller, text)
        for num in _sessions_holding(tx, text):
            purging.purge_title(tx, caller, num)
        for name in _PROSE:
            _redact(tx, caller, declared().tables[name], text)
    left = purging.leftovers(db, [fact.num for fact in doomed], {text})
    return leak._replace(out_of_reach=left)


def _check(caller: Caller, text: str) -> None:
    caller.require_operator("purging")
    check_text(text, "the text", BRIEF_BYTES)
    if len(text.strip()) < _SHORTEST or not text.isprintable() or text in MARK:
        raise InvalidInput(f"give at least {_SHORTEST} characters of the text, from one line")


def _found(tx: Transaction, text: str) -> Leak:
    names = select(entity_names.c.key).where(_holding(text, entity_names.c.key))
    counts = Counter({"entity name": len(tx.rows(names))})
    counts["session title"] = len(_sessions_holding(tx, text))
    for name, prose in _PROSE.items():
        counts[prose.noun] += len(_redacted_rows(tx, declared().tables[name], text))
    return Leak([fact.id for fact in load_facts(tx, _facts_holding(tx, text))], dict(+counts))


def _spellings(text: str) -> list[str]:
    """Names are also kept case-folded."""
    return list(dict.fromkeys((text, text.casefold())))


def _holding(text: str, *columns: Column[Any]) -> ColumnElement[bool]:
    """As it is, or as JSON writes it."""
    escaped = (
        json.dumps(one, ensure_ascii=only_ascii)[1:-1]
        for one in _spellings(text)
        for only_ascii in (True, False)
    )
    forms = dict.fromkeys((*_spellings(text), *escaped))
    return or_(*(Position(column, form) > 0 for column in columns for form in forms))


def _facts_holding(tx: Transaction, text: str) -> list[int]:
    worded = facts.c["content", "title", "source", "capsule", "extra", "user_id"]
    holders = union(
        select(facts.c.num).where(_holding(text, *worded)),
        select(fact_tags.c.fact_num).where(_holding(text, fact_tags.c.key)),
        select(revisions.c.fact_num).where(_holding(text, *revisions.c["before", "after"])),
    )
    return sorted(tx.column(holders))


def _sessions_holding(tx: Transaction, text: str) -> list[int]:
    return tx.column(select(sessions.c.num).where(_holding(text, *sessions.c["title", "source"])))


def _erase_names(tx: Transaction, caller: Caller, text: str) -> None:
    """An entity whose own name holds it goes, and one that has it in an alias loses the alias."""
    holds = _holding(text, entity_names.c.key)
    named = select(entity_names.c.name).where(holds)
    names = tx.column(named)
    forget(tx, caller, tx.column(select(entities.c.num).where(entities.c.name.in_(named))))
    tx.run(delete(entity_names).where(holds))
    known_as = update(entity_uses).where(_holding(text, entity_uses.c.own_key))
    tx.run(known_as.values(own_name=MARK, own_key=MARK.casefold()))
    purging.unindex_words(tx, [], names)


def _redact(tx: Transaction, caller: Caller, table: Table, text: str) -> None:
    for key, values in _redacted_rows(tx, table, text):
        # A merge keeps the later handoff and the later summary, so these must be the later.
        if table is handoffs:
            source_id = tx.value(select(handoffs.c.source_id).filter_by(**key))
            tx.log(replace(caller, source_id=source_id), "handoff", "purge", key["num"])
            values["revision"] = handoffs.c.revision + 1
        elif table is entities and "summary" in values:
            tx.log(caller, "entity", "use", key["num"])
            values["summary_updated_at"] = tx.now
        tx.run(update(table).filter_by(**key).values(values))


def _redacted_rows(
    tx: Transaction, table: Table, text: str
) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """Each row's key, and the values that it is to have."""
    prose, keys = _PROSE[table.name], table.primary_key.columns.keys()
    documents = prose.documents.split()
    names = (*prose.texts.split(), *documents)
    found = select(*table.c[(*keys, *names)]).where(_holding(text, *table.c[names]))
    changes = []
    for row in tx.rows(found):
        values = {}
        for name, stored in zip(names, row[len(keys) :], strict=True):
            old = json.loads(stored) if stored and name in documents else stored
            if (new := _without(old, text)) != old:
                values[name] = json.dumps(new, ensure_ascii=False) if name in documents else new
        if values:
            changes.append((dict(zip(keys, row, strict=False)), values))
    return changes


def _without(value: Any, text: str) -> Any:
    """An object's keys stay, since they may be ours. A purge lists any that hold the text."""
    if isinstance(value, dict):
        return {key: _without(one, text) for key, one in value.items()}
    if isinstance(value, list):
        return [_without(one, text) for one in value]
    for spelling in _spellings(text) if isinstance(value, str) else ():
        value = value.replace(spelling, MARK)
    return value

"""The checks behind `aidememo lint`."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, Select, select

from aidememo_store.base.caller import View
from aidememo_store.base.ids import short_id
from aidememo_store.base.redaction import Redactor
from aidememo_store.base.text import one_line, quoted
from aidememo_store.base.times import DAY
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.filters import condition, resolve_filter
from aidememo_store.memory.facts.tables import fact_entities, facts
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import RETIRED_TOO, FactFilter
from aidememo_store.memory.graph.details import unchanged_since
from aidememo_store.memory.graph.entities import entity_visible
from aidememo_store.memory.graph.tables import entities, relations
from aidememo_store.review.health.disagreements import Statement, disagreements
from aidememo_store.review.health.lookalikes import lookalikes
from aidememo_store.review.health.values import Issue, Severity

_STALE_DAYS = 90
_BINDING = FactFilter(types=(FactType.DECISION, FactType.CONVENTION, FactType.PATTERN))
_CODES = {
    "credential": (Severity.ERROR, "Replace the credential, and erase it with 'aidememo purge'."),
    "malformed_entity": (Severity.ERROR, "Fix the name with 'aidememo entity rename'."),
    "duplicate": (Severity.WARNING, "If they are one thing, use 'aidememo entity merge'."),
    "conflict": (Severity.WARNING, "Retire the wrong one with 'aidememo fact supersede'."),
    "orphan": (Severity.WARNING, "Add a fact about it, or use 'aidememo entity delete'."),
    "stale": (Severity.INFO, "Check that its facts still hold."),
}


def find_issues(tx: Transaction, view: View, compared: int | None = None) -> Iterator[Issue]:
    """Run every check, the most severe first. Conflicts are looked for among the `compared` latest
    facts, or all."""
    yield from _credentials(tx, view) if compared is None else ()
    known = (
        select(entities.c.name, entities.c.id)
        .where(entity_visible(entities.c.num, view))
        .order_by(entities.c.name)
    )
    ids = tx.mapping(known)
    for name in ids:
        if not name or name != one_line(name) or name.startswith("[["):
            fault = "is blank, or holds stray spaces, brackets or hidden characters"
            yield _issue("malformed_entity", f"{quoted(name)} {fault}", ids[name])
    for name, twin in lookalikes(ids):
        yield _issue("duplicate", f"{quoted(name)} and {quoted(twin)} look alike", ids[name])
    for name, message, newer in _conflicts(tx, view, compared):
        yield _issue("conflict", message, ids[name], newer)
    its_facts = _facts_of_entity(tx, view)
    for name, entity_id in tx.rows(known.where(~its_facts.exists(), *_unrelated(view))):
        yield _issue("orphan", f"{quoted(name)} has no facts and no relations", entity_id)
    long_ago = tx.now - _STALE_DAYS * DAY
    touched = its_facts.where(facts.c.updated_at >= long_ago)
    # The first test is an indexed shortcut, which spares nearly every entity the second.
    untouched = ~touched.where(fact_entities.c.time >= long_ago).exists() & ~touched.exists()
    for name, entity_id in tx.rows(known.where(unchanged_since(long_ago, view), untouched)):
        message = f"{quoted(name)} and its facts have not changed in {_STALE_DAYS} days"
        yield _issue("stale", message, entity_id)


def _credentials(tx: Transaction, view: View) -> Iterator[Issue]:
    """Facts that hold one, because they were stored before redaction could recognise it."""
    every = condition(resolve_filter(tx, view, RETIRED_TOO))
    stored = select(*facts.c["id", "content"]).where(every)
    for fact_id, content in tx.rows(stored.order_by(facts.c.num)):
        if (redactor := Redactor()).unchecked(content) != content:
            message = f"Fact {fact_id} holds what looks like a {redactor.kinds[0]}"
            yield _issue("credential", message, None, fact_id)


def _issue(code: str, message: str, entity_id: str | None, fact_id: str | None = None) -> Issue:
    severity, action = _CODES[code]
    return Issue(severity, code, message, entity_id, fact_id, action)


def _conflicts(tx: Transaction, view: View, latest: int | None) -> Iterator[tuple[str, str, str]]:
    """An entity, a message and the newer fact. Two sources or users that decide differently do not
    conflict."""
    rows = tx.rows(
        select(entities.c.name, *facts.c["source_id", "user_id", "id", "content", "fact_type"])
        .join_from(facts, fact_entities)
        .join(entities)
        .where(condition(resolve_filter(tx, view, _BINDING)))
        .order_by(facts.c.num.desc())
        .limit(latest)
    )
    about: defaultdict[tuple[str, str, str], list[Statement]] = defaultdict(list)
    for name, source_id, user_id, fact_id, content, kind in reversed(rows):
        statement = Statement(fact_id, content, is_decision=kind == FactType.DECISION)
        about[name, source_id, user_id or ""].append(statement)
    reported = set()
    for (name, _, _), stated in sorted(about.items()):
        for older, newer in disagreements(name, stated) if len(stated) > 1 else ():
            if (pair := (stated[older], stated[newer])) not in reported:
                reported.add(pair)
                both = " and ".join(f"{short_id(one.id)} {quoted(one.text)}" for one in pair)
                yield name, f"Facts about {quoted(name)} disagree: {both}", stated[newer].id


def _facts_of_entity(tx: Transaction, view: View) -> Select[*tuple[Any, ...]]:
    return (
        select(facts.c.num)
        .join_from(fact_entities, facts)
        .where(fact_entities.c.entity_num == entities.c.num)
        .where(condition(resolve_filter(tx, view, RETIRED_TOO), by_key=True))
    )


def _unrelated(view: View) -> list[ColumnElement[bool]]:
    return [
        ~select(end).where(end == entities.c.num, visible(relations, view)).exists()
        for end in relations.c["origin_num", "target_num"]
    ]

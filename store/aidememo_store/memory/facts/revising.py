"""The one way that a stored fact changes: what it was is kept first."""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import ClauseElement, bindparam, func, select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.ids import id_at
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.columns import as_columns, digest_of, searched
from aidememo_store.memory.facts.counts import recounting
from aidememo_store.memory.facts.editors import WORDS, credit_editors
from aidememo_store.memory.facts.labels import date_labels, replace_labels
from aidememo_store.memory.facts.optional import EDITABLE
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.tables import conflicts, facts, occurrences, revisions
from aidememo_store.memory.facts.values import Fact
from aidememo_store.memory.graph.linking import EntityLinker
from aidememo_store.memory.keywords import index
from aidememo_store.memory.sources.renames import name_now

Writing = list[Any]
"""An occurrence as it is stored: its number, its session's number and `observed_at`."""

State = dict[str, Any]

NOT_SUPERSEDED: State = {"superseded_at": None, "superseded_by": None}

REVISABLE = (
    *("content", "fact_type", "entities", "tags", "source_id", "source", "confidence", "relevance"),
    *("pinned", "observed_at", "superseded_at", "superseded_by", "archived_at", "deleted_at"),
    *EDITABLE,
)
_WRITING = "num", "session_num", "observed_at"
_INDEXED = {"content", "entities", "tags", "source_id", "deleted_at", "title", "capsule", "source"}
_INDEXED |= {"heading"}
_COUNTED = _INDEXED | {"fact_type", "superseded_at", "archived_at", "writings"}


class Revision(NamedTuple):
    seq: int
    id: str
    before: State
    after: State


def state_of(fact: Fact) -> State:
    """All that a revision can change, except for the writings."""
    return {name: getattr(fact, name) for name in REVISABLE} | {"entities": list(fact.entities)}


def state_before(fact: Fact) -> State:
    """What a revision keeps of the fact as it was."""
    editors = {"editors": fact.editors} if fact.editors else {}
    return state_of(fact) | {"updated_at": fact.updated_at} | editors


def revise(
    tx: Transaction,
    caller: Caller,
    fact: Fact,
    action: ChangeAction,
    settles: Sequence[str] = (),
    undoes: Sequence[str] = (),
    **wanted: Any,
) -> Fact:
    """Change a fact to already checked values, and return it as it then is.

    `wanted` holds columns, `entities`, `tags` or `writings`. The revision keeps it, so that an
    undo puts back those and nothing else, and another store can make the same change.
    `settles` names the conflicting revisions that it ends, and `undoes` those that it takes back.
    """
    before = state_before(fact)
    if settles:
        before["settles"] = settles
    if undoes:
        before["undoes"] = undoes
    if "writings" in wanted:
        before["writings"] = writings_of(tx, fact.num)
    rewrite(tx, caller, fact, wanted, revision=fact.revision + 1, updated_at=tx.now)
    writer = caller.in_source(wanted.get("source_id", fact.source_id))
    seq = tx.log(writer, ChangeKind.FACT, action, fact.num)
    revision_id = id_at(tx.now, after=tx.value(_latest_revision(), num=fact.num))
    keep_revision(tx, fact.num, Revision(seq, revision_id, before, wanted))
    if not wanted.keys().isdisjoint(WORDS):
        credit_editors(tx, fact.num)
    if tx.has(conflicts, fact_num=fact.num):
        from aidememo_store.memory.facts.conflicts import note_conflict

        # The change may have brought the two sides together.
        note_conflict(tx, fact.num, revisions_of(tx, [fact.num])[fact.num])
    if "superseded_at" in wanted or "deleted_at" in wanted:
        from aidememo_store.memory.facts.chains import reconsider_overruled

        reconsider_overruled(tx)
    return load_facts(tx, [fact.num])[0]


def mark_superseded(tx: Transaction, caller: Caller, fact: Fact, by: str) -> Fact:
    return revise(tx, caller, fact, ChangeAction.SUPERSEDE, superseded_at=tx.now, superseded_by=by)


def rewrite(tx: Transaction, caller: Caller, fact: Fact, wanted: State, **columns: Any) -> None:
    """Change a fact without logging it, for a caller that keeps the revision itself."""
    if wanted.get("source_id"):
        # An earlier revision, or whoever moves it, may name a source that has been renamed.
        wanted["source_id"] = name_now(tx, wanted["source_id"])
    with recounting(tx, [fact.num]) if _COUNTED.intersection(wanted) else nullcontext():
        _rewrite(tx, caller, fact, wanted, columns)
    if "observed_at" in wanted:
        date_labels(tx, [fact.num])


def _rewrite(tx: Transaction, caller: Caller, fact: Fact, wanted: State, columns: State) -> None:
    source_id = wanted.get("source_id", fact.source_id)
    columns |= {name: value for name, value in as_columns(wanted).items() if name in facts.c}
    if _INDEXED.intersection(wanted):
        new = replace(fact, **{name: wanted[name] for name in _INDEXED.intersection(wanted)})
        writer, entities = caller.in_source(source_id), list(new.entities)
        linked = EntityLinker(tx, writer, entities, fact.readers).refs(entities)
        replace_labels(tx, (fact.num, linked, new.tags))
        index.remove(tx, [fact.num])
        term_count = 0
        # The bin is not indexed, or correcting a typo would give its words away.
        if new.deleted_at is None:
            [term_count] = index.add(tx, source_id, [(fact.num, searched(new), linked, new.tags)])
        digest = digest_of(source_id, new.content, new.title)
        columns.update(source_id=source_id or "", digest=digest, term_count=term_count)
    if "observed_at" in wanted:
        columns["time"] = replace(fact, observed_at=wanted["observed_at"]).time
    if "writings" in wanted:
        _replace_writings(tx, caller.in_source(fact.source_id), fact, wanted["writings"])
        columns["session_num"] = wanted["writings"][0][1]
    if source_id != fact.source_id:
        # Whoever follows only the source that it leaves sees no other sign of the move.
        tx.log(caller.in_source(fact.source_id), ChangeKind.FACT, ChangeAction.REINDEX, fact.num)
    tx.update(facts, fact.num, **columns)


def keep_revision(tx: Transaction, fact_num: int, revision: Revision) -> None:
    seq, id_, *states = revision
    before, after = (json.dumps(state, ensure_ascii=False) for state in states)
    tx.insert(revisions, num=seq, fact_num=fact_num, id=id_, before=before, after=after)


def revisions_of(tx: Transaction, fact_nums: Sequence[int]) -> defaultdict[int, list[Revision]]:
    """Each fact's revisions, oldest first."""
    found = defaultdict(list)
    for fact_num, seq, id_, before, after in tx.rows(_revisions(), nums=listed(fact_nums)):
        found[fact_num].append(Revision(seq, id_, json.loads(before), json.loads(after)))
    return found


@prepared
def _latest_revision() -> ClauseElement:
    return select(func.max(revisions.c.id)).where(revisions.c.fact_num == bindparam("num"))


@prepared
def _revisions() -> ClauseElement:
    kept = select(*revisions.c["fact_num", "num", "id", "before", "after"])
    return kept.where(among(revisions.c.fact_num, "nums")).order_by(revisions.c.id)


def writings_of(tx: Transaction, fact_num: int) -> list[Writing]:
    """A fact's occurrences, oldest first."""
    return sorted(map(list, tx.select(occurrences, *_WRITING, fact_num=fact_num)))


def _replace_writings(tx: Transaction, writer: Caller, fact: Fact, new: Sequence[Writing]) -> None:
    were_in = {session for _, session, _ in writings_of(tx, fact.num) if session}
    tx.delete(occurrences, fact_num=fact.num)
    tx.insert_rows(occurrences, _WRITING, new, fact_num=fact.num)
    # Whoever follows these sessions can no longer learn of this change through the fact.
    for left in sorted(were_in.difference(session for _, session, _ in new)):
        tx.log(writer, ChangeKind.SESSION, ChangeAction.UNLINK, left)

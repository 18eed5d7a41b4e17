"""Joins two histories of one fact.

A history is a set of revisions whose ids put them in one order, and a fact's state is what
replaying them gives. So stores that hold the same revisions agree, however they came by them.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

from aidememo_store.base.caller import all_of
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.ids import id_at
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.conflicts import note_conflict, recorded_supersede
from aidememo_store.memory.facts.editors import WORDS, credit_editors
from aidememo_store.memory.facts.optional import EDITABLE
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import (
    REVISABLE,
    Revision,
    State,
    keep_revision,
    revise,
    revisions_of,
    rewrite,
    writings_of,
)
from aidememo_store.memory.graph.entities import find_entities
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.transfer.import_writer import ImportWriter, matched, nums_by_id
from aidememo_store.transfer.loading import Held, first_written
from aidememo_store.transfer.records import FactChange, FactRecord, FactState, Writing

_KEYS = {name: name for name in REVISABLE} | {
    "confidence": "source_confidence",
    "relevance": "relevance_score",
}
_SETS = "entities", "tags"
# AideMemo may change these and leave `updated_at` as it was.
_UNTIMED = "pinned", "relevance", "superseded_at", "superseded_by", "archived_at"


def state_in(record: FactRecord) -> State:
    return {name: getattr(record, key) for name, key in _KEYS.items()}


class FactHistory(NamedTuple):
    """What a new fact brings along, in this store's numbers."""

    num: int
    writings: list[list[Any]]
    revisions: list[Revision]

    def keep(self, import_writer: ImportWriter) -> None:
        for revision in self.revisions:
            keep_revision(import_writer.tx, self.num, revision)
        if any(name in one.after for one in self.revisions for name in WORDS):
            import_writer.flush()
            credit_editors(import_writer.tx, self.num)
        if len(self.revisions) > 1 or recorded_supersede(self.revisions):
            history = sorted(self.revisions, key=lambda one: one.id)
            import_writer.in_conflict[self.num] = note_conflict(import_writer.tx, self.num, history)


class HistoryMerger:
    """Merges the writings and revisions of one batch of arriving facts."""

    def __init__(self, import_writer: ImportWriter, records: Sequence[FactRecord]) -> None:
        self._import_writer = import_writer
        named = (writing.session_id for record in records for writing in record.writings)
        self._sessions: dict[Any, int] = nums_by_id(import_writer.tx, sessions, named)

    def begin(self, num: int, record: FactRecord) -> FactHistory:
        """Log the history of a new fact, whose first writing has been logged as `num`."""
        seqs = [num, *(self._log(num, record, writing) for writing in record.writings[1:])]
        revisions = [self._revision(num, record, change, seqs) for change in record.history]
        written = dict(zip(seqs, map(self._held, record.writings), strict=True))
        return FactHistory(num, _still_held(written, revisions), revisions)

    def merge(self, num: int, mine: FactRecord, theirs: FactRecord) -> bool:
        """Add what another record of the same fact has. Returns whether anything was new."""
        if not theirs.revision:
            changes, writings = _foreign_change(mine, theirs), _new_sessions(mine, theirs)
            theirs = replace(theirs, history=changes, writings=writings)
        known = {change.id for change in mine.history}
        news = [change for change in theirs.history if change.id not in known]
        found = matched(mine.writings, theirs.writings)
        if not news and all(found):
            return False
        tx, written, seqs = self._import_writer.tx, {}, []
        for seq, writing in zip(found, theirs.writings, strict=True):
            if seq is None:
                seq = self._log(num, mine, replace(writing, action=ChangeAction.REPEAT))
                written[seq] = self._held(writing)
            seqs.append(seq)
        for change in news:
            keep_revision(tx, num, self._revision(num, theirs, change, seqs))
        self._import_writer.flush()
        history, [fact] = revisions_of(tx, [num])[num], load_facts(tx, [num])
        held = {seq: (session, at) for seq, session, at in writings_of(tx, num)}
        written = first_written(held | written, [revision.before for revision in history])
        touched = {name for change in news for name in change.after} & {*REVISABLE}
        wanted = {name: _replayed(history, name) for name in touched}
        if "entities" in wanted and theirs.revision and len(history) == len(theirs.history):
            # Revisions name entities as they were called then. Their record knows all, and is now.
            wanted["entities"] = theirs.entities
        elif "entities" in wanted:
            wanted["entities"] = _named_as_now(tx, wanted["entities"], history)
        rewrite(
            tx,
            self._import_writer.caller,
            fact,
            wanted | {"writings": _still_held(written, history)},
            revision=fact.revision + len(news),
            updated_at=max([fact.updated_at, *(change.at for change in news)]),
        )
        if news:
            self._import_writer.in_conflict[num] = note_conflict(tx, num, history)
        if not touched.isdisjoint(WORDS):
            credit_editors(tx, num)
        if news and (home := wanted.get("source_id", fact.source_id)) != theirs.source_id:
            # Their changes were logged in their source, which is not where the fact is.
            self._import_writer.log_own(home, ChangeKind.FACT, ChangeAction.REINDEX, num)
        return True

    def join(self, num: int, mine: FactRecord, twin: FactRecord, is_new: bool) -> bool:
        """Count the same text under another id as a repeat, and take over its labels once."""
        writings = twin.writings if twin.revision or is_new else _new_sessions(mine, twin)
        changed = self.merge(num, mine, replace(mine, writings=writings, history=[]))
        wanted = {}
        for name in _SETS if is_new else ():
            known = set(map(str.casefold, labels := getattr(mine, name)))
            if more := [one for one in getattr(twin, name) if one.casefold() not in known]:
                wanted[name] = labels + more
        if wanted:
            tx = self._import_writer.tx
            revise(
                tx,
                self._import_writer.caller,
                load_facts(tx, [num])[0],
                ChangeAction.LINK,
                **wanted,
            )
        return changed or bool(wanted)

    def _log(self, num: int, record: FactRecord, writing: Writing) -> int:
        return self._import_writer.log(writing, record.source_id, ChangeKind.FACT, num)

    def _held(self, writing: Writing) -> tuple[int | None, int | None]:
        return self._sessions.get(writing.session_id), writing.observed_at

    def _revision(
        self, num: int, record: FactRecord, change: FactChange, seqs: Sequence[int]
    ) -> Revision:
        def local(state: FactState) -> State:
            if "writings" not in state:
                return dict(state)
            held = [[seqs[i], self._sessions.get(id_), at] for i, id_, at in state["writings"]]
            return {**state, "writings": held}

        seq = self._import_writer.log(change, record.source_id, ChangeKind.FACT, num)
        before = state_in(record) | local(change.before)
        return Revision(seq, change.id, before, local(change.after))


def _replayed(history: Sequence[Revision], name: str) -> Any:
    """A part's value after all revisions: the last, but labels changed on both sides all count."""
    steps = [(one.before[name], one.after[name]) for one in history if name in one.after]
    if name not in _SETS:
        return steps[-1][1]
    labels = steps[0][0]
    for before, after in steps:
        kept = [label for label in labels if label in after or label not in before]
        added = [label for label in after if label not in before]
        labels = after if labels == before else kept + added
    return list({label.casefold(): label for label in labels}.values())


def _named_as_now(tx: Transaction, names: list[str], history: Sequence[Revision]) -> list[str]:
    """Today's names of these entities. An old name is kept only in the source that it was in."""
    for move in (one for one in history if "source_id" in one.after):
        found = find_entities(tx, all_of(move.before["source_id"] or ""), names)
        names = [found[n.casefold()].name if n.casefold() in found else n for n in names]
    return list(dict.fromkeys(names))


def _still_held(written: Held, history: Sequence[Revision]) -> list[list[Any]]:
    held = dict(written)
    for _, _, before, after in sorted(history, key=lambda one: one.id):
        if "writings" in after:
            for seq, *_ in before.get("writings", ()):
                held.pop(seq, None)
            held.update((seq, (session, at)) for seq, session, at in after["writings"])
    return [[seq, *place] for seq, place in sorted(held.items())]


def _new_sessions(mine: FactRecord, theirs: FactRecord) -> list[Writing]:
    """The writings on further sessions, which is all that AideMemo records of a repeat."""
    known = {None, *(writing.session_id for writing in mine.writings)}
    return [writing for writing in theirs.writings if writing.session_id not in known]


def _foreign_change(mine: FactRecord, theirs: FactRecord) -> list[FactChange]:
    """The one change by which a newer record without a history differs from how it last came."""
    earlier = [change for change in mine.history if change.action == ChangeAction.IMPORT]
    now = state_in(mine)
    then: State = now | {"updated_at": mine.updated_at}
    if earlier:
        then |= {**earlier[-1].before, **earlier[-1].after, "updated_at": earlier[-1].at}
    elif mine.history:
        then |= mine.history[0].before
    if theirs.updated_at < then["updated_at"]:
        return []
    state = state_in(theirs)
    if len(theirs.entities) < len(then["entities"]):
        # Its file may not hold the entities, so a missing one says nothing.
        del state["entities"]
    del state["source_id"]
    # Most programs have none of these, so a missing one says nothing.
    for name in EDITABLE:
        if state[name] is None:
            del state[name]
    if theirs.updated_at == then["updated_at"]:
        state = {name: state[name] for name in _UNTIMED}
    after = {name: value for name, value in state.items() if value not in (then[name], now[name])}
    if not after:
        return []
    previous = earlier[-1].id if earlier else None
    change_id = id_at(theirs.updated_at, after=previous, of=(theirs.id, previous, after))
    then.pop("writings", None)
    before, changed = cast(FactState, then), cast(FactState, after)
    at = theirs.updated_at
    return [FactChange(at, ChangeAction.IMPORT, id=change_id, before=before, after=changed)]

"""Reads and appends a map's rows."""

from collections.abc import Iterator
from itertools import groupby

from sqlalchemy import ClauseElement, ColumnElement, bindparam, func, select

from aidememo_store.base.caller import Caller, View
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.ids import id_at
from aidememo_store.db.statements import prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.repo.behavior.entries import living
from aidememo_store.repo.behavior.tables import behaviors
from aidememo_store.repo.behavior.values import BASE, EntryRevision, MapEntry, MapSummary

_COLUMNS = behaviors.c[EntryRevision._fields]


def _in_map(view: View) -> tuple[ColumnElement[bool], ...]:
    named = behaviors.c.source_id == bindparam("source"), behaviors.c.repo == bindparam("repo")
    return visible(behaviors, view), *named


def _is_latest(*where: ColumnElement[bool]) -> ColumnElement[bool]:
    keys = behaviors.c["source_id", "repo", "layer", "entry_id"]
    latest = select(func.max(behaviors.c.id)).where(*where).group_by(*keys)
    return behaviors.c.id.in_(latest.correlate(None))


@prepared
def _latest(view: View) -> ClauseElement:
    return select(*_COLUMNS).where(_is_latest(*_in_map(view)))


@prepared
def _history(view: View, of_entry: bool) -> ClauseElement:
    chosen = [behaviors.c.entry_id == bindparam("entry")] if of_entry else []
    return select(*_COLUMNS).where(*_in_map(view), *chosen).order_by(behaviors.c.id.desc())


@prepared
def _everything(view: View) -> ClauseElement:
    columns = *behaviors.c["source_id", "repo", "layer", "at"], behaviors.c.merge.is_not(None)
    held = _is_latest(visible(behaviors, view)), behaviors.c.text.is_not(None)
    return select(*columns).where(*held).order_by(*behaviors.c["source_id", "repo"])


class Layers:
    """One map as it is now, with all of its overlays."""

    def __init__(self, tx: Transaction, caller: Caller, repo: str) -> None:
        self._caller, self._repo = caller, repo
        rows = tx.rows(_latest(caller.view), source=caller.source_id or "", repo=repo)
        self.latest = {(one.layer, one.entry_id): one for one in map(EntryRevision._make, rows)}

    def __iter__(self) -> Iterator[EntryRevision]:
        """What the layers hold, the base first."""
        return (one for _, one in sorted(self.latest.items()) if one.text is not None)

    @property
    def branches(self) -> list[str]:
        return sorted({one.layer for one in self} - {BASE})

    def of(self, layer: str) -> list[EntryRevision]:
        return [one for one in self if one.layer == layer]

    def held(self, layer: str, entry_id: str) -> EntryRevision | None:
        found = self.latest.get((layer, entry_id))
        return found if found and found.text is not None else None

    def entry(self, layer: str, entry_id: str) -> MapEntry | None:
        """An entry as a layer sees it: its own, or else the base's."""
        found = self.held(layer, entry_id) or self.held(BASE, entry_id)
        return living(entry_id, found.text) if found else None

    def seen_from(self, layer: str) -> list[tuple[MapEntry, EntryRevision]]:
        on_top = {one.entry_id: one for one in self if one.layer in (BASE, layer)}
        parsed = ((living(name, one.text), one) for name, one in sorted(on_top.items()))
        return [(entry, one) for entry, one in parsed if entry]

    def append(
        self,
        tx: Transaction,
        action: ChangeAction,
        layer: str,
        entry_id: str,
        text: str | None,
        at: int | None = None,
        /,
        **overlay: str | None,
    ) -> bool:
        """Add a revision. Returns False, and adds none, if the layer already holds just this."""
        caller, earlier = self._caller, self.latest.get((layer, entry_id))
        content = text, overlay.get("fork"), overlay.get("merge")
        if content == ((earlier.text, earlier.fork, earlier.merge) if earlier else (None,) * 3):
            return False
        at = tx.now if at is None else at
        row_id = id_at(at, after=earlier.id if earlier else None)
        writer = caller.who
        made = EntryRevision(row_id, layer, entry_id, at, writer, action, text, **overlay)
        num = tx.log(caller, ChangeKind.BEHAVIOR, action)
        source_id = caller.source_id or ""
        tx.insert(behaviors, num=num, source_id=source_id, repo=self._repo, **made._asdict())
        self.latest[layer, entry_id] = made
        return True


def history(
    tx: Transaction, caller: Caller, repo: str, entry_id: str | None
) -> list[EntryRevision]:
    """The revisions of one entry or of all, newest first."""
    statement = _history(caller.view, entry_id is not None)
    rows = tx.rows(statement, source=caller.source_id or "", repo=repo, entry=entry_id)
    return list(map(EntryRevision._make, rows))


def summaries(tx: Transaction, view: View) -> Iterator[MapSummary]:
    for (source_id, repo), rows in groupby(tx.rows(_everything(view)), lambda row: tuple(row[:2])):
        _, _, layers, times, conflicts = zip(*rows, strict=True)
        branches = sorted(set(layers) - {BASE})
        yield MapSummary(
            source_id or None, repo, layers.count(BASE), branches, sum(conflicts), max(times)
        )

"""Adds imported entries to a map. What the map once held does not come back."""

from collections.abc import Sequence

from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.imported import ImportReport
from aidememo_store.repo.behavior.locating import MapLocator
from aidememo_store.repo.behavior.values import EntryRevision


def take_in(locator: MapLocator, arriving: Sequence[EntryRevision], dry_run: bool) -> ImportReport:
    report, kept = ImportReport(), []
    with locator.db.read() if dry_run else locator.db.write() as tx:
        layers, known = locator.layers(), set(map(_content, locator.history()))
        for one in arriving:
            at, here = max(0, min(one.at, tx.now)), layers.latest.get((one.layer, one.entry_id))
            # A file may have been changed back since it was last imported.
            is_later = here and here.action == ChangeAction.IMPORT and at > here.at
            is_reverted = here and is_later and _content(here) != _content(one)
            if _content(one) in known and not is_reverted:
                report.skipped["row"] += 1
            elif here and here.action != ChangeAction.IMPORT and here.at > at:
                report.conflicts += 1
                kept.append(one.entry_id)
            else:
                (report.updated if here else report.added)["row"] += 1
                if not dry_run:
                    overlay = {"fork": one.fork, "merge": one.merge, "start": one.start}
                    layers.append(
                        tx, ChangeAction.IMPORT, one.layer, one.entry_id, one.text, at, **overlay
                    )
    if kept:
        report.notices.append(f"{locator.repo} keeps its newer version of {', '.join(kept)}.")
    return report


def _content(one: EntryRevision) -> tuple[str | None, ...]:
    return one.layer, one.entry_id, one.text, one.fork, one.merge

"""Adds imported entries to a map. What the map once held does not come back."""

from collections.abc import Sequence

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.imported import ImportReport
from aidememo_store.db.database import Database
from aidememo_store.repo.behavior import revisions
from aidememo_store.repo.behavior.revisions import Layers
from aidememo_store.repo.behavior.values import EntryRevision


def take_in(
    db: Database, caller: Caller, repo: str, arriving: Sequence[EntryRevision], dry_run: bool
) -> ImportReport:
    report, kept = ImportReport(), []
    with db.read() if dry_run else db.write() as tx:
        layers = Layers(tx, caller, repo)
        known = set(map(_content, revisions.history(tx, caller, repo, None)))
        for one in arriving:
            at, here = max(0, min(one.at, tx.now)), layers.latest.get((one.layer, one.entry_id))
            # A file may have been changed back since it was last imported.
            is_back = here and here.action == ChangeAction.IMPORT and at > here.at
            if _content(one) in known and not (
                here and is_back and _content(here) != _content(one)
            ):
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
        report.notices.append(f"{repo} keeps its newer version of {', '.join(kept)}.")
    return report


def _content(one: EntryRevision) -> tuple[str | None, ...]:
    return one.layer, one.entry_id, one.text, one.fork, one.merge

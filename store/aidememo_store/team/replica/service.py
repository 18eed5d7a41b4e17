"""`store.team.replica`: keeps this store equal to what one token sees of a project on a server."""

import json
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from sqlalchemy import delete, func, select, update

from aidememo_store.base.bulk import collector_paused
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Conflict, InvalidInput, NotFound, Unavailable
from aidememo_store.base.ids import id_at
from aidememo_store.base.progress import Progress, unwatched
from aidememo_store.base.text import quoted
from aidememo_store.base.times import SECOND
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import REPLICA_SEQS_FROM, Transaction
from aidememo_store.memory.sources.renames import SourceMove, name_now
from aidememo_store.memory.sources.tables import source_moves
from aidememo_store.team.remote.given_ids import meant_by
from aidememo_store.team.replica.mirroring import Mirroring, empty
from aidememo_store.team.replica.tables import mirrored, replica
from aidememo_store.team.replica.values import (
    CONTEXT,
    LARGEST_PAGE,
    PAGE,
    Get,
    Json,
    ReplicaPull,
    ReplicaState,
    check_kind,
    check_page,
    context,
    resource,
    scope_of,
)
from aidememo_store.work.handoffs.service import Handoffs

# A poll that finds nothing need not write each time.
_RESTAMP_AFTER = 30 * SECOND
_START = "start"
"""The next page once the server's history has been replaced. The old records stay until then."""


@contextmanager
def _understood() -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, AttributeError) as error:
        raise Unavailable("the server's reply is not a project's feed; upgrade it") from error


class Replica:
    """Each page is stored together with the place that it reaches, so a pull can stop anywhere.
    Several can run at once: a page is dropped if another has been stored since it was asked for."""

    def __init__(self, db: Database, handoffs: Handoffs) -> None:
        self._db = db
        self._handoffs = handoffs
        with db.read() as tx:
            if db.original or 0 < tx.last_seq() < REPLICA_SEQS_FROM:
                raise InvalidInput(f"{db.location} is a store with records of its own, no replica")

    def standing(self) -> ReplicaState | None:
        """None before the first pull."""
        with self._db.read() as tx:
            return _standing(tx)

    def counts(self) -> tuple[int, int]:
        """Of resources that are present, and of tombstones."""
        with self._db.read() as tx:
            present, every = tx.rows(select(func.count(mirrored.c.body), func.count()))[0]
        return present, every - present

    def get(self, kind: str, record_id: str) -> Json:
        check_kind(kind)
        if kind == CONTEXT and (own := self.standing()):
            return context(self._handoffs.packet(Caller(own.project_id), record_id))
        with self._db.read() as tx:
            if standing := _standing(tx):
                record_id = meant_by(tx, Caller(standing.project_id), kind, record_id) or record_id
            row = tx.first(
                select(*mirrored.c["revision", "body"]).filter_by(kind=kind, id=record_id)
            )
        if not (standing and row):
            raise NotFound(f"the replica has no {kind} {quoted(record_id)}")
        revision, stored = row
        body = stored and json.loads(stored)
        return {"scope": scope_of(standing.project_id)} | resource(kind, record_id, revision, body)

    def reset(self) -> None:
        with self._db.write() as tx:
            empty(tx)
        self._db.scrub()

    def require_for(self, profile: str, project_id: str, actor_id: str | None = None) -> None:
        if not (own := self.standing()):
            return
        with self._db.read() as tx:
            project_id = name_now(tx, project_id) or project_id
        for what, ours, theirs in (
            ("profile", own.profile, profile),
            ("project", own.project_id, project_id),
            ("actor", own.actor_id, actor_id or own.actor_id),
        ):
            if theirs != ours:
                path = shlex.quote(str(self._db.location))
                raise InvalidInput(
                    f"the replica is of {what} {quoted(ours)}, not {quoted(theirs)}; to start "
                    f"over, run: aidememo replica reset --force --replica-path {path}"
                )

    def begin(self, profile: str, get: Get) -> ReplicaState:
        """A new replica gets the snapshot's first page, which has the open handoffs."""
        return self.standing() or self._take_snapshot(profile, get, None, LARGEST_PAGE)[0]

    def pull(
        self,
        profile: str,
        get: Get,
        limit: int = PAGE,
        progress: Progress = unwatched,
        snapshot_limit: int = LARGEST_PAGE,
    ) -> ReplicaPull:
        """Changes are taken between the pages of a snapshot, so a long one delays no news."""
        bootstrapped, batches, changes, done = False, 0, 0, 0
        while True:
            news = self.catch_up(profile, get, limit, progress)
            batches, changes = batches + news.batches, changes + news.changes
            if (was := self.standing()) and was.next_page is None:
                break
            reached, count = self._take_snapshot(profile, get, was, snapshot_limit)
            done = done + count if bootstrapped else self.counts()[0]
            bootstrapped, size = True, reached.snapshot_size
            progress("Pulling the project", min(done, size), size)
        if was.holds_residue:
            self._scrub()
        return ReplicaPull(bootstrapped, batches, changes)

    def catch_up(
        self, profile: str, get: Get, limit: int = PAGE, progress: Progress = unwatched
    ) -> ReplicaPull:
        """Only the changes. A replica that has to start over is left for `pull`."""
        check_page(limit)
        batches = changes = 0
        while (was := self.standing()) and was.next_page != _START:
            cursor = {"project_epoch": was.project_epoch, "after_seq": was.after_seq}
            try:
                page = get("/changes/materialized", **cursor, mark=was.mark, limit=limit)
            except Conflict:
                self._store(was, was._replace(next_page=_START), [])
                continue
            with _understood():
                if self._is_renamed(profile, page):
                    self._store(was, was._replace(next_page=_START), [])
                    continue
                reached = was._replace(
                    after_seq=page["next_cursor"]["after_seq"], mark=page["mark"]
                )
                arrived = [*page["related"], *(entry["resource"] for entry in page["entries"])]
                is_idle = reached == was and self._db.clock() < was.updated_at + _RESTAMP_AFTER
                if is_idle or self._store(was, reached, arrived):
                    batches += reached != was
                    changes += reached.after_seq - was.after_seq
                    if not page["has_more"]:
                        break
                    left = page["at_seq"] - reached.after_seq
                    progress("Pulling changes", changes, changes + left)
        return ReplicaPull(False, batches, changes)

    @_understood()
    def _take_snapshot(
        self, profile: str, get: Get, was: ReplicaState | None, limit: int
    ) -> tuple[ReplicaState, int]:
        """One page. Also returns how many records it had."""
        if was and was.next_page != _START:
            with suppress(Conflict):
                page = get("/snapshot", page=was.next_page, mark=was.mark, limit=limit)
                if not self._is_renamed(profile, page):
                    reached = was._replace(mark=page["mark"], next_page=page["next_page"])
                    self._store(was, reached, page["resources"])
                    return reached, len(page["resources"])
        page = get("/snapshot", limit=limit)
        whose = profile, page["scope"]["project_id"], page["actor_id"]
        self._is_renamed(profile, page)
        place = page["project_epoch"], page["at_seq"], page["mark"], page["next_page"]
        reached = ReplicaState(
            *whose, *place, page["total"], holds_residue=was is not None, updated_at=0
        )
        self._store(
            was, reached, page["resources"], afresh=True, old_names=page.get("renamed_from", ())
        )
        return reached, len(page["resources"])

    def _is_renamed(self, profile: str, page: Json) -> bool:
        """Whether the page is of our project under a new name. Refuses a page of any other."""
        own, named = self.standing(), page["scope"]["project_id"]
        is_renamed = own is not None and own.project_id in page.get("renamed_from", ())
        self.require_for(profile, own.project_id if own and is_renamed else named, page["actor_id"])
        return is_renamed

    def _store(
        self,
        was: ReplicaState | None,
        reached: ReplicaState,
        arrived: Sequence[Json],
        afresh: bool = False,
        old_names: Sequence[str] = (),
    ) -> bool:
        with collector_paused(), self._db.write() as tx:
            if _standing(tx) != was:
                return False
            if afresh:
                empty(tx)
            for old in old_names:
                move = SourceMove(id_at(0, of=old), "rename", old, reached.project_id)
                tx.insert(source_moves, **move._asdict())
            mirroring = Mirroring(tx, reached.project_id)
            mirroring.take(arrived)
            residue = reached.holds_residue or mirroring.removed_text
            tx.run(delete(replica))
            tx.insert(
                replica, **reached._replace(holds_residue=residue, updated_at=tx.now)._asdict()
            )
        return True

    def _scrub(self) -> None:
        """If a pull removes more meanwhile, or the file is busy, the next one scrubs again."""
        was = self.standing()
        if self._db.scrub():
            with self._db.write() as tx:
                if _standing(tx) == was:
                    tx.run(update(replica).values(holds_residue=False))


def _standing(tx: Transaction) -> ReplicaState | None:
    row = tx.first(select(*replica.c[ReplicaState._fields]))
    return ReplicaState._make(row) if row else None

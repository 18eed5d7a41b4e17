"""`store.team.replica`: keeps this store equal to what one token sees of a project on a server."""

import json
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from sqlalchemy import func, select, update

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
def _expecting_a_feed() -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, AttributeError) as error:
        raise Unavailable("the server's reply is not a project's feed; upgrade it") from error


class Replica:
    """Pulls a project page by page. Each page is stored together with the place that it reaches, so
    a pull can stop anywhere. Several can run at once: a page is dropped if another has been stored
    since it was asked for."""

    def __init__(self, db: Database, handoffs: Handoffs) -> None:
        self._db = db
        self._handoffs = handoffs
        with db.read() as tx:
            if db.original or 0 < tx.last_seq() < REPLICA_SEQS_FROM:
                raise InvalidInput(f"{db.location} is a store with records of its own, no replica")

    def state(self) -> ReplicaState | None:
        """How far the replica has got, or None before the first pull."""
        with self._db.read() as tx:
            return _load_state(tx)

    def counts(self) -> tuple[int, int]:
        """Count the resources that are present, and the tombstones."""
        with self._db.read() as tx:
            present, every = tx.rows(select(func.count(mirrored.c.body), func.count()))[0]
        return present, every - present

    def get(self, kind: str, record_id: str) -> Json:
        check_kind(kind)
        if kind == CONTEXT and (own := self.state()):
            return context(self._handoffs.packet(Caller(own.project_id), record_id))
        with self._db.read() as tx:
            if state := _load_state(tx):
                record_id = meant_by(tx, Caller(state.project_id), kind, record_id) or record_id
            rows = tx.select(mirrored, "revision", "body", kind=kind, id=record_id)
        if not (state and rows):
            raise NotFound(f"the replica has no {kind} {quoted(record_id)}")
        [(revision, stored)] = rows
        body = stored and json.loads(stored)
        return {"scope": scope_of(state.project_id)} | resource(kind, record_id, revision, body)

    def reset(self) -> None:
        with self._db.write() as tx:
            empty(tx)
        self._db.scrub()

    def require_for(self, profile: str, project_id: str, actor_id: str | None = None) -> None:
        if not (own := self.state()):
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
        """Give a new replica the snapshot's first page, which has the open handoffs."""
        return self.state() or self._take_snapshot(profile, get, None, LARGEST_PAGE)[0]

    def pull(
        self,
        profile: str,
        get: Get,
        limit: int = PAGE,
        progress: Progress = unwatched,
        snapshot_limit: int = LARGEST_PAGE,
    ) -> ReplicaPull:
        """Pull all that is missing. Changes are taken between the pages of a long snapshot."""
        bootstrapped, batches, changes, done = False, 0, 0, 0
        while True:
            news = self.catch_up(profile, get, limit, progress)
            batches, changes = batches + news.batches, changes + news.changes
            if (was := self.state()) and was.next_page is None:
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
        """Pull only the changes. A replica that has to start over is left for `pull`."""
        check_page(limit)
        batches = changes = 0
        while (was := self.state()) and was.next_page != _START:
            cursor = {"project_epoch": was.project_epoch, "after_seq": was.after_seq}
            try:
                page = get("/changes/materialized", **cursor, mark=was.mark, limit=limit)
            except Conflict:
                self._store(was, was._replace(next_page=_START), [])
                continue
            with _expecting_a_feed():
                if self._is_renamed(profile, page):
                    self._store(was, was._replace(next_page=_START), [])
                    continue
                after_seq = page["next_cursor"]["after_seq"]
                reached = was._replace(after_seq=after_seq, mark=page["mark"])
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

    @_expecting_a_feed()
    def _take_snapshot(
        self, profile: str, get: Get, was: ReplicaState | None, limit: int
    ) -> tuple[ReplicaState, int]:
        """Pull one page of a snapshot. Also returns how many records it had."""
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
        old_names = page.get("renamed_from", ())
        self._store(was, reached, page["resources"], afresh=True, old_names=old_names)
        return reached, len(page["resources"])

    def _is_renamed(self, profile: str, page: Json) -> bool:
        """Whether the page is of our project under a new name. Refuses a page of any other."""
        own, named = self.state(), page["scope"]["project_id"]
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
            if _load_state(tx) != was:
                return False
            if afresh:
                empty(tx)
            for old in old_names:
                move = SourceMove(id_at(0, of=old), "rename", old, reached.project_id)
                tx.insert(source_moves, **move._asdict())
            mirroring = Mirroring(tx, reached.project_id)
            mirroring.take(arrived)
            residue = reached.holds_residue or mirroring.removed_text
            reached = reached._replace(holds_residue=residue, updated_at=tx.now)
            tx.delete(replica)
            tx.insert(replica, **reached._asdict())
        return True

    def _scrub(self) -> None:
        """Clear removed text from the file. If that fails or more comes, the next pull does."""
        was = self.state()
        if self._db.scrub():
            with self._db.write() as tx:
                if _load_state(tx) == was:
                    tx.run(update(replica).values(holds_residue=False))


def _load_state(tx: Transaction) -> ReplicaState | None:
    row = tx.first(select(*replica.c[ReplicaState._fields]))
    return ReplicaState._make(row) if row else None

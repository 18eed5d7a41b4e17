"""One of the two stores, and what the machine expects of it."""

import io
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select

from aidememo_store.base.caller import GLOBAL, Caller
from aidememo_store.db.schema import declared
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.facts.values import FactFilter
from aidememo_store.memory.keywords.tables import postings
from aidememo_store.store import Store
from tests.helpers.support import Clock, exported, imported
from tests.store.machine.model import EVERYWHERE, words_in

PROJECTS = "shop", "blog"
ACTORS = "one", "two", "three"
ENTITIES = "Redis", "Queue", "Vault", "Proxy"
PERSON = Caller(actor_id="alice", operator=True)
EVERY_FACT = FactFilter(current_only=False, include_archived=True)


class Link(NamedTuple):
    superseded_by: str | None
    is_removed: bool


class Site:
    def __init__(self, name, location, anchors):
        self.name, self.clock = name, Clock()
        self.store = Store(location, clock=self.clock)
        self.anchors = anchors
        """For each project, a fact that no rule touches. Its source is the project's name."""
        self.sources = {}
        """Those names, until a rename may have come."""
        self.gone = set()
        """The purged passwords that must be in none of its files."""
        self.purged = set()
        """The model's facts whose purge it knows of."""
        self.finished = {}
        """The handoffs that must stay finished, and whether each must have a result."""

    def source(self, project):
        if project not in self.sources:
            self.sources[project] = self.store.facts.get(PERSON, self.anchors[project]).source_id
        return self.sources[project]

    def project_of(self, record):
        if record.source_id == GLOBAL:
            return EVERYWHERE
        named = [project for project in PROJECTS if self.source(project) == record.source_id]
        assert named, f"{record.source_id} is no project's name, but has {record}"
        return named[0]

    def facts(self, binned=False):
        found = self.store.facts.newest(PERSON, EVERY_FACT._replace(binned=binned))
        return sorted((f for f in found if f.id not in self.anchors.values()), key=lambda f: f.id)

    def links(self):
        """From the table, since nothing else shows where a purged fact led."""
        with self.store._db.read() as tx:
            rows = tx.rows(select(*facts.c["id", "superseded_by", "deleted_at"]))
        return {id_: Link(successor, at is not None) for id_, successor, at in rows}

    def handoffs(self):
        board = self.store.handoffs.board(Caller(operator=True), include_completed=True, limit=999)
        return sorted((card.handoff for card in board.cards), key=lambda one: one.id)

    def words_in_files(self):
        """A database server's files are its own, so there the tables stand for them."""
        if isinstance(path := self.store.location, Path):
            files = [one for one in path.parent.rglob("*") if one.is_file()]
            return words_in(b" ".join(map(_bytes_of, files)))
        with self.store._db.read() as tx:
            return words_in([tx.rows(select(t)) for t in (*declared().sorted_tables, postings)])


_HANDLES = {}


def _bytes_of(path):
    """The handle stays open, since closing it would drop this process's locks on the file."""
    key = path, path.stat().st_ino
    handle = _HANDLES[key] = _HANDLES.get(key) or path.open("rb", buffering=0)
    handle.seek(0)
    return handle.read()


def close_handles():
    while _HANDLES:
        _HANDLES.popitem()[1].close()


def by_sync(origin, target, folder, dice):
    def fetch(cursor):
        lines = []
        origin.store.transfer.sync.page(Caller(), lines.append, cursor.get("fact"), limit)
        return nullcontext(io.BytesIO("".join(lines).encode()))

    limit = dice.choice((7, 25, 0))
    return target.store.transfer.sync.pull(origin.name, None, fetch).report


def by_branch(origin, target, folder, dice):
    """A merge reads the branch's earlier segments again too."""
    origin.store.transfer.branches.push(Caller(), folder / "shared", origin.name)
    return target.store.transfer.branches.merge(PERSON, folder / "shared", origin.name).report


def by_export(origin, target, folder, dice):
    """The only way that also carries private and shared facts."""
    return imported(target.store, exported(origin.store, PERSON), PERSON)

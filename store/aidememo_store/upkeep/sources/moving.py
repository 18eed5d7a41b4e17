"""`store.upkeep.sources`: counts, renames and merges sources."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Table, UniqueConstraint, func, intersect, select, update

from aidememo_store.base.caller import GLOBAL, Caller, View, all_of
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.ids import id_at
from aidememo_store.base.redaction import is_redacted
from aidememo_store.base.text import clean_name, quoted
from aidememo_store.db.database import Database
from aidememo_store.db.declarations import Export
from aidememo_store.db.schema import declarations
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import changes, without_global
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.columns import digest_of
from aidememo_store.memory.facts.counts import EVERYTHING, TOTAL, counted, recounting
from aidememo_store.memory.facts.filters import Scope, condition
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import mark_superseded, revise
from aidememo_store.memory.facts.tables import counts, facts
from aidememo_store.memory.graph.journal import record
from aidememo_store.memory.graph.merging import drop_repeated_relations
from aidememo_store.memory.graph.reindexing import reindex
from aidememo_store.memory.graph.tables import relations
from aidememo_store.memory.reads.tables import calls
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.memory.sessions.values import TICKET_PREFIX
from aidememo_store.memory.sources.listing import in_view
from aidememo_store.memory.sources.renames import SourceMove, known_moves
from aidememo_store.memory.sources.tables import checkouts, source_moves
from aidememo_store.memory.turns.reading import remembered
from aidememo_store.memory.turns.tables import conversations
from aidememo_store.repo.checkouts.identity import decoded
from aidememo_store.search.meaning.tables import vectors
from aidememo_store.upkeep.sources.values import Source
from aidememo_store.work.handoffs.tables import handoffs
from aidememo_store.work.learning.tally import carry_votes


class Sources:
    def __init__(self, db: Database) -> None:
        self._db = db

    def counted(self, caller: Caller) -> list[Source]:
        with self._db.read() as tx:
            return _count(tx, in_view(tx, caller.view), caller)

    def checkouts(self, caller: Caller) -> dict[str, tuple[str, str]]:
        """For each source that a repository has, the path and the remote of its latest checkout."""
        caller.require_operator("listing every checkout")
        with self._db.read() as tx:
            rows = tx.rows(
                select(*checkouts.c["source_id", "path", "origin"]).order_by(checkouts.c.num)
            )
        return {source_id: (decoded(path), decoded(origin)) for source_id, path, origin in rows}

    def rename(self, caller: Caller, old: str, new: str) -> Source:
        return self._move(caller, ChangeAction.RENAME, old, new)

    def merge(self, caller: Caller, old: str, into: str) -> Source:
        """Merge a source into another. A moved fact is superseded by one with the same text."""
        return self._move(caller, ChangeAction.MERGE, old, into)

    def _move(self, caller: Caller, action: ChangeAction, old: str, new: str) -> Source:
        """Rename or merge a source, and return what it held."""
        caller.require_operator("changing a source")
        old, new = clean_name(old, "source") or "", clean_name(new, "source") or ""
        if not new or new == old:
            raise InvalidInput(f"give another name than {quoted(new)}")
        if GLOBAL in (old, new):
            raise InvalidInput(f"{GLOBAL} is reserved for global facts")
        with self._db.write() as tx:
            known = [name for name in (old, new) if is_in_use(tx, name)]
            for name in (old, new) if action == ChangeAction.MERGE else (old,):
                if name not in known:
                    raise NotFound(f"no source {quoted(name)}")
            if action == ChangeAction.RENAME and new in known:
                raise InvalidInput(f"the source {quoted(new)} exists; merge into it instead")
            [held], writer = _count(tx, [old], caller), caller.in_source(new)
            twins = _twins(tx, old, new) if action == ChangeAction.MERGE else []
            latest = max((move.id for move in known_moves(tx)), default=None)
            move = SourceMove(id_at(tx.now, after=latest), action, old, new)
            tx.insert(source_moves, **move._asdict())
            move_source(tx, writer, action, old)
            for twin, survivor in twins:
                _retire(tx, writer, twin, survivor)
            return held


def move_source(tx: Transaction, writer: Caller, action: ChangeAction, old: str) -> None:
    """Gives all records of a source to the writer's."""
    new = writer.source_id or ""
    moved = {
        table.name: tx.column(select(table.c.num).where(table.c.source_id == old))
        for table in (facts, sessions, handoffs, relations, checkouts)
    }
    record(tx, writer, ChangeKind.SOURCE, action, None, source_id=old, into=new, moved=moved)
    embedded = tx.column(
        select(vectors.c.num).where(
            vectors.c.fact_num == facts.c.num,
            vectors.c.digest == facts.c.digest,
            facts.c.source_id == old,
        )
    )
    is_renamed = action == ChangeAction.RENAME
    if action == ChangeAction.MERGE:
        _keep_apart(tx, old, new)
        tx.delete(without_global, source_id=old)
    with recounting(tx, moved[facts.name]):
        for table, declared in declarations().items():
            # A mark on a view covers all of it: after a merge it would hide the other's facts.
            if declared.source == "source_id" or (declared.source and is_renamed):
                _move_rows(tx, table, declared.source, old, new)
    drop_repeated_relations(tx, relations.c.source_id == new)
    reindex(tx, writer, moved[facts.name])
    _keep_vectors(tx, embedded)


def _count(tx: Transaction, names: Sequence[str], caller: Caller) -> list[Source]:
    def by_source(table: Table, total: ColumnElement[int], *tests: Any) -> dict[str, int]:
        rows = select(table.c.source_id, total).where(among(table.c.source_id, "names"), *tests)
        return tx.mapping(rows.group_by(table.c.source_id), names=listed(names))

    current = counted(Scope(View(None, caller.view.actors, with_global=True)), EVERYTHING)
    has_no_row = conversations.c.id.not_in(select(sessions.c.id))
    kept = remembered(caller.view._replace(source_id=None))
    only_captured = by_source(conversations, func.count(), kept, has_no_row)
    held = [
        by_source(counts, TOTAL, current),
        Counter(by_source(sessions, func.count())) + Counter(only_captured),
        by_source(handoffs, func.count()),
    ]
    return [Source(name, *(totals.get(name, 0) for totals in held)) for name in names]


def is_in_use(tx: Transaction, name: str) -> bool:
    """Whether the source has anything that an export would hold, but for the log and its reads."""
    return any(
        tx.first(select(table.c.source_id).filter_by(source_id=name).limit(1))
        for table, declared in declarations().items()
        if declared.source == "source_id"
        and declared.export not in (Export.DERIVED, Export.LOCAL)
        and table not in (changes, calls)
    )


def _keep_apart(tx: Transaction, old: str, new: str) -> None:
    """Rename to `ID@OLD` each run or feature whose id the other source has too."""
    tables = declarations()
    for owner, column in ((t, one.own_id) for t, one in tables.items() if one.own_id):
        both = (select(owner.c[column]).filter_by(source_id=name) for name in (old, new))
        clashing = listed(tx.column(intersect(*both)))
        for table in (table for table in tables if column in table.c):
            chosen = update(table).filter_by(source_id=old).where(among(table.c[column], "ids"))
            tx.run(chosen.values({column: table.c[column] + f"@{old}"}), ids=clashing)


def _move_rows(tx: Transaction, table: Table, source: str, old: str, new: str) -> None:
    """Move a table's rows. One that the new source already has is dropped."""
    unique = [key for key in table.constraints if isinstance(key, UniqueConstraint)]
    for key in (table.primary_key, *unique):
        if source in key.columns:
            twin = table.alias()
            same = [twin.c[c.name] == c for c in key.columns if c.name != source]
            taken = select(twin.c[source]).where(twin.c[source] == new, *same).exists()
            tx.run(table.delete().where(table.c[source] == old, taken))
    tx.run(update(table).where(table.c[source] == old).values({source: new}))


def _keep_vectors(tx: Transaction, nums: list[int]) -> None:
    """Give vectors their facts' new digests, since the texts have not changed."""
    digest = select(facts.c.digest).where(facts.c.num == vectors.c.fact_num).scalar_subquery()
    renewed = update(vectors).where(among(vectors.c.num, "nums")).values(digest=digest)
    tx.run(renewed, nums=listed(nums))


def _twins(tx: Transaction, old: str, new: str) -> list[tuple[int, int]]:
    def current(name: str, *tests: ColumnElement[bool], **given: str) -> dict[tuple[str, ...], int]:
        stated = select(*facts.c["num", "content", "title", "user_id", "readers"])
        passing = condition(Scope(all_of(name)), by_key=bool(tests))
        rows = tx.rows(stated.where(passing, *tests), **given)
        # Equal tickets stay separate facts, and so do texts that redaction may have made equal.
        return {
            (content, title, *audience): num
            for num, content, title, *audience in rows
            if not (content.startswith(TICKET_PREFIX) or is_redacted(content, title))
        }

    moving = current(old)
    digests = listed(digest_of(new, content, title) for content, title, *_ in moving)
    staying = current(new, among(facts.c.digest, "digests"), digests=digests)
    return [(num, staying[text]) for text, num in moving.items() if text in staying]


def _retire(tx: Transaction, writer: Caller, twin_num: int, survivor_num: int) -> None:
    twin, survivor = load_facts(tx, [twin_num, survivor_num])
    names = list(dict.fromkeys([*survivor.entities, *twin.entities]))
    known_tags = set(map(str.casefold, survivor.tags))
    tags = survivor.tags + [tag for tag in twin.tags if tag.casefold() not in known_tags]
    if (names, tags) != (list(survivor.entities), survivor.tags):
        survivor = revise(tx, writer, survivor, ChangeAction.LINK, entities=names, tags=tags)
    if twin.pinned and not survivor.pinned:
        revise(tx, writer, survivor, ChangeAction.PIN, pinned=True)
    carry_votes(tx, writer, survivor, (twin.helpful, twin.harmful), twin.id)
    mark_superseded(tx, writer, twin, survivor.id)

"""Adds arriving facts, and brings known ones up to date."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from operator import itemgetter
from typing import Any

from sqlalchemy import select

from aidememo_store.base.caller import all_of
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.ids import short_id
from aidememo_store.base.text import in_lines, lines_in
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import aliases
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.chains import mend_chains
from aidememo_store.memory.facts.columns import as_columns, digest_of, note_confidants, searched
from aidememo_store.memory.facts.counts import count_in
from aidememo_store.memory.facts.duplicates import TwinKey, find_twins, twin_key
from aidememo_store.memory.facts.labels import insert_labels
from aidememo_store.memory.facts.optional import fields_of
from aidememo_store.memory.facts.tables import facts, occurrences
from aidememo_store.memory.graph.linking import EntityLinker
from aidememo_store.memory.graph.tables import entities
from aidememo_store.memory.keywords import index
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.memory.sessions.values import TICKET_PREFIX, TICKET_TAGS
from aidememo_store.transfer.import_writer import ImportWriter, ids_by_num, nums_by_id
from aidememo_store.transfer.loading import fact_records
from aidememo_store.transfer.merging.histories import HistoryMerger, state_in
from aidememo_store.transfer.merging.sessions import describe_if_empty, sessions_by_entity_id
from aidememo_store.transfer.merging.votes import merge_votes
from aidememo_store.transfer.purges.facts import kept_out, purge_copies, purge_here
from aidememo_store.transfer.records import FactRecord, Stamp
from aidememo_store.transfer.staging import Located
from aidememo_store.work.learning.tally import count_columns


def merge_facts(import_writer: ImportWriter, located: Sequence[Located[FactRecord]]) -> None:
    tx, records = import_writer.tx, [record for _, record in located]
    _resolve_entities(import_writer, [record for record in records if not record.revision])
    for record in records:
        if record.deleted_at is not None:
            import_writer.replaced[record.id].append(record.replaced)
    digests = {record.id: _digest(record) for record in records}
    without_digest = {one.id for one in records if one.purged_at is not None and not one.digest}
    # A fact that was one with ours, and now says something else, is a fact of its own.
    known_as = select(*aliases.c["id", "digest"]).where(among(aliases.c.id, "ids"))
    for fact_id, digest in tx.rows(known_as, ids=listed(digests)):
        if digest != digests[fact_id] and fact_id not in without_digest:
            tx.delete(aliases, id=fact_id)
    nums = nums_by_id(tx, facts, digests)
    # Stores that have facts in common will meet again, when a change must find its own fact.
    import_writer.keep_ids |= any(record.revision and record.id in nums for record in records)
    unknown = [record for record in records if record.id not in nums]
    fresh, twins = _new_and_twins(import_writer, unknown, digests)
    histories = HistoryMerger(import_writer, records)
    nums |= _insert(import_writer, histories, fresh, digests)
    for twin_id, survivor in twins.items():
        nums[twin_id] = nums[survivor] if isinstance(survivor, str) else survivor
        import_writer.alias([twin_id], nums[twin_id], digests[twin_id])
    import_writer.flush()
    is_fresh = {record.id for record in fresh}
    known = [record for record in records if record.id in nums and record.id not in is_fresh]
    mine = fact_records(tx, all_of(None), list({nums[record.id] for record in known}))
    successors: dict[Any, int] = nums_by_id(tx, facts, (one.superseded_by for one in known))
    our_ids = ids_by_num(tx, facts, successors.values())
    news = [*fresh, *(one for one in known if mine[nums[one.id]].purged_at is None)]
    for record in known:
        num, successor = nums[record.id], record.superseded_by
        record.superseded_by = our_ids.get(successors.get(successor), successor)
        changed = _update_known(
            import_writer, histories, num, mine[num], record, record.id in twins
        )
        if mine[num].purged_at is None and record.purged_at is None:
            changed |= merge_votes(import_writer, num, mine[num].votes, record.votes)
        if changed:
            import_writer.flush()
            mine |= fact_records(tx, all_of(None), [num])
        import_writer.tally("fact", changed, num)
    for record in news:
        purge_copies(import_writer, record, digests[record.id])


def settle_successors(import_writer: ImportWriter, known_here: Mapping[str, set[str]]) -> None:
    """Mend the chains of successors, once all facts are stored. `known_here` is what
    `retired_knowingly` gave before that."""
    tx = import_writer.tx
    _repoint_successors(import_writer)
    said = (ids or () for lists in import_writer.replaced.values() for ids in lists)
    nums = nums_by_id(tx, facts, chain(import_writer.replaced, *said))
    ours = ids_by_num(tx, facts, nums.values())
    knowingly: dict[str, set[str] | None] = dict(known_here)
    for their_id in import_writer.replaced.keys() & nums.keys():
        for ids in import_writer.replaced[their_id]:
            known = knowingly.get(end := ours[nums[their_id]], set())
            if ids is None or known is None:
                knowingly[end] = None
            else:
                knowingly[end] = known | {ours[nums[one]] for one in ids if one in nums}
    import_writer.in_conflict |= mend_chains(tx, knowingly)


def _repoint_successors(import_writer: ImportWriter) -> None:
    """Name by our id each successor that turned out to be a fact of ours."""
    successor = facts.alias()
    renamed = (
        select(facts.c.num, successor.c.id)
        .join_from(aliases, facts, facts.c.superseded_by == aliases.c.id)
        .join(successor, successor.c.num == aliases.c.num)
        .where(successor.c.num != facts.c.num)
    )
    for num, fact_id in import_writer.tx.rows(renamed):
        import_writer.tx.update(facts, num, superseded_by=fact_id)


def _from_hexadecimal(digest: str) -> int:
    return int.from_bytes(bytes.fromhex(digest), signed=True)


def _digest(record: FactRecord) -> int:
    if record.purged_at is not None and record.digest:
        return _from_hexadecimal(record.digest)
    return digest_of(record.source_id, record.content, record.title)


def _resolve_entities(import_writer: ImportWriter, records: Sequence[FactRecord]) -> None:
    """Look up the entities and sessions that another program's records name by id."""
    tx, ids = import_writer.tx, {key for record in records for key in record.entity_ids}
    entity_nums = nums_by_id(tx, entities, ids)
    named = select(*entities.c["num", "name"]).where(among(entities.c.num, "nums"))
    names = tx.mapping(named, nums=listed(entity_nums.values()))
    session_nums = sessions_by_entity_id(tx, ids - entity_nums.keys())
    session_ids = ids_by_num(tx, sessions, session_nums.values())
    if session_nums:
        # The ticket if there is one, else the earliest fact, comes last and so stays.
        ranked = sorted(records, key=lambda r: (TICKET_TAGS[0] in r.tags, -r.created_at))
        held = ((session_nums.get(key), record) for record in ranked for key in record.entity_ids)
        describe_if_empty(tx, {num: record for num, record in held if num})
    for record in records:
        for key in record.entity_ids:
            first = record.writings[0]
            if key in entity_nums:
                record.entities.append(names[entity_nums[key]])
            elif key not in session_nums:
                import_writer.oddities["link"] += key not in import_writer.purged_entities
            elif first.session_id is None:
                first.session_id = session_ids[session_nums[key]]
            else:
                session_id = session_ids[session_nums[key]]
                record.writings.append(
                    replace(first, action=ChangeAction.REPEAT, session_id=session_id, seq=None)
                )


def _new_and_twins(
    import_writer: ImportWriter, unknown: Sequence[FactRecord], digests: dict[str, int]
) -> tuple[list[FactRecord], dict[str, int | str]]:
    """The facts to add, and for each twin of a current fact, that fact's number or id."""
    wanted = [digests[record.id] for record in unknown]
    purged = kept_out(import_writer.tx, wanted)
    stored = find_twins(import_writer.tx, wanted)
    fresh: list[FactRecord] = []
    twins: dict[str, int | str] = {}
    arriving: dict[TwinKey, str] = {}

    def was_kept_apart(record: FactRecord, twin_num: int) -> bool:
        """Whether both come in this import from one of our stores, which had them as two."""
        return bool(record.revision) and twin_num >= import_writer.first_num

    for record in unknown:
        key = twin_key(record.source_id, record)
        purged_at = purged.get((digests[record.id], record.readers))
        is_current = (record.superseded_at, record.archived_at, record.deleted_at) == (None,) * 3
        stays_apart = key[1].startswith(TICKET_PREFIX) or (
            import_writer.keep_ids and record.revision
        )
        may_join = is_current and not stays_apart
        if purged_at is not None and record.purged_at is None and record.created_at < purged_at:
            import_writer.oddities["purged"] += 1
            import_writer.tally("fact", changed=False)
        elif may_join and key in stored and not was_kept_apart(record, stored[key][0]):
            twins[record.id] = stored[key][0]
        elif may_join and not record.revision and arriving.setdefault(key, record.id) != record.id:
            twins[record.id] = arriving[key]
        else:
            fresh.append(record)
    return fresh, twins


def _insert(
    import_writer: ImportWriter,
    histories: HistoryMerger,
    records: Sequence[FactRecord],
    digests: dict[str, int],
) -> dict[str, int]:
    tx, nums = import_writer.tx, {}
    groups: defaultdict[tuple[Any, ...], list[tuple[int, FactRecord]]] = defaultdict(list)
    for record in records:
        nums[record.id] = num = import_writer.log(
            record.writings[0], record.source_id, ChangeKind.FACT
        )
        groups[record.source_id, record.readers].append((num, record))
    for (source_id, readers), group in groups.items():
        group.sort(key=itemgetter(0))
        names = [name for _, record in group for name in record.entities]
        linker = EntityLinker(tx, import_writer.caller.in_source(source_id), names, readers)
        documents = [(num, searched(r), linker.refs(r.entities), r.tags) for num, r in group]
        searchable = [d for d, (_, r) in zip(documents, group, strict=True) if r.deleted_at is None]
        counts = index.add(tx, source_id, searchable) if searchable else []
        term_counts = {document[0]: n for document, n in zip(searchable, counts, strict=True)}
        pasts = [histories.begin(num, record) for num, record in group]
        rows = [
            fact_row(num, record, digests[record.id], term_counts.get(num, 0), past.writings[0][1])
            for (num, record), past in zip(group, pasts, strict=True)
        ]
        held = [(past.num, *writing) for past in pasts for writing in past.writings]
        insert_parts(tx, rows, documents, held)
        for (num, record), past in zip(group, pasts, strict=True):
            past.keep(import_writer)
            merge_votes(import_writer, num, (), record.votes)
            for other, digest in record.other_ids.items():
                import_writer.alias([other], num, _from_hexadecimal(digest))
            if record.purged_at is not None:
                purge = Stamp(record.purged_at, ChangeAction.PURGE)
                import_writer.log(purge, source_id, ChangeKind.FACT, num)
    import_writer.report.added["fact"] += len(records)
    return nums


def insert_parts(
    tx: Transaction,
    rows: Sequence[dict[str, Any]],
    documents: Sequence[index.Document],
    held: Sequence[Sequence[Any]],
) -> None:
    """Insert new facts' rows, then the documents' labels, then the occurrences."""
    if rows:
        tx.insert_many(facts, **{name: [row[name] for row in rows] for name in rows[0]})
        note_confidants(tx, (name for row in rows for name in lines_in(row["readers"])))
    insert_labels(tx, [(num, linked, tags) for num, _, linked, tags in documents])
    tx.insert_rows(occurrences, ("fact_num", "num", "session_num", "observed_at"), held)
    count_in(tx, [document[0] for document in documents])


def fact_row(
    num: int, record: FactRecord, digest: int, term_count: int, session_num: int | None
) -> dict[str, Any]:
    row = as_columns(state_in(record) | fields_of(record) | {"readers": record.readers})
    del row["entities"], row["tags"]
    return row | {
        **count_columns(record.helpful, record.harmful, record.one_critic),
        "editors": in_lines(record.editors),
        "decay": record.decay or None,
        "num": num,
        "id": record.id,
        "short_id": short_id(record.id),
        "source_id": record.source_id or "",
        "session_num": session_num,
        "term_count": term_count,
        "time": record.created_at if record.observed_at is None else record.observed_at,
        "created_at": record.created_at,
        "updated_at": record.updated_at or record.created_at,
        "purged_at": record.purged_at,
        "revision": record.revision or 1,
        "actor_id": record.actor_id,
        "digest": digest,
    }


def _update_known(
    import_writer: ImportWriter,
    histories: HistoryMerger,
    num: int,
    mine: FactRecord,
    theirs: FactRecord,
    is_new_twin: bool,
) -> bool:
    if mine.purged_at is not None:
        import_writer.oddities["purged"] += theirs.purged_at is None
        return False
    if theirs.purged_at is not None:
        purge_here(import_writer, [num], theirs.purged_at)
        # Its history is gone, so only the purging store's word on its successor is left.
        retired = {"superseded_at": theirs.superseded_at, "superseded_by": theirs.superseded_by}
        import_writer.tx.update(facts, num, **retired)
        return True
    if mine.id != theirs.id:
        return histories.join(num, mine, theirs, is_new_twin)
    return histories.merge(num, mine, theirs)

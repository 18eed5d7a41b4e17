"""What `ingest` knows of each folder, so that it can carry on in another store."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Table, select

from aidememo_store.base.caller import View, all_of
from aidememo_store.base.change_names import ChangeKind
from aidememo_store.base.errors import InvalidInput
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.graph.entities import find_entities
from aidememo_store.memory.graph.tables import relations
from aidememo_store.repo.wiki.run import unused_nums
from aidememo_store.repo.wiki.tables import folders, links, pages, sections
from aidememo_store.transfer.import_writer import ImportWriter, ids_by_num, nums_by_id
from aidememo_store.transfer.loading import RelationKey, stamps_of
from aidememo_store.transfer.records import FolderRecord, Stamp
from aidememo_store.transfer.row_tables import Values, checked_row
from aidememo_store.transfer.staging import Located

_ROW_NUMBERS = "num", "folder_num", "relation_num"


def folder_records(tx: Transaction, view: View) -> Iterator[FolderRecord]:
    def rows(table: Table, folder_num: int) -> list[Values]:
        columns = (column for column in table.c if column.name not in _ROW_NUMBERS)
        found = select(*columns).where(table.c.folder_num == folder_num)
        return tx.dicts(found.order_by(*table.primary_key))

    known = select(folders).where(visible(folders, view)).order_by(folders.c.num)
    for num, source_id, path, repository in tx.rows(known):
        said = rows(sections, num)
        ids = ids_by_num(tx, facts, (row["fact_num"] for row in said))
        yield FolderRecord(
            source_id=source_id or None,
            path=path,
            repository=repository,
            first_read=Stamp(*stamps_of(tx, [num])[num]),
            pages=rows(pages, num),
            # A digest is text, because many JSON tools round 64-bit numbers.
            sections=[
                r | {"fact_num": ids[r["fact_num"]], "digest": str(r["digest"])} for r in said
            ],
            links=rows(links, num),
        )


def merge_folders(import_writer: ImportWriter, located: Sequence[Located[FolderRecord]]) -> None:
    """Add the arriving folders. A folder that this store has read for itself keeps its own
    notes."""
    tx = import_writer.tx
    for where, folder in located:
        same = (folders.c.path == folder.path) | (folders.c.repository == (folder.repository or ""))
        if tx.first(select(folders).where(same, folders.c.source_id == (folder.source_id or ""))):
            import_writer.tally("row", changed=False)
            continue
        try:
            parts = _local_rows(tx, folder)
        except (InvalidInput, ValueError) as error:
            import_writer.report.refuse(where, str(error))
            continue
        num = import_writer.log(folder.first_read, folder.source_id, ChangeKind.WIKI)
        place = {"path": folder.path, "repository": folder.repository}
        tx.insert(folders, num=num, source_id=folder.source_id or "", **place)
        for table, rows in parts.items():
            nums = unused_nums(tx, table) if "num" in table.c else None
            for row in rows:
                numbered = {"num": next(nums)} if nums else {}
                tx.insert(table, **row | {"folder_num": num} | numbered)
        import_writer.report.added["row"] += 1


def _local_rows(tx: Transaction, folder: FolderRecord) -> dict[Table, list[Values]]:
    fact_ids = (str(row.get("fact_num")) for row in folder.sections)
    fact_nums: dict[Any, int] = nums_by_id(tx, facts, fact_ids)
    parts: dict[Table, list[Values]] = {
        pages: list({row.get("path"): row for row in folder.pages}.values()),
        sections: [
            row | {"fact_num": fact_nums[row["fact_num"]], "digest": int(str(row.get("digest")))}
            for row in folder.sections
            if row.get("fact_num") in fact_nums
        ],
        links: [row | {"relation_num": _relation(tx, folder, row)} for row in folder.links],
    }
    return {
        table: [checked_row(table, row | {"folder_num": 0}) for row in rows]
        for table, rows in parts.items()
    }


def _relation(tx: Transaction, folder: FolderRecord, link: Values) -> int | None:
    names = [str(link.get(end)).casefold() for end in ("origin", "target")]
    known = find_entities(tx, all_of(folder.source_id), names)
    origin, target = (known[name].num if name in known else 0 for name in names)
    key = RelationKey(folder.source_id or "", origin, str(link.get("relation_type")), target)
    num: int | None = tx.lookup(relations.c.num, **key._asdict())
    return num

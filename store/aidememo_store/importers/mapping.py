"""What importers share in making records of another tool's."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.ids import id_at
from aidememo_store.base.imported import ImportReport
from aidememo_store.base.text import printable, quoted
from aidememo_store.base.times import Zone, parse_recorded_time, utc
from aidememo_store.memory.facts.kinds import KINDS, TYPED_BY_WORDING, parse_kind
from aidememo_store.memory.facts.types import infer_type
from aidememo_store.transfer.import_job import ImportJob
from aidememo_store.transfer.reading import Json
from aidememo_store.transfer.records import FactRecord, RowRecord

T = TypeVar("T", list[Any], Json)


def fact_id(tool: str, original: str, namespace: str = "") -> str:
    """Our id for a record. It is the same in every source, so a moved fact is found again."""
    return id_at(0, of=(tool, namespace, original))


@contextmanager
def refusing(report: ImportReport, where: str) -> Iterator[None]:
    """Report a bad record, and let the import go on."""
    try:
        yield
    except InvalidInput as error:
        report.refuse(where, str(error))


def text_in(row: Json, key: str) -> str | None:
    """A field's trimmed text, or None when it is blank. A number counts as its digits."""
    if (value := row.get(key)) is not None and type(value) not in (str, int):
        raise InvalidInput(f"{key} must be text")
    return None if value is None else str(value).strip() or None


def required(row: Json, key: str) -> str:
    if not (text := text_in(row, key)):
        raise InvalidInput(f"{key} is missing or blank")
    return text


def moment_in(row: Json, key: str, zone: Zone = utc) -> int | None:
    if not (text := text_in(row, key)):
        return None
    if (moment := parse_recorded_time(text, key, zone)) < 0:
        raise InvalidInput(f"{key} {quoted(text)} is before 1970")
    return moment


def json_in(row: Json, key: str, kind: type[T]) -> T:
    """A list or an object, which a database holds as text."""
    value = row.get(key)
    if isinstance(value, str):
        try:
            value = json.loads(value or "null")
        except (ValueError, RecursionError):
            raise InvalidInput(f"{key} is not JSON") from None
    if value is None:
        return kind()
    if not isinstance(value, kind):
        raise InvalidInput(f"{key} must be {'a list' if kind is list else 'an object'}")
    return value


def texts_in(row: Json, key: str) -> list[str]:
    return list(filter(None, (text_in({key: one}, key) for one in json_in(row, key, list))))


def fact_record(
    job: ImportJob, tool: str, original: str, data: Json, namespace: str = ""
) -> FactRecord:
    """Check and type a fact. Its original id becomes a tag, by which it can be found."""
    kind = parse_kind(data["kind"])
    cued = infer_type(printable(data["content"])) if kind in TYPED_BY_WORDING else None
    ours = {"id": fact_id(tool, original, namespace), "fact_type": cued or KINDS[kind]}
    record = job.reader.record(
        "fact", data | ours | {"tags": [*data["tags"], f"{tool}:{original}"]}
    )
    assert isinstance(record, FactRecord)
    return record


def stage(job: ImportJob, where: str, record: FactRecord, retrieved_at: int | None) -> None:
    job.staged.add(where, record)
    if retrieved_at:
        retrieval: Json = {"fact_num": record.id, "at": retrieved_at}
        job.staged.add(where, RowRecord(table="retrievals", values=retrieval))

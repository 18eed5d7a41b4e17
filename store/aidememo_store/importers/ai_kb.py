"""`import --from ai-kb`: a folder of capsules, and what its index adds to them."""

import re
from collections.abc import Iterator
from pathlib import Path

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, Unavailable
from aidememo_store.base.imported import ImportReport
from aidememo_store.base.limits import in_units
from aidememo_store.base.store_files import read_text
from aidememo_store.base.text import clean_name, plural, quoted
from aidememo_store.db.foreign_files import snapshot
from aidememo_store.importers.mapping import (
    fact_id,
    fact_record,
    moment_in,
    refusing,
    stage,
    text_in,
)
from aidememo_store.importers.reruns import Reruns
from aidememo_store.importers.running import ImportRequest
from aidememo_store.memory.facts.kinds import parse_scope
from aidememo_store.store import Store
from aidememo_store.transfer.import_job import ImportJob
from aidememo_store.transfer.inputs import BETWEEN_REPORTS
from aidememo_store.transfer.reading import Json
from aidememo_store.transfer.records import FactRecord
from aidememo_store.transfer.values import TEXT_BYTES

TOOL = "ai-kb"
_INDEX = "kb.sqlite3"
_INDEXED = "superseded_by", "decay_score", "retrieved_at"
_CAPSULE = re.compile(
    r"\s*---[ \t]*\n(?P<head>.*?)^---[ \t]*$(?P<body>.*)", re.DOTALL | re.MULTILINE
)
_DEFAULT_CONFIDENCE = 0.5


def import_ai_kb(store: Store, caller: Caller, path: Path, request: ImportRequest) -> ImportReport:
    home, files = _locate(path)
    with store.transfer.files.importing(caller, request.progress, request.dry_run) as job:
        report, reruns, index = job.report, Reruns(), _read_index(job, home / _INDEX)
        created, successors = _lineage(job, files)
        for where, fields in _capsules(job, files, report):
            with refusing(report, where):
                indexed = index.pop(fields["id"], {})
                successor = text_in(indexed, "superseded_by") or successors.get(fields["id"])
                record = _record(job, fields)
                if successor and successor != fields["id"]:
                    record.superseded_by = fact_id(TOOL, successor)
                    record.superseded_at = created.get(successor) or record.created_at
                record.decay = round(10 * _share(indexed, "decay_score", 0))
                stage(job, where, record, moment_in(indexed, "retrieved_at", store.zone))
        job.store(sift=reruns.sift)
    if caller.source_id and job.staged.counts:
        report.notices.append(
            f"Capsules join the source {quoted(caller.source_id)}, whatever their scope; "
            "--source-id chooses another."
        )
    if index and path not in files:
        report.notices.append(f"{plural(len(index), 'capsule')} in {_INDEX} alone: left out.")
    report.notices += reruns.notices
    return report


def _locate(path: Path) -> tuple[Path, list[Path]]:
    """Find ai-kb's home and its capsules, given the home, the index, `capsules` or one capsule."""
    if not path.is_dir() and path.name != _INDEX:
        return path.absolute().parent.parent, [path]
    folder = path if path.is_dir() else path.parent
    if is_home := (folder / "capsules").is_dir():
        folder /= "capsules"
    files = [one for one in folder.iterdir() if one.suffix.lower() == ".md" and one.name[0] != "."]
    if not (files or is_home):
        raise InvalidInput(f"{path} holds no capsules; give the folder that holds capsules/")
    # A copy has a longer name than its original, and so comes second.
    return folder.absolute().parent, sorted(files, key=lambda one: (len(one.name), one.name))


def _read_index(job: ImportJob, path: Path) -> dict[str, Json]:
    if not path.exists():
        return {}
    try:
        with snapshot(path) as tables:
            rows = tables.rows("capsules")
            return {str(row.get("id")): {key: row.get(key) for key in _INDEXED} for row in rows}
    except Unavailable as error:
        job.report.refuse(_INDEX, str(error))
        return {}


def _lineage(job: ImportJob, files: list[Path]) -> tuple[dict[str, int | None], dict[str, str]]:
    """When each capsule was made, and which says that it supersedes it."""
    created, successors, ignored = {}, {}, ImportReport()
    for where, fields in _capsules(job, files, ignored):
        with refusing(ignored, where):
            created[fields["id"]] = moment_in(fields, "created_at", job.reader.zone)
            if (earlier := fields.get("supersedes")) and earlier != fields["id"]:
                successors[earlier] = fields["id"]
    return created, successors


def _capsules(
    job: ImportJob, files: list[Path], report: ImportReport
) -> Iterator[tuple[str, Json]]:
    holders: dict[str, str] = {}
    for done, file in enumerate(files):
        if done % BETWEEN_REPORTS == 0:
            job.progress("Reading capsules", done, len(files))
        with refusing(report, file.name):
            fields = _parse(file)
            if (holder := holders.setdefault(fields["id"], file.name)) != file.name:
                raise InvalidInput(f"{holder} has the same id")
            yield file.name, fields


def _parse(file: Path) -> Json:
    """Read a capsule. Its front matter is not YAML: each line is split at its first colon."""
    try:
        if (status := file.stat()).st_size > TEXT_BYTES:
            raise InvalidInput(f"over the limit of {in_units(TEXT_BYTES)}")
        text = read_text(file)
    except UnicodeError:
        raise InvalidInput("not UTF-8 text") from None
    except OSError as error:
        raise InvalidInput(f"cannot be read: {error.strerror}") from None
    if not (parts := _CAPSULE.match(text)):
        raise InvalidInput("not a capsule: it does not start with a block between --- lines")
    lines = (line.partition(":") for line in parts["head"].split("\n"))
    fields: Json = {key.strip().lower(): value.strip() for key, _, value in lines if value.strip()}
    body = parts["body"].strip()
    first, _, rest = body.partition("\n")
    if first.startswith("# "):
        heading = first.removeprefix("# ")
        if str(fields.setdefault("title", heading)).split() == heading.split():
            body = rest.strip()
    fields.setdefault("id", file.stem)
    return fields | {"body": body, "modified_at": status.st_mtime_ns // 1_000_000}


def _record(job: ImportJob, fields: Json) -> FactRecord:
    if missing := [key for key in ("title", "body") if not fields.get(key)]:
        raise InvalidInput(f"it has no {missing[0]}")
    capsule = {
        "scope": parse_scope(fields.get("scope", "universal")),
        "workspace": clean_name(fields.get("workspace_path"), "workspace_path"),
        "project": clean_name(fields.get("project_id"), "project_id"),
        "domains": _listed(fields, "domain_tags"),
        "refs": _listed(fields, "refs"),
        "verified_by": clean_name(fields.get("verified_by"), "verified_by"),
    }
    created_at = moment_in(fields, "created_at", job.reader.zone) or fields["modified_at"]
    data = {
        "title": " ".join(fields["title"].split()),
        "content": fields["body"],
        "kind": fields.get("kind", "fact"),
        "tags": _listed(fields, "tags"),
        "source": fields.get("source"),
        "source_confidence": _share(fields, "confidence", _DEFAULT_CONFIDENCE),
        "capsule": {name: value for name, value in capsule.items() if value},
        "created_at": created_at,
        # An amended capsule says so nowhere else.
        "updated_at": max(created_at, fields["modified_at"]),
    }
    return fact_record(job, TOOL, fields["id"], data)


def _listed(fields: Json, key: str) -> list[str]:
    return list(filter(None, (" ".join(one.split()) for one in fields.get(key, "").split(","))))


def _share(fields: Json, key: str, default: float) -> float:
    given = fields.get(key)
    try:
        return default if given is None else max(0.0, min(float(given), 1.0))
    except ValueError:
        raise InvalidInput(f"{key} {quoted(str(given))} is not a number such as 0.8") from None

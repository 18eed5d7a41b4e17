"""Makes facts of Aegis's memories. Whatever is not plainly for others stays private."""

from collections import Counter

from aidememo_store.base.caller import GLOBAL, Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.ids import id_at
from aidememo_store.base.limits import LARGEST_COUNT
from aidememo_store.base.redaction import Redactor
from aidememo_store.base.text import clean_name, plural, quoted
from aidememo_store.importers.mapping import (
    fact_id,
    fact_record,
    json_in,
    moment_in,
    required,
    stage,
    text_in,
    texts_in,
)
from aidememo_store.importers.reruns import NOBODY, Reruns, make_global
from aidememo_store.importers.running import ImportRequest
from aidememo_store.memory.facts.kinds import KINDS
from aidememo_store.transfer.import_job import ImportJob
from aidememo_store.transfer.reading import Json
from aidememo_store.transfer.records import VoteRecord
from aidememo_store.work.learning.values import CARRIED

TOOL = "aegis"
_DEFAULT_NAMESPACE = "default"
_DETAILS = """error_pattern source_trajectory_id session_id entity_id sequence_number expires_at
    derived_from_agents coordination_metadata content_flags trust_level""".split()  # noqa: SIM905
"""Kept in the metadata, unless they are `_USUAL`."""
_USUAL: tuple[object, ...] = None, "", "[]", "{}", [], {}, "internal"
_NOTICES = {
    "in source": "with the scope global: readable in the source alone, as Aegis's global ended at "
    "the namespace. --as-global widens that to every source.",
    "global": "with the scope global: readable in every source.",
    "no recipients": "shared with agents that the file does not name: private to the writer. "
    "Aegis's SQLite file names them.",
    "no scope": "without a known scope: private to the writer.",
    "no agent": f"private to no agent: kept for the actor {quoted(NOBODY)}, so shown in "
    "the workbench and to no agent. --owner ACTOR names a reader.",
    "expired": "past the expiry: archived.",
    "expiring": "with an expiry to come: facts do not expire, but an import after it archives.",
}


def namespace_of(row: Json) -> str:
    return text_in(row, "namespace") or _DEFAULT_NAMESPACE


class NamespaceSources:
    """Gives each namespace the source of that name, and the default one the importer's."""

    def __init__(self, own: str | None, redactor: Redactor) -> None:
        self._own = own
        self._redactor = redactor
        self._known: dict[str, str | None] = {}

    def of(self, row: Json) -> str | None:
        namespace = namespace_of(row)
        if namespace not in self._known:
            named = self._redactor.name(namespace, "namespace")
            if (source_id := self._own if named == _DEFAULT_NAMESPACE else named) == GLOBAL:
                raise InvalidInput(f"the source {GLOBAL} is reserved; see --as-global")
            self._known[namespace] = source_id
        return self._known[namespace]

    @property
    def notices(self) -> list[str]:
        said = []
        if _DEFAULT_NAMESPACE in self._known:
            home = f"joins the source {quoted(self._own)}" if self._own else "gets no source"
            said.append(f"Aegis's default namespace {home}; --source-id chooses one for it.")
        if others := len(self._known.keys() - {_DEFAULT_NAMESPACE}):
            said.append(f"{plural(others, 'named namespace')}: each is the source of that name.")
        return said


class AegisMemories:
    def __init__(self, job: ImportJob, caller: Caller, request: ImportRequest) -> None:
        self.sources = NamespaceSources(caller.source_id, job.reader.redactor)
        self.reruns = Reruns()
        self._job = job
        self._as_global = request.as_global
        self._owner = clean_name(request.owner, "owner") or NOBODY
        self._counts = Counter[str]()

    @property
    def notices(self) -> list[str]:
        counted = [f"{plural(n, 'fact')} {_NOTICES[case]}" for case, n in self._counts.items()]
        return self.sources.notices + counted + self.reruns.notices

    def stage(self, where: str, row: Json) -> None:
        original, metadata = required(row, "id"), json_in(row, "metadata", dict)
        details = {key: row[key] for key in _DETAILS if row.get(key) not in _USUAL}
        if (kind := (text_in(row, "memory_type") or "standard").lower()) not in KINDS:
            details["memory_type"], kind = kind, "standard"
        cases: list[str] = []
        tags = metadata.get("tags")
        data = {
            "content": required(row, "content"),
            "kind": kind,
            "tags": [tag for tag in tags if isinstance(tag, str)] if isinstance(tags, list) else [],
            "source_id": self.sources.of(row),
            "user_id": text_in(row, "user_id"),
            "metadata": ({TOOL: details} if details else {}) | metadata or None,
            **self._audience(row, cases),
            **self._dates(row, cases),
        }
        record = fact_record(self._job, TOOL, original, data, namespace_of(row))
        counts = {name: _count(row, f"bullet_{name}") for name in ("helpful", "harmful")}
        if any(counts.values()):
            at = record.updated_at or record.created_at
            vote = VoteRecord(at, "carry", id=id_at(at, of=(record.id, counts)), voter=CARRIED)
            # Under its own run, so that the counts of two memories with one text add up.
            vote.run_id, vote.source_id = record.id, record.source_id
            vote.helpful, vote.harmful = counts.values()
            record.votes = [vote]
        retrieved_at = self._moment(row, "last_accessed_at")
        if not record.readers and not (record.superseded_at or record.archived_at):
            cases.append("global" if self._as_global else "in source")
            if self._as_global:
                make_global(record)
        if "no recipients" in cases:
            self.reruns.without_recipients.add(record.id)
        stage(self._job, where, record, retrieved_at)
        self._counts.update(cases)

    def _audience(self, row: Json, cases: list[str]) -> Json:
        writer, scope, others = text_in(row, "agent_id"), text_in(row, "scope"), []
        if scope == "global":
            return {"actor_id": writer}
        if scope == "agent-shared":
            others = texts_in(row, "shared_with_agents")
            cases += ["no recipients"] * (row.get("shared_with_agents") is None)
        elif scope != "agent-private":
            cases.append("no scope")
        if (writer := writer or self._owner) == NOBODY and not others:
            cases.append("no agent")
        return {"actor_id": writer, "readers": [writer, *others]}

    def _moment(self, row: Json, key: str) -> int | None:
        """Read a time. Aegis writes UTC without an offset; only a date alone is local."""
        has_clock = ":" in str(row.get(key))
        return moment_in(row, key) if has_clock else moment_in(row, key, self._job.reader.zone)

    def _dates(self, row: Json, cases: list[str]) -> Json:
        created, updated = self._moment(row, "created_at"), self._moment(row, "updated_at")
        dates: Json = {"created_at": created, "updated_at": updated}
        if row.get("is_deprecated") not in (None, False, "0", "false"):
            # A time of the record's own, since one that differed on a rerun would be a change.
            at = self._moment(row, "deprecated_at") or created or updated or 1
            if successor := text_in(row, "superseded_by"):
                successor = fact_id(TOOL, successor, namespace_of(row))
                return dates | {"superseded_at": at, "superseded_by": successor}
            return dates | {"archived_at": at}
        if expiry := self._moment(row, "expires_at"):
            has_expired = expiry <= self._job.reader.now
            cases.append("expired" if has_expired else "expiring")
            dates["archived_at"] = expiry if has_expired else None
        return dates


def _count(row: Json, key: str) -> int:
    text = str(row.get(key) or 0).strip().removesuffix(".0")
    if not (text.isdecimal() and len(text) < len(str(LARGEST_COUNT))):
        raise InvalidInput(f"{key} {quoted(text)} is not a count")
    return int(text)

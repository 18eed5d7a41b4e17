"""Makes records of the lines of our exports, AideMemo's, and the reference memory server's."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from aidememo_store.base.argument_names import is_about_readers
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.documents import parse_json
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.ids import HANDOFF_PREFIX, id_at, new_id
from aidememo_store.base.redaction import Redactor
from aidememo_store.base.text import printable, quoted
from aidememo_store.base.times import Zone, utc
from aidememo_store.memory.facts.columns import PURGED
from aidememo_store.memory.facts.types import FactType, infer_type
from aidememo_store.memory.sessions.reading import names_a_session
from aidememo_store.transfer.fields import RecordContext
from aidememo_store.transfer.records import (
    EntityRecord,
    FactRecord,
    FolderRecord,
    HandoffRecord,
    Record,
    RelationRecord,
    RowRecord,
    SessionRecord,
    StepRecord,
    Writing,
)
from aidememo_store.transfer.values import TEXT_BYTES
from aidememo_store.transfer.written_keys import take_written_keys
from aidememo_store.work.handoffs.remarks import REMARKS
from aidememo_store.work.handoffs.values import HandoffStatus

Json = dict[str, Any]
R = TypeVar("R")

FORMAT = 1
OURS = "workbench"
"""The key of the format in a header, and of our own record inside a session's entity."""
_STEPS = {
    ChangeAction.DISPATCH,
    ChangeAction.ACCEPT,
    ChangeAction.SUCCEEDED,
    ChangeAction.FAILED,
    ChangeAction.COMPLETE,
    ChangeAction.SEND_BACK,
    ChangeAction.PRIORITIZE,
    ChangeAction.UNDO,
}


class NewerFormat(InvalidInput):
    """No line after this one can be trusted to mean what we take it to."""


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


class RecordReader:
    """Makes checked records of lines. A record without an id gets one made from its text, so that a
    rerun finds it again."""

    def __init__(
        self, source_id: str | None, now: int, zone: Zone = utc, actor_id: str | None = None
    ) -> None:
        self.redactor, self.zone = Redactor(), zone
        self._context = RecordContext(self.redactor, zone)
        self.facts_announced = 0
        self.cursor: Json | None = None
        self.ignored_keys: set[str] = set()
        self._source_id = source_id
        self._actor_id = actor_id
        self.now = now

    def line(self, line: Json) -> Iterator[Record]:
        kind = str(line.get("type") or line.get("kind") or "").strip().lower()
        if len(line) > 2 and (key := next(filter(is_about_readers, line), None)) and line[key]:
            raise InvalidInput(f'{quoted(key)} is not taken here; it goes in a fact\'s "data"')
        if kind == "cursor":
            self.cursor = {k: v for k, v in line.items() if k != "kind" and v is not None}
        elif "schema_version" in line or kind == "header":
            self._header(line)
        elif isinstance(data := line.get("data"), dict):
            yield self.record(kind, data)
        elif kind == "entity" and "name" in line:
            yield from self._reference_entity(line)
        elif kind == "relation" and "from" in line:
            yield from self._reference_relation(line)
        else:
            raise InvalidInput('not a record: it needs a "type" and a "data" object')

    def record(self, kind: str, data: Json) -> Record:
        # A null stands for the default, wherever there is one.
        data = {key: value for key, value in data.items() if value is not None}
        # A record without times is new if it is unknown, and otherwise older than ours.
        data.setdefault("updated_at", data.get("created_at", 0))
        data.setdefault("created_at", data["updated_at"] or self.now)
        match kind:
            case "fact" | "deleted_fact" | "restricted_fact":
                return self._fact(data)
            case "entity" | "deleted_entity":
                return self._entity(data)
            case "relation" | "removed_relation":
                added = {"at": data["updated_at"], "action": "add"}
                return self.checked(RelationRecord, {"last_change": added} | data)
            case "row":
                return self.checked(RowRecord, data)
            case "folder":
                return self.checked(FolderRecord, data)
            case "feedback":
                values = {"fact_num": data.get("fact_id"), "search_id": data.get("session_id")}
                row = {"table": "feedback", "values": values | {"helpful": data.get("helpful")}}
                given = {"at": data.get("timestamp"), "action": "give"}
                return self.checked(RowRecord, row | {"logged": given})
        raise InvalidInput(f"unknown type {quoted(kind)}; use entity, relation or fact")

    def _header(self, line: Json) -> None:
        known = {"schema_version": 1, "schema": 2, OURS: FORMAT}
        for key, newest in known.items():
            if not str(version := line.get(key, newest)).isdecimal():
                raise NewerFormat(f"the file's {key} is {quoted(str(version))}, not a number")
            if str(version) not in map(str, range(newest + 1)):
                raise NewerFormat("the file has a newer format; upgrade AideMemo Workbench")
        if type(announced := line.get("facts")) is int:
            self.facts_announced += announced

    def _fact(self, data: Json) -> FactRecord:
        self.ignored_keys.update(take_written_keys(data, self._actor_id))
        content = data.get("content")
        if "id" not in data:
            if isinstance(content, str) and not content.strip():
                raise InvalidInput("content is blank")
            readers = [data["readers"]] if data.get("readers") else []
            data["id"] = self._id_of(data.get("source_id"), content, data.get("entities"), *readers)
        if "fact_type" not in data:
            data["fact_type"] = infer_type(printable(str(content)[:TEXT_BYTES])) or FactType.NOTE
        fact = self.checked(FactRecord, data)
        if not (fact.revision and fact.writings):
            first = Writing(fact.created_at, "add", fact.actor_id, observed_at=fact.observed_at)
            fact.revision, fact.writings, fact.history = 0, [first], []
        # Only votes count.
        fact.helpful = fact.harmful = 0
        for change in fact.history:
            for state in (change.before, change.after):
                if any(place >= len(fact.writings) for place, *_ in state.get("writings", ())):
                    raise InvalidInput("its history names a writing that it does not have")
        if fact.superseded_by == fact.id:
            fact.superseded_by = None
        if fact.purged_at is not None:
            fact = replace(fact, content="", entities=[], entity_ids=[], tags=[], history=[])
            vars(fact).update(dict.fromkeys(PURGED), votes=[])
            fact.source, fact.deleted_at = None, fact.deleted_at or fact.purged_at
        return fact

    def _entity(self, data: Json) -> Record:
        name, added = str(data.get("name")), {"at": data["created_at"], "action": "add"}
        if isinstance(kind := data.get("entity_type"), dict):
            data["entity_type"] = kind.get("custom")
        if names_a_session(name):
            theirs = {
                "id": name,
                "title": data.get("source_page") or name,
                "other_ids": [data["id"]] if "id" in data else [],
                "started": added | {"action": "start"},
            }
            return self.checked(SessionRecord, data.get(OURS, theirs))
        if name.startswith(HANDOFF_PREFIX) and data.get("entity_type") == "handoff":
            return self._handoff(parse_json(str(data.get("source_page"))))
        data.setdefault("id", id_at(0, of=name.casefold()))
        entity = self.checked(EntityRecord, {"added": added} | data)
        entity.entity_type = entity.entity_type.lower()
        return entity

    def _handoff(self, data: Json) -> HandoffRecord:
        """Check a handoff, and give it steps if it has none. AideMemo keeps only the latest state,
        from which the steps follow."""
        handoff = self.checked(HandoffRecord, {k: v for k, v in data.items() if v is not None})
        if unknown := {step.action for step in handoff.steps} - _STEPS - REMARKS.keys():
            raise InvalidInput(f"unknown step {quoted(min(unknown))}")
        if not handoff.steps:
            to, result = handoff.to_actor, handoff.result_fact_id
            handoff.has_every_step = False
            is_bare = handoff.status == HandoffStatus.COMPLETED and handoff.outcome != "succeeded"
            steps = (
                (handoff.created_at, "dispatch", handoff.from_actor, None),
                (handoff.accepted_at, "accept", to, None),
                (handoff.returned_at, handoff.outcome, to, result),
                (handoff.completed_at, is_bare and "complete", to, None),
            )
            handoff.steps = [
                StepRecord(at, str(action), actor, to_actor=to, fact_id=fact_id)
                for at, action, actor, fact_id in steps
                if at is not None and action
            ]
        if handoff.offered_at is None:
            handoff.offered_at = handoff.created_at
        return handoff

    def _reference_entity(self, line: Json) -> list[Record]:
        name, observations = line["name"], line.get("observations") or []
        if not isinstance(observations, list):
            raise InvalidInput("observations must be a list of texts")
        kind = line.get("entityType") or None
        entity = self.record("entity", {"name": name, "entity_type": kind})
        texts = (text for text in observations if not isinstance(text, str) or text.strip())
        return [entity, *(self.record("fact", {"content": t, "entities": [name]}) for t in texts)]

    def _reference_relation(self, line: Json) -> list[Record]:
        """Make a relation with both its ends. That server lets a relation name entities that it
        does not have."""
        ends = [self.record("entity", {"name": line.get(end)}) for end in ("from", "to")]
        origin, target = (getattr(end, "id", None) for end in ends)
        kind = line.get("relationType")
        relation = {"source_id": origin, "target_id": target, "relation_type": kind}
        return [*ends, self.record("relation", relation)]

    def _id_of(self, source_id: object, *text: object) -> str:
        """Make an id from a record's text. A text with a credential gets a new id each time: one
        made from the text would give the credential away, and one made from the redacted text could
        be another's."""
        if any(self.redactor.unchecked(one) != one for one in text if isinstance(one, str)):
            return new_id()
        return id_at(0, of=(source_id or self._source_id, *text))

    def checked(self, kind: type[R], data: object) -> R:
        try:
            return cast(R, _adapter(kind).validate_python(data, context=self._context))
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            where = ".".join(map(str, first["loc"])) or "the record"
            raise InvalidInput(f"{where}: {first['msg'].lower()}") from None

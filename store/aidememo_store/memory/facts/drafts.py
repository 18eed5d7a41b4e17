"""Checks, redacts and completes drafts. Nothing is written until all of them have passed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, cast

from aidememo_store.base import limits
from aidememo_store.base.caller import GLOBAL, Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.invisible import is_blank
from aidememo_store.base.redaction import Redactor, redaction_notices
from aidememo_store.base.text import quoted
from aidememo_store.base.times import parse_time
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.audience import Readers, Visibility, audience
from aidememo_store.memory.facts.columns import digest_of
from aidememo_store.memory.facts.kinds import KINDS, TYPED_BY_WORDING, parse_kind, parse_scope
from aidememo_store.memory.facts.optional import (
    OPTIONAL,
    Capsule,
    EditableFields,
    OptionalFields,
    optional_values,
)
from aidememo_store.memory.facts.types import FactType, infer_type, parse_type
from aidememo_store.memory.facts.values import Draft, Receipt
from aidememo_store.memory.sessions.reading import names_a_session, session_home
from aidememo_store.memory.sources.renames import name_now


@dataclass(slots=True)
class CheckedDraft(OptionalFields):
    writer: Caller
    session_num: int | None
    content: str
    digest: int
    entities: list[str]
    tags: list[str]
    source: str | None
    confidence: float | None
    observed_at: int | None
    receipt: Receipt
    readers: Readers = ()
    num: int = 0
    """Of the stored fact, once there is one."""


class TextChecker:
    """Checks the texts of one write."""

    def __init__(self, tx: Transaction, caller: Caller) -> None:
        self._tx = tx
        self.zone = tx.zone
        self._caller = caller
        self._redactor = Redactor()
        self._places: dict[tuple[str | None, ...], tuple[Caller, int | None]] = {}
        self._labels: dict[str, str | None] = {}
        self._notices: list[str] = []

    @property
    def notices(self) -> list[str]:
        return redaction_notices(self._redactor.kinds) + self._notices

    def draft(self, draft: Draft) -> CheckedDraft:
        content = self.content(draft.content)
        entities, session_id = self.labels(draft.entities, "entity"), draft.session_id
        for name in filter(names_a_session, entities[:]):
            if session_id and name.upper() != session_id.upper():
                raise InvalidInput("one write can name only one session")
            session_id = name
            entities.remove(name)
        place = draft.source_id, draft.actor_id, session_id
        if place not in self._places:
            self._places[place] = self._place(*place)
        writer, session_num = self._places[place]
        if entities:
            refuse_global_entities(writer.source_id)
        optional = self.optional(draft, OPTIONAL) if any(optional_values(draft)) else {}
        observed_at = draft.observed_at
        if observed_at is not None:
            observed_at = parse_time(observed_at, "observed_at", self._tx.now, self.zone)
        checked = CheckedDraft(
            writer=writer,
            session_num=session_num,
            content=content,
            digest=digest_of(writer.source_id, content, optional.get("title")),
            entities=entities,
            tags=self.labels(draft.tags, "tag"),
            source=self.citation(draft.source),
            confidence=None if draft.confidence is None else confidence(draft.confidence),
            observed_at=observed_at,
            receipt=_typed(content, draft.fact_type, optional.get("kind")),
        )
        for name, value in optional.items():
            setattr(checked, name, value)
        if draft.visibility or draft.shared_with:
            wanted, checked.readers = audience(writer.actor_id, draft.visibility, draft.shared_with)
            checked.receipt.for_everyone = wanted is Visibility.GLOBAL
        return checked

    def optional(
        self, given: EditableFields, names: Iterable[str], title: str | None = None
    ) -> dict[str, Any]:
        """Check those of these fields that are given; an empty one becomes None. `title` is the one
        that the fact has already."""
        checked: dict[str, Any] = {}
        for name in names:
            if (value := getattr(given, name)) is None:
                continue
            if not value:
                checked[name] = None
            elif name == "kind":
                checked[name] = parse_kind(value)
            elif name == "title":
                checked[name] = self.title(value)
            elif name == "capsule":
                checked[name] = self._capsule(value, checked.get("title", title))
            elif OPTIONAL[name].holds is str:
                checked[name] = self._redactor.name(value, name)
            else:
                checked[name] = self._redactor.json(value, name)
        return checked

    def title(self, title: str) -> str | None:
        return self._redactor.name(" ".join(title.split()), "title")

    def redacted(self, text: str) -> str:
        """Redact a text of any size, before it is split where that would hide a credential."""
        return self._redactor.unchecked(text)

    def citation(self, source: str | None) -> str | None:
        return self._redactor.brief(source, "source")

    def _capsule(self, given: Capsule, title: str | None) -> Capsule | None:
        checked: dict[str, Any] = {}
        for name, value in given.items():
            if isinstance(value, list | tuple):
                checked[name] = self.labels(value, name.removesuffix("s"))
            elif isinstance(value, str):
                checked[name] = self._redactor.name(value, name)
        if scope := checked.get("scope"):
            checked["scope"] = parse_scope(scope)
        if (checked := {name: value for name, value in checked.items() if value}) and not title:
            raise InvalidInput(f"{next(iter(checked))} is for a capsule; give a title too")
        return cast(Capsule, checked) or None

    def content(self, content: str) -> str:
        if is_blank(content):
            raise InvalidInput("content is blank")
        return self._redactor.text(content, "content", limits.FACT_BYTES)

    def labels(self, labels: Sequence[str] | None, what: str) -> list[str]:
        """Entity names or tags: trimmed, without blanks, each once whatever its case."""
        if not labels:
            return []
        if len(labels) > limits.LABELS_PER_FACT:
            raise InvalidInput(f"a fact takes at most {limits.LABELS_PER_FACT} {what} names")
        distinct: dict[str, str] = {}
        for label in labels:
            if label not in self._labels:
                self._labels[label] = self._redactor.name(label, what)
            if name := self._labels[label]:
                distinct.setdefault(name.casefold(), name)
        return list(distinct.values())

    def _place(
        self, source_id: str | None, actor_id: str | None, session_id: str | None
    ) -> tuple[Caller, int | None]:
        """Who writes, and to which session. A fact always shares its session's source."""
        writer = self._caller.naming(name_now(self._tx, source_id), actor_id)
        named = session_id and session_id.strip()
        if not (reference := named or writer.session_id):
            return writer, None
        try:
            session_num, home = session_home(self._tx, writer.view, reference)
        except NotFound:
            if named:
                raise
            self._notices.append(f"The active session {quoted(reference)} is not here; not linked.")
            return writer, None
        return writer.in_source(home), session_num


def confidence(given: float) -> float:
    if not 0 <= given <= 1:
        raise InvalidInput(f"confidence must be between 0 and 1, not {given}")
    return given


def refuse_global_entities(source_id: str | None) -> None:
    if source_id == GLOBAL:
        raise InvalidInput("a global fact has no entities, since those belong to a source")


def _typed(content: str, name: str | None, kind: str | None) -> Receipt:
    if not name or name.isspace():
        inferred = infer_type(content) if kind in TYPED_BY_WORDING else None
        fact_type = inferred or KINDS[kind or "standard"]
        return Receipt("", fact_type, "inferred" if inferred else "default", None, False)
    fact_type = parse_type(name)
    suggested = infer_type(content) if fact_type is FactType.NOTE else None
    return Receipt("", fact_type, "explicit", None if suggested is fact_type else suggested, False)

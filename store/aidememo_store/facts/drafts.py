"""Checks, redacts and completes drafts. Nothing is written until all of them have passed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b

from aidememo_store import limits
from aidememo_store.caller import Caller
from aidememo_store.db.transaction import Transaction
from aidememo_store.errors import InvalidInput, NotFound
from aidememo_store.facts.types import FactType, infer_type, parse_type
from aidememo_store.facts.values import DEFAULT_CONFIDENCE, Draft, Receipt
from aidememo_store.redaction import Redactor, redaction_notices
from aidememo_store.sessions.reading import names_a_session, session_home
from aidememo_store.text import quoted
from aidememo_store.times import parse_time

_INVISIBLE = " \t\r\n\u00a0\u200b\u200c\u200d\u2060\ufeff"


@dataclass(slots=True)
class Checked:
    writer: Caller
    session_num: int | None
    content: str
    digest: int
    entities: list[str]
    tags: list[str]
    source: str | None
    confidence: float
    observed_at: int | None
    receipt: Receipt
    num: int = 0
    """Of the stored fact, once there is one."""


def digest_of(source_id: str | None, content: str) -> int:
    hashed = blake2b(f"{source_id or ''}\0{content}".encode(), digest_size=8)
    return int.from_bytes(hashed.digest(), signed=True)


class Checker:
    """Checks the texts of one write."""

    def __init__(self, tx: Transaction, caller: Caller) -> None:
        self._tx = tx
        self._caller = caller
        self._redactor = Redactor()
        self._places: dict[tuple[str | None, ...], tuple[Caller, int | None]] = {}
        self._labels: dict[str, str | None] = {}
        self._notices: list[str] = []

    @property
    def notices(self) -> list[str]:
        return redaction_notices(self._redactor.kinds) + self._notices

    def draft(self, draft: Draft) -> Checked:
        content = self.content(draft.content)
        entities, session_id = self.labels(draft.entities, "entity"), draft.session_id
        for name in filter(names_a_session, entities[:]):
            if session_id and name.upper() != session_id.upper():
                raise InvalidInput("one write can name only one session")
            session_id = name
            entities.remove(name)
        confidence = DEFAULT_CONFIDENCE if draft.confidence is None else draft.confidence
        if not 0 <= confidence <= 1:
            raise InvalidInput(f"confidence must be between 0 and 1, not {confidence}")
        place = draft.source_id, draft.actor_id, session_id
        if place not in self._places:
            self._places[place] = self._place(*place)
        writer, session_num = self._places[place]
        observed = draft.observed_at
        return Checked(
            writer,
            session_num,
            content,
            digest_of(writer.source_id, content),
            entities,
            self.labels(draft.tags, "tag"),
            self._redactor.brief(draft.source, "source"),
            confidence,
            None if observed is None else parse_time(observed, "observed_at", self._tx.now),
            _typed(content, draft.fact_type),
        )

    def content(self, content: str) -> str:
        if not content.strip().strip(_INVISIBLE):
            raise InvalidInput("content is blank")
        return self._redactor.text(content, "content", limits.FACT_BYTES)

    def labels(self, labels: Sequence[str], what: str) -> list[str]:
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
        writer = self._caller.naming(source_id, actor_id)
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
        return replace(writer, source_id=home), session_num


def _typed(content: str, name: str | None) -> Receipt:
    if not name or name.isspace():
        inferred = infer_type(content)
        return Receipt(
            "", inferred or FactType.NOTE, "inferred" if inferred else "default", None, False
        )
    fact_type = parse_type(name)
    suggested = infer_type(content) if fact_type is FactType.NOTE else None
    return Receipt("", fact_type, "explicit", None if suggested is fact_type else suggested, False)

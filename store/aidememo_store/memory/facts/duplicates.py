"""A source holds each text once among the current facts of one user and audience."""

from collections.abc import Sequence
from typing import Protocol

from sqlalchemy import ClauseElement, select

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.ids import new_id
from aidememo_store.base.redaction import is_redacted
from aidememo_store.base.text import lines_in
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.audience import Readers
from aidememo_store.memory.facts.columns import HasText, digest_of
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import Fact
from aidememo_store.memory.sessions.values import TICKET_PREFIX

Twin = tuple[int, str, FactType]
"""The number, id and type of the current fact with some text."""
TwinKey = tuple[str, str, str | None, str | None, Readers]
"""Source, content, title, user and readers."""


class HasReaders(HasText, Protocol):
    user_id: str | None
    readers: Readers


def twin_key(source_id: str | None, fact: HasReaders) -> TwinKey:
    """The key that equal facts share. A redacted text equals no other: its secret may differ."""
    title = new_id() if is_redacted(fact.content, fact.title) else fact.title
    return source_id or "", fact.content, title, fact.user_id, fact.readers


@prepared
def _current_with_digest() -> ClauseElement:
    key = facts.c["source_id", "content", "title", "user_id", "readers"]
    return select(*key, *facts.c["num", "id", "fact_type"]).where(
        among(facts.c.digest, "digests"),
        facts.c.superseded_at.is_(None),
        facts.c.archived_at.is_(None),
        facts.c.deleted_at.is_(None),
    )


def _current(tx: Transaction, digests: Sequence[int]) -> list[tuple[TwinKey, Twin]]:
    return [
        ((source, text, title, user, lines_in(readers)), (num, id_, FactType(kind)))
        for source, text, title, user, readers, num, id_, kind in tx.rows(
            _current_with_digest(), digests=listed(digests)
        )
    ]


def find_twins(tx: Transaction, digests: Sequence[int]) -> dict[TwinKey, Twin]:
    """Find the current facts with these digests. A retired text can be stated anew."""
    return dict(_current(tx, digests))


def twin_of(tx: Transaction, fact: Fact) -> str | None:
    """The id of another current fact with its text. Equal tickets stay separate facts."""
    if fact.content.startswith(TICKET_PREFIX):
        return None
    found = _current(tx, [digest_of(fact.source_id, fact.content, fact.title)])
    key = twin_key(fact.source_id, fact)
    return next(
        (id_ for its_key, (num, id_, _) in found if its_key == key and num != fact.num), None
    )


def refuse_twin(tx: Transaction, fact: Fact) -> None:
    """Refuse a change that would leave two current facts with this one's text."""
    if not fact.retired and (twin_id := twin_of(tx, fact)):
        raise InvalidInput(f"fact {twin_id} already has this text")

"""A source holds each text once among its current facts."""

from collections.abc import Sequence

from sqlalchemy import ClauseElement, select

from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.errors import InvalidInput
from aidememo_store.facts.drafts import digest_of
from aidememo_store.facts.tables import facts
from aidememo_store.facts.types import FactType
from aidememo_store.facts.values import Fact
from aidememo_store.sessions.values import TICKET_PREFIX

Twin = tuple[int, str, FactType]
"""The number, id and type of the current fact with some text."""


@prepared
def _current_with_digest() -> ClauseElement:
    return select(*facts.c["source_id", "content", "num", "id", "fact_type"]).where(
        among(facts.c.digest, "digests"),
        facts.c.superseded_at.is_(None),
        facts.c.archived_at.is_(None),
        facts.c.deleted_at.is_(None),
    )


def find_twins(tx: Transaction, digests: Sequence[int]) -> dict[tuple[str, str], Twin]:
    """Current facts by source and text. A retired text can be stated anew, so it is no twin."""
    rows = tx.rows(_current_with_digest(), digests=listed(digests))
    return {(source, text): (num, id_, FactType(kind)) for source, text, num, id_, kind in rows}


def refuse_twin(tx: Transaction, fact: Fact) -> None:
    """For a fact that is about to be as given. Equal tickets stay separate facts."""
    if fact.retired or fact.content.startswith(TICKET_PREFIX):
        return
    digests = listed([digest_of(fact.source_id, fact.content)])
    for source_id, text, num, id_, _ in tx.rows(_current_with_digest(), digests=digests):
        if (source_id, text) == (fact.source_id or "", fact.content) and num != fact.num:
            raise InvalidInput(f"fact {id_} already has this text")

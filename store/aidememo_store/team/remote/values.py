"""What travels between a team's server and its clients."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from hashlib import blake2b
from typing import Self

from ulid import ULID

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.ids import HANDOFF_PREFIX, id_at
from aidememo_store.base.text import quoted
from aidememo_store.memory.facts.optional import OptionalFields, fields_of
from aidememo_store.memory.facts.values import Draft, Fact
from aidememo_store.work.handoffs.values import AttachedFacts, Handoff

SHARED_FACTS = 80
CONTEXT_BYTES = 65_536
PAGE_LIMIT = 100

_ID = re.compile(r"[A-Za-z0-9_.:@-]{1,128}")


def checked_id(given_id: str, what: str) -> str:
    if not _ID.fullmatch(given_id):
        raise InvalidInput(f"{what} {quoted(given_id)} must be 1-128 letters, digits or - _ . : @")
    return given_id


def digest(*values: object) -> str:
    return blake2b(json.dumps(values, sort_keys=True).encode(), digest_size=16).hexdigest()


def handoff_id_for(source_id: str | None, given_id: str) -> str:
    """The server's id for a send. Its sender can compute it, but not for another source."""
    try:
        moment = ULID.from_str(given_id.removeprefix(HANDOFF_PREFIX)).milliseconds
    except ValueError:
        moment = 0
    return HANDOFF_PREFIX + id_at(moment, of=(source_id, given_id))


@dataclass(slots=True)
class SharedFact(OptionalFields):
    """A fact without what belongs to one store."""

    content: str
    fact_type: str | None = None
    entities: Sequence[str] = ()
    tags: Sequence[str] = ()
    source: str | None = None
    confidence: float | None = None
    observed_at: int | None = None
    fact_id: str | None = None
    """In the store that it comes from."""
    author: str | None = None
    editors: Sequence[str] = ()
    replaces: Sequence[str] = ()
    """The digests of the texts on its session that it has superseded."""

    @classmethod
    def of(cls, fact: Fact, author: str | None = None, replaces: Sequence[str] = ()) -> Self:
        parts = fields_of(fact, _PARTS)
        parts |= {"fact_type": fact.fact_type.value, "entities": list(fact.entities)}
        return cls(**parts, fact_id=fact.id, author=author, editors=fact.editors, replaces=replaces)

    def draft(self, session_id: str) -> Draft:
        return Draft(**fields_of(self, _PARTS), session_id=session_id)


_PARTS = [one.name for one in fields(SharedFact) if one.name in Draft.__dataclass_fields__]
"""What a fact, its draft and its shared form all have, under one name."""


@dataclass(frozen=True, slots=True)
class SharedSession:
    session_id: str
    """As its first sender knows it."""
    title: str
    source: str | None = None
    facts: Sequence[SharedFact] = ()
    withdrawn: Sequence[str] = ()
    """The digests of the ids of its facts that are retired, removed or restricted."""


@dataclass(frozen=True, slots=True)
class CommandReceipt:
    """What a command did."""

    kind: str
    ids: list[str]
    revision: int = 1
    notices: list[str] = field(default_factory=list)
    recovered: bool = False
    """It had been done before, and was not done again."""
    command_id: str = ""
    committed_at_ms: int = 0


@dataclass(frozen=True, slots=True)
class ProjectHandoff:
    """A handoff as its project sees it: its numbers count that project's steps alone."""

    handoff: Handoff
    attached: AttachedFacts
    given_ids: dict[str, str]
    """What the clients that uploaded its session and its result call them."""

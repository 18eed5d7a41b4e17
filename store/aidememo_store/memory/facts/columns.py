"""How the parts of a fact become its columns, its digest and the text that is indexed."""

import json
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from typing import Any, Protocol

from sqlalchemy import func

from aidememo_store.base.text import in_lines
from aidememo_store.db.declarations import declaration_of
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.optional import COLUMNS, STORED_AS_JSON, Capsule
from aidememo_store.memory.facts.tables import confidants, facts

TITLED = func.coalesce(facts.c.title + "\n", facts.c.heading + "\n", "") + facts.c.content
"""The text under its caption."""
PURGED = [name for name, column in COLUMNS.items() if column in declaration_of(facts).prose]
"""The optional fields that a purge erases."""


class HasText(Protocol):
    """A stored fact, an arriving record or a checked draft."""

    content: str
    title: str | None
    source: str | None
    capsule: Capsule | None


def titled(title: str | None, content: str) -> str:
    return f"{title}\n{content}" if title else content


def digest_of(source_id: str | None, content: str, title: str | None = None) -> int:
    hashed = blake2b(f"{source_id or ''}\0{titled(title, content)}".encode(), digest_size=8)
    return int.from_bytes(hashed.digest(), signed=True)


def searched(fact: HasText) -> str:
    """The text by which a fact is found. A capsule adds its title, citation and domains."""
    if not fact.title:
        # A state that an earlier release kept has no heading.
        return titled(getattr(fact, "heading", None), fact.content)
    domains = (fact.capsule or {}).get("domains", ())
    return " ".join([fact.title, fact.content, fact.source or "", *domains])


def facet(name: str, value: str) -> str:
    return f"{name}:{value if name == 'workspace' else value.casefold()}"


def as_columns(parts: Mapping[str, Any]) -> dict[str, Any]:
    """The parts that are not stored as they are, under their columns; the others unchanged."""
    row = dict(parts)
    if "readers" in row:
        row["readers"] = in_lines(row["readers"])
    if "capsule" in row:
        capsule = row["capsule"] or {}
        facets = [facet(name, capsule[name]) for name in ("scope", "workspace") if name in capsule]
        facets += [facet("domain", domain) for domain in capsule.get("domains", ())]
        row["facets"] = in_lines(facets)
    for name in STORED_AS_JSON:
        if name in row:
            value = row.pop(name)
            row[COLUMNS[name]] = json.dumps(value, ensure_ascii=False) if value else None
    return row


def note_confidants(tx: Transaction, readers: Iterable[str]) -> None:
    if names := set(readers):
        known = {name for (name,) in tx.select_among(confidants.c.actor_id, names, "actor_id")}
        tx.insert_many(confidants, actor_id=list(names - known))

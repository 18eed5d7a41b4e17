"""A kind is a label beside the type, for memories that come from tools with other words."""

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import quoted
from aidememo_store.memory.facts.types import FactType

KINDS = {
    "standard": FactType.NOTE,
    **dict.fromkeys(("semantic", "fact"), FactType.CLAIM),
    **dict.fromkeys(("strategy", "pattern", "procedural", "recipe"), FactType.PATTERN),
    **dict.fromkeys(("reflection", "gotcha"), FactType.LESSON),
    **dict.fromkeys(("control", "anti_pattern"), FactType.ERROR),
    "principle": FactType.CONVENTION,
    **dict.fromkeys(("episodic", "doc", "progress", "feature"), FactType.NOTE),
}
"""Each with the type that it gives a fact which names none."""
TYPED_BY_WORDING = None, "standard", "semantic", "fact"
"""With these, a cue in the text comes first."""
SCOPES = "workspace", "project", "domain", "universal"
"""How far a capsule applies inside its source."""


def parse_kind(name: str) -> str:
    if (kind := name.strip().lower().replace("-", "_").replace(" ", "_")) not in KINDS:
        raise InvalidInput(f"unknown kind {quoted(name)}; use one of {', '.join(KINDS)}")
    return kind


def parse_scope(name: str) -> str:
    if (scope := name.strip().lower()) not in SCOPES:
        raise InvalidInput(f"unknown scope {quoted(name)}; use one of {', '.join(SCOPES)}")
    return scope

from typing import NamedTuple

from aidememo_store.memory.facts.values import Fact


class PublishRequest(NamedTuple):
    """Somebody asks for a fact to become global."""

    fact: Fact
    by: str | None
    at: int
    changed: bool
    """It has been edited since, so an approval must name its revision."""

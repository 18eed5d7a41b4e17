from typing import NamedTuple

from aidememo_store.facts.values import Fact


class Request(NamedTuple):
    """Somebody asks for a fact to become global."""

    fact: Fact
    by: str | None
    at: int

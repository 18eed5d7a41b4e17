"""Requests that any screen or dialog can post to the home screen, which then comes to the front."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual.message import Message


@dataclass
class SessionWanted(Message):
    """Show this session on the canvas, or its place in it of a fact that these words found."""

    session_id: str
    fact_id: str | None = None
    words: Sequence[str] = ()


@dataclass
class HandoffWanted(Message):
    """Select this handoff, in whichever box holds it."""

    handoff_id: str


@dataclass
class FactsWanted(Message):
    """Put this on the query line."""

    line: str

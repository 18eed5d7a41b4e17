"""Requests that any screen or dialog can post to the home screen, which then comes to the front."""

from dataclasses import dataclass

from textual.message import Message


@dataclass
class SessionWanted(Message):
    """Show this session on the canvas."""

    session_id: str


@dataclass
class HandoffWanted(Message):
    """Select this handoff, in whichever box holds it."""

    handoff_id: str


@dataclass
class FactsWanted(Message):
    """Put this on the query line."""

    line: str

"""Requests that any pane or dialog can make of the home screen."""

from dataclasses import dataclass

from textual.message import Message


@dataclass
class SessionWanted(Message):
    """Show this session on the canvas."""

    session_id: str

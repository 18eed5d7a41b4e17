"""Fits the texts that a brief encloses into their limit."""

from collections.abc import Sequence
from dataclasses import replace

from aidememo_store.work.handoffs.values import ENCLOSURE_BYTES, Brief

NOTE_HEADING, BEHAVIORS_HEADING = "Enclosed Note", "Behaviors Touched"


def with_progress(brief: Brief, sections: Sequence[str]) -> Brief:
    """Add a session's progress and features to the note, for a store that lacks their records."""
    note = "\n\n".join(filter(None, (brief.note, *sections)))
    return replace(brief, note=cut_to_fit(note) or None)


def cut_to_fit(text: str, advice: str = "") -> str:
    if len(encoded := text.encode()) <= ENCLOSURE_BYTES:
        return text
    ending = f"\n… and more. {advice}".rstrip()
    kept = encoded[: ENCLOSURE_BYTES - len(ending.encode())].decode(errors="ignore")
    return (kept.rpartition("\n")[0] or kept) + ending

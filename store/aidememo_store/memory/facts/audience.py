"""Who may read a fact. It is never inferred from wording."""

from collections.abc import Sequence
from enum import StrEnum

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import LABELS_PER_FACT
from aidememo_store.base.text import clean_name, quoted

Readers = tuple[str, ...]
"""Sorted, the writer among them. Empty for a fact that its whole source reads."""


class Visibility(StrEnum):
    PRIVATE = "private"
    SHARED = "shared"
    SOURCE = "source"
    GLOBAL = "global"

    @classmethod
    def parse(cls, name: str) -> "Visibility":
        try:
            return cls(name.strip().lower().removeprefix("agent-"))
        except ValueError:
            known = ", ".join(cls)
            raise InvalidInput(f"unknown visibility {quoted(name)}; use one of {known}") from None


def audience(
    writer: str | None, name: str | None, shared_with: Sequence[str]
) -> tuple[Visibility, Readers]:
    """Work out a fact's visibility and readers. Naming recipients alone means `shared`."""
    default = Visibility.SHARED if shared_with else Visibility.SOURCE
    visibility = Visibility.parse(name) if name else default
    if len(shared_with) > LABELS_PER_FACT:
        raise InvalidInput(f"a fact is shared with at most {LABELS_PER_FACT} actors")
    others = set(filter(None, (clean_name(one, "shared_with") for one in shared_with)))
    if visibility is Visibility.SHARED and not others - {writer}:
        raise InvalidInput("a shared fact needs another actor in shared_with")
    if visibility is not Visibility.SHARED and others:
        raise InvalidInput(f"shared_with goes with the visibility shared, not {visibility}")
    if visibility in (Visibility.SOURCE, Visibility.GLOBAL):
        return visibility, ()
    if writer is None:
        raise InvalidInput(f"a {visibility} fact needs an actor; give one or set AIDEMEMO_ACTOR_ID")
    return visibility, tuple(sorted({writer, *others}))


def reaches(wider: Readers, narrower: Readers) -> bool:
    """Whether all who read the second also read the first."""
    return not wider or (bool(narrower) and set(narrower) <= set(wider))

"""A note's text on its way in."""

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import FACT_BYTES
from aidememo_store.base.redaction import Redactor
from aidememo_store.base.text import as_typed
from aidememo_store.repo.notes.values import ADVISED_BYTES


def cleaned(text: str, redactor: Redactor) -> str:
    if not (text := redactor.text(as_typed(text), "the note", FACT_BYTES).strip()):
        raise InvalidInput("the note is blank")
    return text


def size_notices(text: str) -> list[str]:
    if (size := len(text.encode())) <= ADVISED_BYTES:
        return []
    advice = f"One under {ADVISED_BYTES:,} is easier to take up: leave out diffs and logs."
    return [f"Saved, but the note is {size:,} bytes. {advice}"]

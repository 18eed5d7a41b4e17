"""An entry's text on its way to the store. A refusal never loses it."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aidememo_store.base.errors import InvalidInput, StoreError
from aidememo_store.base.text import one_line
from aidememo_store.repo.behavior.values import StaleRead
from aidememo_tui.cli.files import read_text
from aidememo_tui.cli.output import indented


@contextmanager
def kept_text(file: Path | None) -> Iterator[str]:
    """Read an entry from the file or standard input, and keep it in a file if it is refused."""
    if file is None and sys.stdin.isatty():
        raise InvalidInput("pipe the entry in, or give --file; 'behavior template ID' prints one")
    if not (text := read_text(file)).strip():
        raise InvalidInput("the entry is empty; 'aidememo behavior template ID' prints a new one")
    try:
        yield text
    except StoreError as error:
        # Said first and apart, because a long error is cut.
        print(one_line(f"Your text is kept in {file or _keep(text)}"), file=sys.stderr)
        if isinstance(error, StaleRead):
            advice = "Take in the changes above, and make this its first line (or give --force):"
            lines = indented(error.changes), advice, one_line(error.header or "")
            print(*filter(None, lines), sep="\n", file=sys.stderr)
        raise


def _keep(text: str) -> str:
    with tempfile.NamedTemporaryFile(prefix="behavior-", suffix=".md", delete=False) as file:
        file.write(text.encode())
    return file.name

"""Writes a file so that readers see the old one or all of the new one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from aidememo_store.base.errors import Unavailable
from aidememo_store.base.store_files import refuse_store_file

PRIVATE = 0o600


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[TextIO]:
    """Open a file for writing, and put it in place only when the block ends.

    A link is followed. An existing file keeps its mode; `mode` is for a new one.
    """
    target = path.expanduser().resolve()
    draft = target.parent / f".aidememo-{os.urandom(8).hex()}.tmp"
    try:
        refuse_store_file(target)
        if path.exists() and not path.is_file():
            # A device or a pipe cannot be replaced, and a folder fails here.
            with path.open("w", encoding="utf-8") as file:
                yield file
            return
        try:
            draft.touch(mode, exist_ok=False)
            with draft.open("w", encoding="utf-8", newline="") as file:
                if target.exists():
                    target.open("a").close()
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Unavailable(f"cannot write {path}: {error.strerror}") from None

"""A map as a folder of Markdown files, which an import reads and an export writes."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.store_files import read_text
from aidememo_store.repo.behavior.names import branch_folder
from aidememo_store.repo.behavior.revisions import Layers
from aidememo_store.repo.behavior.values import ENTRY_BYTES

BASE_FOLDER, BRANCHES_FOLDER, BRANCH_FILE = "base", "branches", ".branch"
ENTRY, FORK, MERGE = ".md", ".base.md", ".merge.md"
FILE_BYTES = 4 * ENTRY_BYTES
"""A conflict holds an entry up to three times."""


def files_of(layers: Layers) -> Iterator[tuple[str, str, int]]:
    """Each file's name, text and time."""
    for one in layers:
        folder = f"{BRANCHES_FOLDER}/{branch_folder(one.layer)}" if one.layer else BASE_FOLDER
        for ending, text in (ENTRY, one.text), (FORK, one.fork), (MERGE, one.merge):
            if text is not None:
                yield f"{folder}/{one.entry_id}{ending}", text, one.at
    for branch in layers.branches:
        last = max(layers.of(branch), key=lambda one: one.id)
        text = f"branch={branch}\nfork={last.start or ''}\n"
        yield f"{BRANCHES_FOLDER}/{branch_folder(branch)}/{BRANCH_FILE}", text, last.at


def names_in(folder: Path) -> list[str]:
    """The names of all files below a folder. A link to a folder is not entered."""
    found = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return sorted(path.relative_to(folder).as_posix() for path in found)


def read(path: Path, limit: int = FILE_BYTES) -> str:
    """Read a plain UTF-8 file, with plain line ends."""
    try:
        if not stat.S_ISREG((status := path.lstat()).st_mode):
            raise InvalidInput("not a plain file")
        if status.st_size > limit:
            raise InvalidInput(f"{status.st_size:,} bytes; the limit is {limit:,}")
        return read_text(path)
    except UnicodeError:
        raise InvalidInput("not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise InvalidInput(f"cannot be read: {error.strerror}") from None

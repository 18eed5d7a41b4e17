"""Another program's files: refused when damaged, backed up, and saved as they were spelled."""

import codecs
import os
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from aidememo_mcp.installers.formats import ConfigFormat, assign
from aidememo_store.base.documents import read_file, too_deep
from aidememo_store.base.errors import Conflict, InvalidInput, Unavailable
from aidememo_store.base.files import PRIVATE, replacing
from aidememo_store.base.limits import KIB
from aidememo_store.base.settings import home

_LARGEST = 128 * KIB * KIB
"""Claude Code keeps its history among its settings."""


class TextFile:
    """A file to edit. `text` has plain newlines and no BOM, and is empty for a missing file."""

    _new_mode = 0o666

    def __init__(self, path: Path) -> None:
        self.path = path
        self._saved = self._read()
        try:
            self.text = (self._saved or b"").decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeError:
            raise InvalidInput(f"{path} is not UTF-8 text; save it as UTF-8") from None
        self._first_text = self.text

    @property
    def existed(self) -> bool:
        return self._saved is not None

    @property
    def changed(self) -> bool:
        return self.text != self._first_text

    def save(self, secret: bool = False) -> Path | None:
        """Write the text if it has changed. Returns the backup, if there was something to
        replace."""
        if secret and self.existed:
            self.path.chmod(self.path.stat().st_mode & PRIVATE)
        if not self.changed:
            return None
        saved = self._saved or b""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        backup = self.back_up() if saved else None
        with replacing(self.path, self._new_mode) as file:
            file.write("\ufeff" if saved.startswith(codecs.BOM_UTF8) else "")
            file.write(self.text.replace("\n", "\r\n") if b"\r\n" in saved else self.text)
            if self._read() != self._saved:
                raise Conflict(f"another program just changed {self.path}; try again")
        return backup

    def back_up(self) -> Path:
        """Copy the file to our own folder. Beside it, a copy with its tokens could be committed."""
        home().mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder := home() / "config-backups").mkdir(mode=0o700, exist_ok=True)
        ending = f"-{self.path.parent.name.lstrip('.')}-{self.path.name.lstrip('.')}"
        descriptor, name = tempfile.mkstemp(ending, time.strftime("%Y%m%d-%H%M%S-"), folder)
        with os.fdopen(descriptor, "wb") as copy:
            copy.write(self._saved or b"")
        return Path(name)

    def _read(self) -> bytes | None:
        try:
            return read_file(self.path, _LARGEST)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise Unavailable(f"cannot read {self.path}: {error.strerror}") from None


class ConfigDocument(TextFile):
    # Agents go on to keep their accounts' secrets in these files.
    _new_mode = PRIVATE

    def __init__(self, path: Path, format: ConfigFormat) -> None:
        super().__init__(path)
        self._format = format

    @cached_property
    def values(self) -> Any:
        try:
            return self._format.load(self._source)
        except RecursionError:
            raise too_deep(self.path) from None
        except InvalidInput as error:
            raise InvalidInput(f"cannot read {self.path}: {error}") from None
        except ValueError as error:
            name = self._format.name
            raise InvalidInput(f"{self.path} is not valid {name} ({error}); repair it") from None

    @property
    def is_empty(self) -> bool:
        """Whether it sets nothing."""
        return set(_without_empty_tables(self.values) or ()) <= {"$schema"}

    def get(self, keys: Sequence[str]) -> Any:
        value = self.values
        for depth, key in enumerate(keys):
            if not isinstance(value, dict):
                where = ".".join(keys[:depth]) or "the top level"
                raise InvalidInput(f"{where} of {self.path} must hold named settings; repair it")
            if (value := value.get(key)) is None:
                break
        return value

    def put(self, keys: Sequence[str], value: Any) -> None:
        """Set a value, or remove it for None. The result is read back: nothing else may have
        changed."""
        if self.get(keys) == value:
            return
        assign(self.values, keys, value)
        with suppress(ValueError, RecursionError):
            text = self._format.put(self._source, keys, value)
            if _without_empty_tables(self._format.load(text)) == _without_empty_tables(self.values):
                self.text = text
                return
        raise Unavailable(f"cannot edit {self.path} safely; --print shows what to add by hand")

    @property
    def _source(self) -> str:
        return self.text if self.text.strip() else self._format.empty


def _without_empty_tables(value: Any) -> Any:
    """Drop empty tables, since a TOML table that is only implied goes with its last member."""
    if not isinstance(value, dict):
        return value
    return {
        key: kept for key, inner in value.items() if (kept := _without_empty_tables(inner)) != {}
    }

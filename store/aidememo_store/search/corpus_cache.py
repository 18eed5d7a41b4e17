"""All that is kept in memory for one view, and the file that spares the next process loading it.

The file holds numbers only: ranking signals and the signs of vectors. It is a cache. One that is
damaged, or does not continue in this store's log, is passed over and written again.
"""

import os
import threading
import zipfile
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from aidememo_store import __version__
from aidememo_store.base.caller import View
from aidememo_store.db.transaction import Transaction
from aidememo_store.search.corpus import Corpus
from aidememo_store.search.meaning.space import VectorSpace

if TYPE_CHECKING:
    from aidememo_store.search.turns.corpus import TurnCorpus

# So many facts or vectors take about as long to read as the file does to write.
_WORTH_SAVING, _SHARE_WORTH_SAVING = 5000, 0.02
_FILES_KEPT = 32
# Raised when the arrays in the file change, so that an older file is passed over.
_LAYOUT = 2


class CorpusCache:
    def __init__(self, view: View, model_name: str, folder: Path | None) -> None:
        self.lock = threading.Lock()
        self.corpus = Corpus(view)
        self.space = VectorSpace(self.corpus, model_name)
        self._turns: TurnCorpus | None = None
        key = repr((__version__, _LAYOUT, view, model_name))
        name = blake2b(key.encode(), digest_size=8).hexdigest()
        self._file = folder and folder / f"{name}.npz"
        self._saved_at = 0
        """How many rows had been read from the store when the file was last written."""

    def turns(self, tx: Transaction) -> "TurnCorpus":
        """The view's turns, caught up. They load on first use, since many stores have none."""
        from aidememo_store.search.turns.corpus import TurnCorpus

        self._turns = self._turns or TurnCorpus(self.corpus.view)
        self._turns.catch_up(tx)
        return self._turns

    def catch_up(self, tx: Transaction) -> None:
        if self.corpus.place is None and self._file:
            with suppress(OSError, EOFError, LookupError, ValueError, zipfile.BadZipFile):
                self._restore(tx, self._file)
        self.corpus.catch_up(tx)

    def save_if_worthwhile(self, tx: Transaction) -> None:
        read = self.corpus.rows_read + self.space.rows_read
        enough = max(_WORTH_SAVING, self.corpus.size * _SHARE_WORTH_SAVING)
        if self._file and read - self._saved_at >= enough:
            self._saved_at = read
            with suppress(OSError):
                self._save(tx, self._file)

    def _restore(self, tx: Transaction, file: Path) -> None:
        with file.open("rb") as opened:
            saved = dict(np.load(opened))
        self.corpus.restore(tx, saved)
        self.space.restore(tx, saved)

    def _save(self, tx: Transaction, file: Path) -> None:
        file.parent.mkdir(mode=0o700, exist_ok=True)
        with TemporaryDirectory(dir=file.parent) as drafts:
            draft = Path(drafts, file.name)
            np.savez(draft, allow_pickle=False, **self.corpus.saved(), **self.space.saved(tx))
            draft.replace(file)
        for old in sorted(file.parent.glob("*.npz"), key=os.path.getmtime)[:-_FILES_KEPT]:
            old.unlink()

"""`store.search.meaning`: loads the model, and embeds the facts that lack a vector."""

import atexit
import logging
import os
import threading
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import takewhile

from aidememo_store.base.bulk import slices
from aidememo_store.base.errors import Damaged, InvalidInput, StoreError, Unavailable
from aidememo_store.base.text import plural
from aidememo_store.db.changes import FactFollower
from aidememo_store.db.database import Database
from aidememo_store.search.meaning import vectors
from aidememo_store.search.meaning.model import Model, missing_runtime
from aidememo_store.search.meaning.pieces import cut
from aidememo_store.search.sharing import model_in

Progress = Callable[[int, int], object]
"""Called with how many facts are done, and how many there are to do."""

_FACTS_PER_WRITE, _LONG_FACTS_PER_WRITE = 128, 32
_WORTH_WAITING_FOR = 2000
_POLL_SECONDS = 0.5
_RETRY_SECONDS = 300
_KEYWORDS_ONLY = "Searched by keyword only: "

log = logging.getLogger(__name__)


class Meaning:
    def __init__(self, db: Database, model_name: str) -> None:
        """With no model name, meaning search is off."""
        self.model_name = model_name
        self._db = db
        self._model: Model | None = None
        self._problem = ""
        self._worker: threading.Thread | None = None
        self._stopping = threading.Event()
        self._starting = threading.Lock()
        self._loading = threading.Lock()
        self._working = threading.Lock()

    @property
    def readiness(self) -> str:
        if not self.model_name:
            return "disabled"
        return "ready" if self._model else "failed" if self._problem else "warming"

    def for_search(self, wait: bool) -> tuple[Model | None, str]:
        """The model, or why there is none. A search may wait for the disk, never the network."""
        if self._model or not self.model_name:
            return self._model, ""
        if why_not := missing_runtime():
            return None, f"{_KEYWORDS_ONLY}{why_not}."
        with self._db.read() as tx:
            has_vectors = vectors.newest(tx)
        if wait and (has_vectors or self._worker) and not self._problem:
            try:
                return self._load(download=False), ""
            except Unavailable as error:
                # The worker may be downloading it.
                self._problem = "" if self._worker else str(error)
        if self._problem:
            return None, f"{_KEYWORDS_ONLY}{self._problem}."
        if self._worker:
            return None, f"{_KEYWORDS_ONLY}search by meaning is still getting ready."
        return None, f"{_KEYWORDS_ONLY}run `aidememo vector-rebuild` to search by meaning too."

    def rebuild(self, progress: Progress = lambda done, total: None) -> int:
        """Fetch the model if need be, embed every fact that lacks a vector, and count them."""
        if not self.model_name:
            raise InvalidInput("search by meaning is off; set search.model in config.toml")
        try:
            model = self._load(download=True)
        except Damaged:
            # The hub's cache would keep a spoilt copy for good.
            Model.locate(self.model_name, download=True, afresh=True)
            model = self._load(download=False)
        with self._db.exclusively("embedder", wait=True):
            return self._embed(model, None, progress, threads=os.cpu_count() or 1)

    def at_hand(self) -> Model | None:
        """The model, if it can be had without the network."""
        with suppress(Unavailable):
            return self._load(download=False) if self.model_name else None
        return None

    def top_up(self, nums: Collection[int], progress: Progress = lambda *_: None) -> list[str]:
        """Embed those of these facts that lack a vector, if they are few enough to wait for.
        Returns a notice if some are left."""
        if not self.model_name:
            return ["Compared by words only: search by meaning is off."]
        if why_not := missing_runtime():
            return [f"Compared by words only: {why_not}."]
        with self._db.read() as tx:
            lacking = set(vectors.lacking(tx, self.model_name, set(nums)))
        if not lacking:
            return []
        if len(lacking) <= _WORTH_WAITING_FOR and (model := self.at_hand()):
            self._embed(model, lacking, progress, with_pieces=False)
            return []
        counted = f"{len(lacking):,} of {plural(len(nums), 'fact')}"
        return [f"Compared {counted} by words only: run `aidememo vector-rebuild` to embed them."]

    def keep_up(self) -> None:
        """Embed in the background from now on. For processes that live a while."""
        with self._starting:
            if self._worker or not self.model_name:
                return
            self._worker = threading.Thread(target=self._work, name="embedder", daemon=True)
        atexit.register(self.stop)
        self._worker.start()

    def stop(self) -> None:
        """Stop embedding and wait for the model, since ONNX Runtime aborts if we exit under it."""
        self._stopping.set()
        atexit.unregister(self.stop)
        with self._working, self._loading:
            pass

    def _load(self, download: bool) -> Model:
        if not self._model and (why_not := missing_runtime()):
            raise Unavailable(why_not)
        folder = None if self._model else Model.locate(self.model_name, download)
        with self._loading:
            if self._model is None:
                if folder is None or self._stopping.is_set():
                    raise Unavailable("the store is closed")
                self._model = model_in(folder)
            self._problem = ""
            return self._model

    def _work(self) -> None:
        follower, pause = FactFollower(), _POLL_SECONDS
        while not self._stopping.wait(pause):
            try:
                follower, pause = self._catch_up(follower), _POLL_SECONDS
            except StoreError as error:
                log.info("cannot embed: %s", error)
                self._problem = "" if self._model else str(error)
                follower, pause = FactFollower(), _RETRY_SECONDS if self._problem else 10.0

    def _catch_up(self, follower: FactFollower) -> FactFollower:
        """Embed what has changed. Returns the next follower, which has moved only if it did."""
        model, moved = self._load(download=True), follower.copy()
        with self._working:
            if self._stopping.is_set():
                return follower
            with self._db.read() as tx:
                changed = moved.advance(tx)
            if changed == set():
                return moved
            with self._db.exclusively("embedder", wait=False) as ours:
                if ours:
                    self._embed(model, changed, lambda *_: None)
                return moved if ours else follower

    def _embed(
        self,
        model: Model,
        among: set[int] | None,
        progress: Progress,
        threads: int = 1,
        with_pieces: bool = True,
    ) -> int:
        """Embed whole texts, and then the pieces of long ones. Returns how many facts it did."""
        with self._db.read() as tx:
            whole = vectors.lacking(tx, self.model_name, among)
            long = vectors.lacking(tx, self.model_name, among, pieces=True) if with_pieces else []
        steps = (
            (self._embed_whole, whole, _FACTS_PER_WRITE),
            (self._embed_pieces, long, _LONG_FACTS_PER_WRITE),
        )
        done, total, embedded = 0, len(whole) + len(long), set[int]()
        with ThreadPoolExecutor(threads) as pool:
            spread = pool.map if threads > 1 else map
            for embed, nums, per_write in steps:
                # The newest facts are the likeliest to be asked for.
                for some in slices(nums[::-1], per_write * threads):
                    if self._stopping.is_set():
                        break
                    progress(done, total)
                    list(spread(partial(embed, model), slices(some, per_write)))
                    done += len(some)
                    embedded.update(some)
        progress(done, total)
        return len(embedded)

    def _embed_whole(self, model: Model, nums: Sequence[int]) -> None:
        with self._db.read() as tx:
            texts = vectors.texts(tx, nums)
        values = model.embed([content for _, _, content in texts])
        with self._db.write() as tx:
            vectors.save(tx, self.model_name, texts, values)

    def _embed_pieces(self, model: Model, nums: Sequence[int]) -> None:
        with self._db.read() as tx:
            texts = vectors.texts(tx, nums)
        running = takewhile(lambda _: not self._stopping.is_set(), texts)
        values = [model.embed(cut(content)) for _, _, content in running]
        with self._db.write() as tx:
            vectors.save_pieces(tx, self.model_name, texts[: len(values)], values)

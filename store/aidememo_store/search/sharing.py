"""What search keeps in memory. In the daemon, it outlasts the `Store` that loaded it."""

import threading
from collections import OrderedDict
from functools import lru_cache
from pathlib import Path

from aidememo_store.base.caller import View
from aidememo_store.base.location import Location
from aidememo_store.search.cache_folder import cache_folder
from aidememo_store.search.corpus_cache import CorpusCache
from aidememo_store.search.meaning.model import Model

STORES_KEPT = 4
_VIEWS_KEPT = 32


class ViewCaches:
    """One store's caches. Each follows the change log, and starts afresh if that is another."""

    def __init__(self, location: Location, model_name: str) -> None:
        self._folder, self._model_name = cache_folder(location), model_name
        self._caches: OrderedDict[View, CorpusCache] = OrderedDict()
        self._lock = threading.Lock()
        self.shared_views: dict[View, tuple[View, object]] = {}
        """For each view, the one that serves it, and the place in the log where that held."""

    def of(self, view: View) -> CorpusCache:
        with self._lock:
            if (cache := self._caches.pop(view, None)) is None:
                cache = CorpusCache(view, self._model_name, self._folder)
            self._caches[view] = cache
            if len(self._caches) > _VIEWS_KEPT:
                self._caches.popitem(last=False)
                self.shared_views.clear()
            return cache


_kept_caches, _kept_model = lru_cache(STORES_KEPT)(ViewCaches), lru_cache(2)(Model)
_finding_caches, _loading_model = threading.Lock(), threading.Lock()
is_sharing = threading.Event()


def caches_for(location: Location, model_name: str) -> ViewCaches:
    with _finding_caches:
        return (_kept_caches if is_sharing.is_set() else ViewCaches)(location, model_name)


def model_in(folder: Path) -> Model:
    if not is_sharing.is_set():
        return Model(folder)
    with _loading_model:
        return _kept_model(folder)

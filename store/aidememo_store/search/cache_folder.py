"""Where a store's search cache is."""

import shutil
from pathlib import Path

from aidememo_store.base.location import Location


def cache_folder(location: Location) -> Path | None:
    """The folder beside a store's file. A server's clients live long enough to do without."""
    return Path(f"{location}-cache") if isinstance(location, Path) else None


def drop_cache(location: Location) -> None:
    if folder := cache_folder(location):
        shutil.rmtree(folder, ignore_errors=True)

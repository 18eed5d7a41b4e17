"""Which entries and areas some paths touch. No file is read."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from aidememo_store.base import limits
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import quoted
from aidememo_store.repo.behavior.locating import MapLocator
from aidememo_store.repo.behavior.names import composed, parents_of
from aidememo_store.repo.behavior.values import TOP, MapEntry, Touched

_PATH_BYTES = 4 * limits.KIB


def touched_by(entries: Sequence[MapEntry], paths: Iterable[str]) -> Touched:
    at: dict[str, set[str]] = defaultdict(set)
    below: dict[str, set[str]] = defaultdict(set)
    for entry in entries:
        for anchor in entry.anchors:
            at[anchor.path].add(entry.id)
            for folder in (TOP, *parents_of(anchor.path)):
                below[folder].add(entry.id)
    hits: dict[str, list[str]] = defaultdict(list)
    unclaimed: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        # A submodule, or a directory that is gone, comes without its slash.
        key = composed(path)
        as_folder, folders = key.rstrip("/") + "/", parents_of(key)
        owners = {one for step in (*folders, key, as_folder) for one in at.get(step, ())}
        inner = below.get(as_folder, set())
        for entry_id in owners | inner:
            hits[entry_id].append(path)
        if not owners and (key == as_folder or not inner):
            unclaimed[key if key == as_folder else folders[-1] if folders else TOP].append(path)
    owning = {entry.area for entry in entries if entry.id in hits}
    areas = {area: [one for one in entries if one.area == area] for area in sorted(owning)}
    return Touched(
        dict(sorted(hits.items())), areas, dict(sorted(unclaimed.items())), mapped=bool(entries)
    )


def from_top(locator: MapLocator, paths: Sequence[str]) -> list[str]:
    """Make the caller's paths relative to the top of the repository. They need not exist."""
    limits.check_batch(len(paths))
    return sorted({_from_top(locator, path) for path in paths if path.strip()})


def _from_top(locator: MapLocator, given: str) -> str:
    limits.check_text(given.encode(errors="replace").decode(), "a path", _PATH_BYTES)
    top, here = locator.checkout and locator.checkout.top, locator.directory
    path, is_directory = posixpath.normpath(given), given.endswith("/")
    if top and here:
        here = here.resolve()
        full = Path(os.path.normpath((here if here.is_relative_to(top) else top) / given))
        # The way to the repository may be through a link, as /tmp is on macOS.
        real = Path(os.path.realpath(full))
        path = _relative(real if real.is_relative_to(top) else full, top)
        is_directory = is_directory or os.path.isdir(full)  # noqa: PTH112 - it never raises
    elif top and posixpath.isabs(path):
        path = _relative(path, top)
    if path.partition("/")[0] in ("", ".."):
        raise InvalidInput(f"{quoted(given)} is outside the repository {locator.repo}")
    return path + "/" * (is_directory or path == ".")


def _relative(path: Path | str, top: Path) -> str:
    return Path(os.path.relpath(path, top)).as_posix()

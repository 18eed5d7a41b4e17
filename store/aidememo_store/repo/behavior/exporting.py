"""Writes a map to a folder. A list of what it wrote tells its own files from anyone else's."""

import os
from contextlib import suppress
from pathlib import Path

from aidememo_store.base import limits
from aidememo_store.base.copies import note_written
from aidememo_store.base.errors import Conflict, InvalidInput, NotFound, Unavailable
from aidememo_store.base.files import replacing
from aidememo_store.base.text import plural
from aidememo_store.repo.behavior import layout
from aidememo_store.repo.behavior.locating import MapLocator
from aidememo_store.repo.behavior.values import ExportedMap, hash_of

_WRITTEN = ".exported"


def export(locator: MapLocator, destination: Path, force: bool) -> ExportedMap:
    if locator.caller.bound:
        raise InvalidInput("a bound token cannot name the server's folders")
    layers, folder = locator.layers(), destination.expanduser().resolve() / locator.repo
    if not layers.latest:
        raise NotFound(f"{locator.repo} has no behavior map")
    wanted = {name: (text, at) for name, text, at in layout.files_of(layers)}
    hashes = {name: hash_of(text) for name, (text, _) in wanted.items()}
    for path in (folder / name for name in (*wanted, _WRITTEN)):
        if os.path.realpath(path) != str(path) or (path.exists() and not path.is_file()):
            raise Conflict(f"{path} is behind a symbolic link, or is not a plain file")
    inner = layout.BASE_FOLDER, layout.BRANCHES_FOLDER
    tops = (top for top in inner if not (folder / top).is_symlink())
    names = [f"{top}/{name}" for top in tops for name in layout.names_in(folder / top)]
    present = {name: _hash(folder / name) for name in names}
    own = {name for name, digest in _written(folder) if present.get(name) == digest}
    differing = [name for name in wanted if present.get(name, "") != hashes[name]]
    if (others := [n for n in differing if n in present and n not in own]) and not force:
        raise Conflict(
            f"{plural(len(others), 'file')} in {folder} would be overwritten that no export left "
            f"so, such as {others[0]}; import them first, or force the export"
        )
    obsolete = own - wanted.keys()
    try:
        for name in differing:
            _write(folder / name, *wanted[name])
        for name in obsolete:
            (folder / name).unlink()
            with suppress(OSError):
                for parent in Path(name).parents[:-1]:
                    (folder / parent).rmdir()
        _write(folder / _WRITTEN, "".join(f"{hashes[name]} {name}\n" for name in sorted(hashes)))
    except OSError as error:
        raise Unavailable(f"cannot write {error.filename or folder}: {error.strerror}") from None
    note_written(folder)
    left = sorted(present.keys() - wanted.keys() - own)
    notices = [f"Left {plural(len(left), 'other file')} alone, such as {one}." for one in left[:1]]
    return ExportedMap(folder, len(list(layers)), len(differing), len(obsolete), notices)


def _hash(path: Path) -> str | None:
    with suppress(InvalidInput):
        return hash_of(layout.read(path))
    return None


def _written(folder: Path) -> list[tuple[str, str]]:
    with suppress(InvalidInput):
        lines = layout.read(folder / _WRITTEN, limits.REQUEST_BYTES).splitlines()
        return [(name, digest) for digest, _, name in (line.partition(" ") for line in lines)]
    return []


def _write(path: Path, text: str, at: int | None = None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(text)
    if at is not None:
        # An import takes an entry's time from its file.
        with suppress(OverflowError):
            os.utime(path, ns=(at * 1_000_000,) * 2)

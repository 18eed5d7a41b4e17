"""Runs `import --from`. This module imports no database code."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, BinaryIO

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound, Unavailable
from aidememo_store.base.imported import ImportReport
from aidememo_store.base.progress import Progress, unwatched
from aidememo_store.base.text import quoted
from aidememo_store.memory.turns.values import CLIENT_TITLES
from aidememo_store.transfer.formats import FORMATS

if TYPE_CHECKING:
    from aidememo_store.store import Store


@dataclass(frozen=True, kw_only=True)
class ImportRequest:
    stream: BinaryIO | None = None
    """Read in place of a path."""
    as_global: bool = False
    owner: str | None = None
    """Gets the private records that name no writer."""
    repo: str | None = None
    """The key of the repository that gets the notes or the map."""
    directory: Path | None = None
    """Where the importer is working."""
    dry_run: bool = False
    progress: Progress = unwatched


_OPTIONS = {
    "stream": "standard input",
    "as_global": "--as-global",
    "owner": "--owner",
    "repo": "--repo",
}


TOOLS = (*CLIENT_TITLES, *FORMATS)


def tool_named(name: str) -> str:
    return name.strip().lower().replace("_", "-").removesuffix("-code").removesuffix("-cli")


def import_from(
    store: "Store", caller: Caller, name: str, path: Path | None, request: ImportRequest
) -> ImportReport:
    """Import another tool's data; without a path, from where that tool keeps it."""
    if (name := tool_named(name)) not in TOOLS:
        raise InvalidInput(f"unknown format {quoted(name)}; use one of {', '.join(TOOLS)}")
    chosen = FORMATS.get(name)
    for option, spelled in _OPTIONS.items():
        if getattr(request, option) and not (chosen and option in chosen.takes):
            raise InvalidInput(f"--from {name} does not take {spelled}")
    if caller.bound or caller.read_only:
        raise InvalidInput("this caller cannot import")
    if chosen is None:
        with store.facts.atomically(dry_run=True) if request.dry_run else nullcontext():
            return store.activity.history.import_from(
                caller,
                name,
                request.directory or Path.cwd(),
                path and path.expanduser(),
                request.progress,
            )
    place = Path("standard input") if request.stream else path or chosen.default_path()
    place, importer = place.expanduser(), resolve_name(f"{__package__}.{chosen.importer}")
    try:
        if not (request.stream or place.exists()):
            raise NotFound(f"{place} does not exist; give the path of {chosen.tool}'s data")
        if not request.stream and store.transfer.files.is_own_file(place):
            raise InvalidInput(f"{place} is the store itself")
        report: ImportReport = importer(store, replace(caller, session_id=None), place, request)
    except OSError as error:
        raise Unavailable(f"cannot read {error.filename or place}: {error.strerror}") from None
    if not (path or request.stream):
        report.notices.insert(0, f"Read {place}.")
    return report

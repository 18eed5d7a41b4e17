"""Remembers what `setup` has added, so that `--undo` removes that and nothing else."""

import json
from typing import Literal, NamedTuple

from aidememo_store.base.documents import load_json, read_file
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.files import PRIVATE, replacing
from aidememo_store.base.settings import home

_FILE = "setup.json"

Kind = Literal["use", "server", "skill", "hook", "history", "documents"]


class Receipt(NamedTuple):
    store: str
    kind: Kind
    target: str
    """The agent or, for documents, the top of the repository."""
    folder: str = ""
    """The agent's."""
    project: str = ""
    """For a server's entry that serves one project."""
    paths: tuple[str, ...] = ()
    """The documents, or the files and folders that the step created."""
    source_id: str | None = None
    """That of the documents."""


def receipts() -> list[Receipt]:
    if not (file := home() / _FILE).exists():
        return []
    try:
        found = (Receipt(**fields) for fields in load_json(read_file(file), file))
        return [one._replace(paths=tuple(one.paths)) for one in found]
    except (ValueError, TypeError):
        raise InvalidInput(f"{file} is damaged; remove it") from None


def keep(receipt: Receipt) -> None:
    if receipt not in (kept := receipts()):
        _save([*kept, receipt])


def drop(receipt: Receipt) -> None:
    _save([one for one in receipts() if one != receipt])


def _save(kept: list[Receipt]) -> None:
    if not kept:
        (home() / _FILE).unlink(missing_ok=True)
        return
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(home() / _FILE, PRIVATE) as file:
        json.dump([one._asdict() for one in kept], file, indent=1)

"""The bearer token of the bridge that the workbench starts."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from aidememo_store.errors import InvalidInput, Unavailable


def read_token(path: Path) -> str:
    try:
        token = path.read_text(encoding="utf-8-sig").strip()
    except (OSError, UnicodeError) as error:
        raise Unavailable(f"cannot read the token file {path}: {error}") from None
    if not token:
        raise InvalidInput(f"the token file {path} is blank")
    return token


def bridge_token(folder: Path) -> str:
    """Generated once, so that client configurations keep working, and readable by its owner."""
    path = folder / "bridge-token"
    if not path.exists():
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
                print(secrets.token_hex(32), file=draft, flush=True)
                # A link appears whole or not at all, so racing workbenches agree on one token.
                with suppress(FileExistsError):
                    os.link(draft.name, path)
        except OSError as error:
            raise Unavailable(f"cannot create {path}: {error.strerror}") from None
    return read_token(path)

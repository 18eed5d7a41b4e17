"""Bearer tokens, and the files that hold them. No message here shows a token."""

import os
import re
import secrets
import shlex
import tempfile
from contextlib import suppress
from pathlib import Path

from aidememo_store.base.documents import read_stream
from aidememo_store.base.errors import InvalidInput, Unavailable
from aidememo_store.base.store_files import open_binary

BRIDGE_TOKEN = "bridge-token"
WHERE_THE_TOKEN_IS = (
    f"it is in ~/.aidememo/{BRIDGE_TOKEN} of whoever started the server, unless they named another"
)
_OPEN_TO_OTHERS = 0 if os.name == "nt" else 0o066


def clean_token(token: str, what: str = "the auth token") -> str:
    if not (token := token.strip()):
        raise InvalidInput(f"{what} is blank")
    if not re.fullmatch(r"[ -~]+", token):
        raise InvalidInput(f"{what} must be one line of ASCII, because it travels in a header")
    return token


def read_secret(path: Path, what: str) -> str:
    """The text of a file that only its owner can read or change."""
    try:
        with open_binary(path.expanduser()) as file:
            mode, data = os.fstat(file.fileno()).st_mode, read_stream(file, f"the {what} {path}")
        # PowerShell's `>` writes UTF-16.
        text = data.decode("utf-16" if data.startswith(b"\xff\xfe") else "utf-8-sig")
    except OSError as error:
        raise Unavailable(f"cannot read the {what} {path}: {error.strerror}") from None
    except UnicodeError:
        raise InvalidInput(f"the {what} {path} is not text") from None
    if mode & _OPEN_TO_OTHERS:
        fix = f"chmod 600 {shlex.quote(str(path))}"
        raise InvalidInput(f"others can read or change the {what} {path}; run: {fix}")
    return text


def read_token(path: Path) -> str:
    return clean_token(read_secret(path, "token file"), f"the token file {path}")


def bridge_token(folder: Path) -> str:
    """Return the workbench's token. It is generated once, so client configurations keep working."""
    return generated_secret(folder / BRIDGE_TOKEN)


def generated_secret(path: Path) -> str:
    folder = path.parent
    if not path.exists():
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=folder) as draft:
                print(secrets.token_hex(32), file=draft, flush=True)
                # A link appears whole or not at all, so racing workbenches agree on one token.
                with suppress(FileExistsError):
                    os.link(draft.name, path)
        except OSError as error:
            raise Unavailable(f"cannot create {path}: {error.strerror}") from None
    return read_token(path)

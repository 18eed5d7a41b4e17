"""Who may call an HTTP bridge: anyone, the holder of one token, or the holders of bound tokens."""

import hmac
import logging
import os
from collections.abc import Callable, Sequence
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Literal, NamedTuple, Self

from aidememo_mcp.tokens import (
    BRIDGE_TOKEN,
    bridge_token,
    clean_token,
    read_secret,
    read_token,
)
from aidememo_store.base.caller import Caller
from aidememo_store.base.documents import load_json
from aidememo_store.base.errors import InvalidInput, StoreError
from aidememo_store.base.settings import environment, home

Mode = Literal["none", "bearer", "bearer-bound"]
_FIELDS = "token", "source_id", "actor_id"

log = logging.getLogger(__name__)


class Grant(NamedTuple):
    digest: bytes
    """Digests have one length, so comparing them does not give away a token's."""
    caller: Caller | None = None
    """None for the administrator."""


class Access:
    def __init__(self, mode: Mode, grants: Callable[[], Sequence[Grant]]) -> None:
        """`grants` is asked now, so that a bad file stops the start, and for every request."""
        self.mode = mode
        self._grants = grants
        self._problem: str | None = None
        grants()

    @classmethod
    def by_token(cls, token: str | None) -> Self:
        if token is None:
            return cls("none", list)
        grants = [Grant(_digest(clean_token(token)))]
        return cls("bearer", lambda: grants)

    @classmethod
    def by_token_file(cls, path: Path) -> Self:
        return cls("bearer", _rereading(path, lambda file: [Grant(_digest(read_token(file)))]))

    @classmethod
    def by_bridge_token(cls) -> Self:
        """Admit the workbench's token, so that one client configuration reaches either server."""
        bridge_token(home())
        return cls.by_token_file(home() / BRIDGE_TOKEN)

    @classmethod
    def chosen(
        cls, bindings_file: Path | None, token: str | None, token_file: Path | None
    ) -> Self | None:
        """Admit the tokens that the flags of `mcp-serve` name, else its variables, if any do."""
        has_token = token is not None or token_file is not None
        if bindings_file and has_token:
            raise InvalidInput("give --auth-bindings-file or a single token, not both")
        if not (bindings_file or has_token):
            named = environment("MCP_AUTH_BINDINGS_FILE")
            # A blank one is refused: `TOKEN=$(a command that failed)` must not open the server.
            token = os.environ.get("AIDEMEMO_MCP_AUTH_TOKEN")
            bindings_file = Path(named) if named else None
        if bindings_file:
            return cls("bearer-bound", _rereading(bindings_file, _read_bindings))
        if token is None and token_file:
            return cls.by_token_file(token_file)
        return None if token is None else cls.by_token(token)

    def admit(self, authorization: str, defaults: Caller) -> Caller | None:
        """Whom an `Authorization` header stands for, if anyone."""
        if self.mode == "none":
            return defaults
        scheme, _, token = authorization.partition(" ")
        given = _digest(token.strip())
        matches = [grant for grant in self._current() if hmac.compare_digest(grant.digest, given)]
        return (matches[0].caller or defaults) if matches and scheme.lower() == "bearer" else None

    def _current(self) -> Sequence[Grant]:
        """Read the grants. A broken file has none: the edit that broke it may have been a
        revocation."""
        try:
            grants, problem = self._grants(), None
        except StoreError as error:
            grants, problem = (), str(error)
        if problem != self._problem:
            self._problem = problem
            log.warning(f"refusing every request: {problem}" if problem else "tokens work again")
        return grants


def _digest(token: str) -> bytes:
    return sha256(token.encode()).digest()


def _rereading(path: Path, read: Callable[[Path], list[Grant]]) -> Callable[[], list[Grant]]:
    """Return a reader of the file's latest grants. A pipe, as in `<(pass show)`, is read once."""
    first = read(path)
    return (lambda: first) if path.is_fifo() else (lambda: read(path))


def _read_bindings(path: Path) -> list[Grant]:
    return _parse_bindings(read_secret(path, "bindings file"), f"the bindings file {path}")


@lru_cache(maxsize=1)
def _parse_bindings(text: str, file: str) -> list[Grant]:
    try:
        document = load_json(text, file)
    except ValueError as error:
        raise InvalidInput(f"{file} is not JSON: {error}") from None
    entries = document.get("tokens") if isinstance(document, dict) else document
    if not entries or not isinstance(entries, list):
        raise InvalidInput(f'{file} needs at least one entry in "tokens"')
    grants: dict[bytes, Grant] = {}
    for number, entry in enumerate(entries, 1):
        try:
            grant = _grant(entry)
        except InvalidInput as error:
            raise InvalidInput(f"entry {number} of {file}: {error}") from None
        if grants.setdefault(grant.digest, grant) is not grant:
            raise InvalidInput(f"entry {number} of {file} repeats an earlier token")
    return list(grants.values())


def _grant(entry: object) -> Grant:
    fields = entry if isinstance(entry, dict) else {}
    for name in _FIELDS:
        if not isinstance(fields.get(name), str) or not fields[name].strip():
            raise InvalidInput(f"{name} must be a string that is not blank")
    caller = Caller(fields["source_id"], fields["actor_id"], bound=True)
    return Grant(_digest(clean_token(fields["token"], "the token")), caller)

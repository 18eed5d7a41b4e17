"""Where a client's ids come from, so that a rerun repeats a command and does not make another."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from aidememo_mcp.remote.errors import Unreachable
from aidememo_mcp.remote.outbox import outbox_folder
from aidememo_mcp.tokens import generated_secret
from aidememo_store.base.errors import StoreError
from aidememo_store.base.settings import home
from aidememo_store.team.remote.values import digest
from aidememo_store.work.handoffs.values import Handoff

_RERUN_SECONDS = 3600


def claim_mark(holder: str, handoff: Handoff) -> str:
    """The end of every claim that this holder makes on the handoff from this machine."""
    return digest(generated_secret(home() / "remote-seed"), holder, handoff.id)[:16]


@contextmanager
def kept_command_id(*request: object) -> Iterator[str]:
    """Give a request the same id until the server has answered it. After an hour, the same words
    are taken to be a new request."""
    path = outbox_folder() / "unanswered" / digest(*request)
    for kept in path.parent.glob("*"):
        with suppress(FileNotFoundError):
            if kept.stat().st_mtime < time.time() - _RERUN_SECONDS:
                kept.unlink()
    command_id = generated_secret(path)
    try:
        yield command_id
    except StoreError as error:
        if not isinstance(error, Unreachable):
            path.unlink(missing_ok=True)
        raise
    path.unlink(missing_ok=True)

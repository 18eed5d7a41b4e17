"""Pulls another store's `/sync/since` into this one."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, BinaryIO, cast

import httpx2

from aidememo_mcp.remote.client import TIMEOUT, HttpClient
from aidememo_mcp.remote.errors import Denied
from aidememo_mcp.remote.profiles import ServerProfile
from aidememo_mcp.tokens import WHERE_THE_TOKEN_IS
from aidememo_mcp.tool import Json
from aidememo_store.base.limits import check_counts
from aidememo_store.base.progress import Progress

if TYPE_CHECKING:
    from aidememo_store.store import Store
    from aidememo_store.transfer.values import Pulled

SYNC_PATH = "/sync/since"
# The server writes a whole page before it sends any of it.
_TIMEOUT_SECONDS = 300


def pull(
    store: "Store", server: ServerProfile, source_id: str | None, limit: int, progress: Progress
) -> "Pulled":
    check_counts(limit=limit)

    @contextmanager
    def fetch(cursor: Json) -> Iterator[BinaryIO]:
        query = cursor | {"limit": limit, "source_id": source_id}
        with tempfile.TemporaryFile() as page:
            with client.stream(SYNC_PATH, **query) as response:
                page.writelines(response.iter_bytes())
            page.seek(0)
            yield cast(BinaryIO, page)

    with HttpClient(server, httpx2.Timeout(_TIMEOUT_SECONDS, connect=TIMEOUT.connect)) as client:
        try:
            return store.transfer.sync.pull(server.url, source_id, fetch, progress)
        except Denied as error:
            raise Denied(
                f"{error}; a sync needs the administrator's token: {WHERE_THE_TOKEN_IS}"
            ) from None


def followed_json(store: "Store") -> list[Json]:
    now = store.clock()
    return [
        {**cursor, "url": url, "source_id": source_id, "last_pulled_at": at, "age_ms": now - at}
        for url, source_id, cursor, at in store.transfer.sync.followed()
    ]

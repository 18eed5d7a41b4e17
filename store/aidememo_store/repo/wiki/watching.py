"""Waits for a folder's pages to change."""

from collections.abc import Iterator
from pathlib import Path

from watchfiles import Change, watch

from aidememo_store.repo.wiki.known_files import is_page
from aidememo_store.repo.wiki.walking import is_skipped

# Editors save in several moves; reading between two of them would find the page gone.
_QUIET_MS = 300
_TICK_MS = 500


def changes_in(root: Path) -> Iterator[None]:
    def matters(change: Change, name: str) -> bool:
        path = Path(name)
        if not path.is_relative_to(root) or any(map(is_skipped, path.relative_to(root).parts)):
            return False
        # A folder that is moved reports only itself.
        return is_page(path.name) or change == Change.deleted or path.is_dir()

    batches = watch(
        root,
        watch_filter=matters,
        step=_QUIET_MS,
        rust_timeout=_TICK_MS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    for tick, batch in enumerate(batches):
        # The first tick proves that the watch is set, so no change during that ingest is missed.
        if batch or tick == 0:
            yield

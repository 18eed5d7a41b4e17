"""A progress bar on stderr, if that is a terminal. Rich is loaded by the first report."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from aidememo_mcp.daemon.surroundings import surroundings
from aidememo_store.base.progress import Progress, unwatched

if TYPE_CHECKING:
    import rich.progress


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not (sys.stderr and sys.stderr.isatty()):
        yield unwatched
        return
    with ExitStack() as stack:

        @cache
        def bars() -> "rich.progress.Progress":
            from rich import progress
            from rich.console import Console

            label = progress.TextColumn("{task.description}", markup=False)
            columns = label, *progress.Progress.get_default_columns()[1:]
            # Rich would redirect the streams of the whole daemon.
            redirect = not surroundings.get()
            shown = progress.Progress(
                *columns,
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=redirect,
                redirect_stderr=redirect,
            )
            return stack.enter_context(shown)

        @cache
        def task(stage: str) -> "rich.progress.TaskID":
            for earlier in bars().task_ids:
                bars().update(earlier, visible=False)
            return bars().add_task(stage, total=None)

        yield lambda stage, done, total: bars().update(task(stage), completed=done, total=total)

"""Whoever waits for the current work, in another thread or process. Mostly nobody does."""

from contextvars import ContextVar


class Watcher:
    """Hears how the work goes. Either method may raise, which abandons the work."""

    def progress(self, stage: str, done: int, total: int | None) -> None:
        pass

    def before_commit(self, call_id: object = None) -> None:
        """The store knows no `call_id`; a watcher of one call adds it for the watcher above."""


_NOBODY = Watcher()
watcher: ContextVar[Watcher] = ContextVar("watcher", default=_NOBODY)


def watched(stage: str, done: int, total: int | None) -> None:
    """A `Progress` that reports to the current watcher."""
    watcher.get().progress(stage, done, total)

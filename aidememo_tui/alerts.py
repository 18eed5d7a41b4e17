"""Tells a person who may be looking elsewhere: a toast, the bell, the title, a notification."""

import os
from collections.abc import Sequence
from typing import Any

from textual.app import App
from textual.dom import DOMNode

from aidememo_store.base.text import one_line, plural
from aidememo_store.work.handoffs.news import HandoffNews
from aidememo_tui.background import tell, workbench

SAVE_TITLE, RESTORE_TITLE = "\x1b[22;2t", "\x1b[23;2t"
_NEWS_ITEMS = 3


def announce(node: DOMNode, *sentences: str, pressing: bool = False) -> None:
    """Show news. Unless `workbench.bell` says otherwise, what is pressing also rings."""
    tell(node, *sentences, warning=pressing)
    bell = workbench(node).setup.bell
    if pressing if bell is None else bell:
        node.app.bell()
        to_terminal(node.app, _notification(" ".join(sentences)))


def announce_news(node: DOMNode, items: Sequence[HandoffNews]) -> None:
    """Of many changes at once, only the pressing ones are named."""
    pressing = [item for item in items if item.is_pressing]
    named = items if len(items) <= _NEWS_ITEMS else pressing[: _NEWS_ITEMS - 1]
    sentences = [item.sentence for item in sorted(named, key=lambda item: not item.is_pressing)]
    if rest := len(items) - len(named):
        sentences.append(f"{plural(rest, 'more handoff' if named else 'handoff')} changed.")
    if sentences:
        announce(node, *sentences, pressing=bool(pressing))


def set_title(app: App[Any], title: str) -> None:
    to_terminal(app, f"\x1b]2;{title}\x07")


def to_terminal(app: App[Any], sequence: str) -> None:
    # Textual has no call for the title or for notifications.
    if (driver := app._driver) and not app.is_headless:  # noqa: SLF001
        driver.write(sequence)


def _notification(text: str) -> str:
    """OSC 9, which the terminal shows on the desktop. `one_line` removes control codes."""
    sequence = f"\x1b]9;AideMemo: {one_line(text, 200)}\x07"
    # tmux drops it unless it is wrapped for the terminal outside.
    return f"\x1bPtmux;\x1b{sequence}\x1b\\" if os.environ.get("TMUX") else sequence

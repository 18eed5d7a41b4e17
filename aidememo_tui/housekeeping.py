"""Keeps a workbench that runs for days quick and small."""

import gc
from contextlib import suppress
from importlib import import_module
from typing import Any

from textual._styles_cache import StylesCache
from textual.app import App

from aidememo_store.base.errors import StoreError
from aidememo_tui.seat import Seat


def release_top_screen(app: App[Any]) -> None:
    """Drop Textual's references to the screen that is about to close.

    It keeps the drawn lines of the last thousand widgets in a cache, and every text area among
    the theme's watchers until the theme changes. Neither has a public way out.
    """
    StylesCache.get_inner_outer.cache_clear()
    for watchers in getattr(app, "__watchers", {}).values():
        watchers[:] = [
            (node, watch)
            for node, watch in watchers
            if node.is_attached and app.screen not in node.ancestors
        ]


def put_off_garbage_collection() -> None:
    """Loading makes few cycles, and one search for them would delay the first rows."""
    gc.set_threshold(2_000_000)


def resume_garbage_collection() -> None:
    """Turn on the collector that start-up put off, since nothing else frees a closed screen.
    What has been loaded by now stays, and passing over it keeps the pauses short."""
    gc.freeze()
    gc.set_threshold(10_000, 5, 5)


def warm_up_search(seat: Seat) -> None:
    """Load what the first search would otherwise wait for."""
    # A search that fails will say why when the person makes one.
    with suppress(StoreError):
        seat.store.search.meaning.keep_up()
        seat.store.search.warm_up(seat.caller)
        import_module("aidememo_store.search.totals.service")
        import_module("aidememo_tui.dialogs.totals")

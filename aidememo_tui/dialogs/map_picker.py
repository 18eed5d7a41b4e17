"""Chooses a behavior map and one of its layers."""

from collections.abc import Callable

from textual.dom import DOMNode

from aidememo_store.base.text import plural
from aidememo_store.repo.behavior.values import BASE
from aidememo_tui import look
from aidememo_tui.background import act, workbench
from aidememo_tui.dialogs.picker import Choice, Picker
from aidememo_tui.screens.behaviors_loading import MapRequest, own_map
from aidememo_tui.seat import Seat


def pick_map(node: DOMNode, chosen: Callable[[MapRequest], None]) -> None:
    app = workbench(node)

    def choices(seat: Seat) -> dict[MapRequest, tuple[str, str]]:
        maps = seat.store.repo.behavior.maps(seat.caller)
        own = own_map(seat, app.find_directory(), maps)
        found = {own: ("as checked out here", "")} if own else {}
        for one in sorted(maps, key=lambda one: MapRequest(one.source_id, one.repo) != own):
            conflicts = f", {plural(one.conflicts, 'conflict')}" * bool(one.conflicts)
            found[MapRequest(one.source_id, one.repo, BASE)] = (
                "base",
                plural(one.entries, "entry") + conflicts,
            )
            found |= {
                MapRequest(one.source_id, one.repo, name): (name, "") for name in one.branches
            }
        return found

    def offer(found: dict[MapRequest, tuple[str, str]]) -> None:
        rows = [
            Choice(
                str(number),
                look.line(one.repo, "bold") + "  " + look.line(layer),
                look.muted(size, one.source_id),
            )
            for number, (one, (layer, size)) in enumerate(found.items())
        ]
        app.push_screen(
            Picker("Map and layer", rows),
            lambda key: chosen(list(found)[int(key)]) if key else None,
        )

    act(node, choices, offer)

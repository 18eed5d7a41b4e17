"""What every full screen has: the status bar, the way to the others and the footer."""

from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from aidememo_tui import keys, look
from aidememo_tui.action_screen import ActionScreen
from aidememo_tui.background import workbench
from aidememo_tui.keys import key
from aidememo_tui.widgets.fixed_text import FixedText
from aidememo_tui.widgets.key_bar import KeyBar
from aidememo_tui.widgets.status_bar import StatusBar

PANES = ("handoffs", "canvas", "facts")
PLACES = {
    "handoffs": "Accept, return and watch handoffs",
    "canvas": "Read a session's story",
    "facts": "Search and correct the facts",
    "review": "Settle what agents wrote since you last looked",
    "activity": "Watch what agents write, and what they are told",
    "graph": "Browse and tidy entities and sources",
    "bridge": "Connect an agent, and see what it would get",
    "digests": "See what was shipped each day, and the patterns in it",
    "behaviors": "Keep the map of what a repository's users depend on",
}
# For the places that are not current, from the roomiest.
_TAB_LAYOUTS = " {number} {name} ", " {number} {name}", " {number}{name}", " {number} "


def _tab(place: str, number: int, current: str, layout: str) -> Content:
    if place == current:
        return look.tabs({place: f"{number} {place.title()}"}, current, "app.go")
    tab = Content.styled(layout.format(number=number, name=place.title()), look.MUTED)
    if layout.endswith("{number}{name}"):
        tab = tab.stylize(look.KEY, 1, 2)
    return tab.stylize_before(f"@click=app.go('{place}')")


class PlaceScreen(ActionScreen[None]):
    """Subclasses give `body` and `reload`."""

    PLACE: ClassVar[str] = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            key(f"app.{place}", str(number), f"app.go('{place}')", place.title(), about)
            for number, (place, about) in enumerate(PLACES.items(), 1)
        ),
        key("app.source", "s", "app.pick_source", "Source", "Look at one project, or at all"),
        key("app.undo", "u", "app.undo", "Undo", "Take back your last change", writes=True),
        key("app.redo", "U", "app.redo", "Redo", "Make that change again", writes=True),
        key("app.agents", "G", "app.show_runs", "Agents", "See the agents that you started"),
        key("app.theme", "T", "app.pick_theme", "Theme", "Try the themes"),
        key("app.quit", "q", "app.quit", "Quit", "Close the workbench and its bridge"),
        Binding("escape", "back", show=False, system=True),
    ]

    _marked = ""

    def compose(self) -> ComposeResult:
        yield StatusBar()
        yield FixedText(id="places")
        yield from self.body()
        yield KeyBar()

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def reload(self) -> None:
        """Read the store again without moving the cursor. Called on entry and after any write."""
        raise NotImplementedError

    def start_over(self) -> None:
        """The person now looks at another source."""
        self.reload()

    def on_mount(self) -> None:
        self.mark_place(self.PLACE or PANES[0])
        if self.PLACE:
            self.reload()

    def mark_place(self, current: str) -> None:
        self._marked = current
        offered = {
            place: number
            for number, place in enumerate(PLACES, 1)
            if not workbench(self).setup.refusal(keys.DECLARED[f"app.{place}"])
        }
        for layout in _TAB_LAYOUTS:
            tabs = Content().join(_tab(*one, current, layout) for one in offered.items())
            if len(tabs) <= self.app.size.width:
                break
        self.query_one("#places", FixedText).update(tabs)

    @on(events.Resize)
    def _fit_places(self) -> None:
        if self._marked:
            self.mark_place(self._marked)

    def action_back(self) -> None:
        workbench(self).action_go(workbench(self).home.current.id or "")

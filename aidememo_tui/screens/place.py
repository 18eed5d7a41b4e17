"""What every full screen has: the status bar, the way to the other places, and the footer."""

from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import BindingType

from aidememo_store.review.curation.values import COUNTED
from aidememo_tui import keys, look
from aidememo_tui.action_screen import SHARED_KEYS, ActionScreen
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
    "agents": "See what each agent holds, did and was told, or connect one",
    "project": "The graph, behaviors and digests. Again, for the next of them",
}
PROJECT_TABS = {
    "graph": "Browse and tidy entities",
    "behaviors": "Keep the map of what a repository's users depend on",
    "digests": "See what was shipped each day, and the patterns in it",
}


def counted(label: str, count: int) -> str:
    """A tab's label with its count, if it has any. Counting stops at `COUNTED`."""
    return f"{label} {f'{COUNTED // 1000}k+' if count >= COUNTED else count}" if count else label


class PlaceScreen(ActionScreen[None]):
    """Subclasses give `body` and `reload`."""

    PLACE: ClassVar[str] = ""
    TAB: ClassVar[str] = ""
    """Which of the `PROJECT_TABS` it is."""
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            key(f"app.{place}", str(number), f"app.go('{place}')", place.title(), about)
            for number, (place, about) in enumerate(PLACES.items(), 1)
        ),
        *(
            key(f"app.{tab}", "", f"app.go('{tab}')", tab.title(), about)
            for tab, about in PROJECT_TABS.items()
        ),
        *SHARED_KEYS,
        key("app.back", "escape", "back", "Back", "Go back one step"),
        key("app.source", "s", "app.pick_source", "Source", "Look at one project, or rename one"),
        key("app.started", "G", "app.show_runs", "Started", "See the agents that you started"),
        key(
            "app.setup",
            "J",
            "app.set_up",
            "Set up",
            "Connect your agents, and read their past",
            writes=True,
        ),
        key("app.theme", "T", "app.pick_theme", "Theme", "Try the themes"),
        key("app.quit", "q", "app.quit", "Quit", "Close the workbench and its bridge"),
    ]

    _marked = ""

    def compose(self) -> ComposeResult:
        yield StatusBar()
        yield FixedText(id="places")
        if self.TAB:
            tabs = look.tabs({tab: tab.title() for tab in PROJECT_TABS}, self.TAB, "app.go")
            yield FixedText(tabs + look.keyed("  <app.project> next tab"), id="project-tabs")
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
        self._marked, app = current, workbench(self)
        labels = {
            place: f"{keys.label(f'app.{place}')} {place.title()}"
            for place in PLACES
            if not app.setup.refusal(keys.DECLARED[f"app.{place}"])
        }
        if "review" in labels:
            labels["review"] = counted(labels["review"], app.status.reviewing)
        tabs = look.tabs(labels, current, "app.go", gap="")
        if tabs.cell_length > app.size.width:
            labels = {p: text if p == current else text.split()[0] for p, text in labels.items()}
            tabs = look.tabs(labels, current, "app.go", gap="")
        self.query_one("#places", FixedText).update(tabs)

    @on(events.Resize)
    def show_places(self) -> None:
        if self._marked:
            self.mark_place(self._marked)

    def action_back(self) -> None:
        workbench(self).action_go(workbench(self).home.current.id or "")

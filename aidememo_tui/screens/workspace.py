"""What every full screen has: the status bar, the way to the others, help and the footer."""

from dataclasses import replace
from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import ActiveBinding, Binding, BindingType
from textual.content import Content
from textual.dom import DOMNode
from textual.screen import Screen

from aidememo_tui import keys, look
from aidememo_tui.background import tell, workbench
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
_MOVES = frozenset(("up", "down", "j", "k", "pageup", "pagedown"))
# For the places that are not current, from the roomiest.
_TAB_LAYOUTS = " {number} {name} ", " {number} {name}", " {number}{name}", " {number} "


def _tab(place: str, number: int, current: str, layout: str) -> Content:
    if place == current:
        return look.tabs({place: f"{number} {place.title()}"}, current, "app.go")
    tab = Content.styled(layout.format(number=number, name=place.title()), look.MUTED)
    if layout.endswith("{number}{name}"):
        tab = tab.stylize(look.KEY, 1, 2)
    return tab.stylize_before(f"@click=app.go('{place}')")


class PlaceScreen(Screen[None]):
    """Subclasses give `body` and `reload`, and any node may explain its keys with `why_not`."""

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
        key("app.help", "question_mark,f1", "help", "Help", "Explain this screen", show=True),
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

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        """What this workbench never does is neither in the footer nor in the palette."""
        refusal = workbench(self).setup.refusal
        return {name: a for name, a in super().active_bindings.items() if not refusal(a.binding)}

    def action_help(self) -> None:
        from aidememo_tui.dialogs.help import Help

        here: list[Binding] = []
        anywhere: list[Binding] = []
        for _, binding in self._declared():
            if binding.tooltip and not binding.system:
                (anywhere if (binding.id or "").startswith("app.") else here).append(binding)
        about = next(filter(None, (node.HELP for node in self._chain())), "")
        self.app.push_screen(Help(about, {"Here": here, "Anywhere": anywhere}))

    def on_key(self, event: events.Key) -> None:
        """A key that does nothing just now says why."""
        # A key that moves a cursor is the commonest, and finding the active ones is slow.
        if event.key in _MOVES or event.key in self.active_bindings:
            return
        for node, binding in self._declared():
            if event.key not in binding.key.split(",") or binding.system:
                continue
            reason = getattr(node, "why_not", lambda _: "")(binding.action)
            if refusal := workbench(self).setup.refusal(binding):
                event.stop()
                reason = refusal
            if reason:
                tell(self, reason, warning=True)
                return

    def _chain(self) -> list[DOMNode]:
        return (self.focused or self).ancestors_with_self

    def _declared(self) -> list[tuple[DOMNode, Binding]]:
        """The keys of the focused widget and all around it, as the user has bound them."""
        keymap = workbench(self).setup.keymap
        return [
            (node, replace(binding, key=keymap.get(binding.id or "", binding.key)))
            for node in self._chain()
            for kind in type(node).__mro__
            for binding in vars(kind).get("BINDINGS", ())
            if isinstance(binding, Binding) and binding.id in keys.DECLARED
        ]

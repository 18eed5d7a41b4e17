"""The home screen: three panes that follow one another, and the keys that they share."""

from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import Screen
from textual.widgets import Static

from aidememo_tui import look
from aidememo_tui.background import tell
from aidememo_tui.dialogs.fact_form import edit_fact, new_fact
from aidememo_tui.dialogs.fact_view import toggle_pin
from aidememo_tui.dialogs.handoff_form import hand_off
from aidememo_tui.dialogs.help import Help
from aidememo_tui.dialogs.totals import Totals
from aidememo_tui.messages import SessionWanted
from aidememo_tui.panes.canvas import CanvasPane
from aidememo_tui.panes.facts import FactsPane
from aidememo_tui.panes.handoffs import HandoffsPane
from aidememo_tui.panes.pane import Pane
from aidememo_tui.seat import Setup
from aidememo_tui.widgets.key_bar import KeyBar
from aidememo_tui.widgets.status_bar import StatusBar

_TWO_COLUMNS_FROM = 100
_TABS = {"handoffs": "1 Handoffs", "canvas": "2 Canvas", "facts": "3 Facts"}


def _key(key: str, action: str, name: str, tooltip: str, show: bool = False) -> Binding:
    return Binding(key, action, name, show, tooltip=tooltip, id=action.removeprefix("app."))


class Home(Screen[None]):
    AUTO_FOCUS = "#handoffs Rows"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (_TWO_COLUMNS_FROM, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        _key("a", "accept", "Accept", "Take the selected handoff", show=True),
        _key("r", "return", "Return", "Give the selected handoff back, with evidence", show=True),
        _key("h", "hand_off", "Hand off", "Send the session on the canvas to someone"),
        _key("n", "new_fact", "New fact", "Write something down for the agents"),
        _key("e", "edit", "Edit", "Correct the selected fact"),
        _key("p", "pin", "Pin", "Give the selected fact to agents at every turn, or stop"),
        _key("slash", "search", "Search", "Search the facts as you type", show=True),
        _key("t", "totals", "Totals", "Add up time, money and dates in the search"),
        _key("o", "sessions", "Sessions", "Open any session on the canvas"),
        _key("s", "app.pick_source", "Source", "Look at one project, or at all of them"),
        _key("b", "app.connect", "Connect", "Get the configuration for an agent"),
        _key("1", "pane('handoffs')", "Handoffs", "Go to the handoffs"),
        _key("2", "pane('canvas')", "Canvas", "Go to the canvas"),
        _key("3", "pane('facts')", "Facts", "Go to the facts"),
        _key("z", "zoom", "Zoom", "Give this pane the whole screen, or go back"),
        _key("T", "app.switch_theme", "Theme", "Switch between dark and light"),
        _key("question_mark,f1", "help", "Help", "Explain this pane and its keys", show=True),
        _key("q", "app.quit", "Quit", "Close the workbench and its bridge"),
        Binding("tab", "turn(1)", "Next pane", show=False, tooltip="Go to the next pane"),
        Binding("shift+tab", "turn(-1)", show=False, system=True),
        Binding("escape", "zoom_out", show=False, system=True),
    ]

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.status = StatusBar(setup.actor_id, setup.badge)
        self.handoffs = HandoffsPane(setup.actor_id)
        self.canvas = CanvasPane()
        self.facts = FactsPane()
        self.panes: list[Pane] = [self.handoffs, self.canvas, self.facts]
        self.current: Pane = self.handoffs

    def compose(self) -> ComposeResult:
        yield self.status
        yield Static(id="pane-tabs")
        with Horizontal():
            yield Vertical(self.handoffs, self.facts, id="left")
            yield self.canvas
        yield KeyBar()

    def on_mount(self) -> None:
        self._make_current(self.handoffs)

    def reload(self) -> None:
        for pane in self.panes:
            pane.reload()

    async def loaded(self) -> None:
        for pane in self.panes:
            await pane.loader.idle.wait()

    def start_over(self) -> None:
        """The view has changed, so what the panes held is no news and may be out of sight."""
        self.handoffs.desk = None
        self.canvas.follow(None)
        self.reload()

    @property
    def fact_id(self) -> str | None:
        """The fact that the person is pointing at."""
        return self.current.fact_id if isinstance(self.current, CanvasPane | FactsPane) else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        handoff, session = self.handoffs.handoff, self.canvas.session
        on_canvas = bool(handoff and session and handoff.session_id == session.id)
        handoff_in_sight = self.current is self.handoffs or (
            self.current is self.canvas and on_canvas
        )
        match action:
            case "accept":
                return handoff_in_sight and self.handoffs.can_accept
            case "return":
                return self.handoffs.can_return
            case "hand_off":
                return self.current is not self.facts and session is not None
            case "edit" | "pin":
                return self.fact_id is not None
        return True

    def action_accept(self) -> None:
        self.handoffs.accept()

    def action_return(self) -> None:
        self.handoffs.give_back()

    def action_hand_off(self) -> None:
        if self.canvas.session:
            hand_off(self, self.canvas.session)

    def action_new_fact(self) -> None:
        new_fact(self, self.canvas.session)

    def action_edit(self) -> None:
        if self.fact_id:
            edit_fact(self, self.fact_id)

    def action_pin(self) -> None:
        if self.fact_id:
            toggle_pin(self, self.fact_id)

    def action_search(self) -> None:
        self._make_current(self.facts)
        self.set_focus(self.facts.input)

    def action_totals(self) -> None:
        self.app.push_screen(Totals(self.facts.input.value))

    def action_sessions(self) -> None:
        self.canvas.pick_session()

    def action_pane(self, name: str) -> None:
        pane = self.query_one(f"#{name}", Pane)
        self._make_current(pane)
        pane.take_focus()

    def action_turn(self, step: int) -> None:
        names = list(_TABS)
        self.action_pane(names[(self.panes.index(self.current) + step) % len(names)])

    def action_zoom(self) -> None:
        self.toggle_class("-zoomed")

    def action_zoom_out(self) -> None:
        self.remove_class("-zoomed")

    def action_help(self) -> None:
        def listed(bindings: list[BindingType]) -> list[Binding]:
            return [b for b in bindings if isinstance(b, Binding) and b.tooltip]

        sections = {
            f"In {self.current.id}": listed(self.current.BINDINGS),
            "Anywhere": listed([*self.BINDINGS, *self.app.BINDINGS]),
        }
        self.app.push_screen(Help(self.current.HELP or "", sections))

    def on_key(self, event: events.Key) -> None:
        """A key that does nothing just now says why."""
        actions = {b.key: b.action for b in self.BINDINGS if isinstance(b, Binding)}
        action = actions.get(event.key)
        if action and not self.check_action(action, ()):
            tell(self, self._why_not(action), warning=True)

    def _why_not(self, action: str) -> str:
        if action in ("accept", "return"):
            return self.handoffs.why_not(action)
        if action == "hand_off":
            return "Show a session on the canvas first: press 2, or o to choose one."
        return "Select a fact first, in the facts or on the canvas."

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if self.focused is event.widget:
            self._make_current(event.widget.query_ancestor(Pane))

    @on(HandoffsPane.Selected)
    def _follow_handoff(self, event: HandoffsPane.Selected) -> None:
        self.canvas.follow(event.handoff.session_id)

    @on(HandoffsPane.Loaded)
    def _count(self, event: HandoffsPane.Loaded) -> None:
        self.status.covered = tuple(event.desk.covered)
        self.status.needing = event.desk.needing_attention

    @on(SessionWanted)
    def _open_session(self, event: SessionWanted) -> None:
        self.canvas.follow(event.session_id)
        self.action_pane("canvas")

    def _make_current(self, pane: Pane) -> None:
        self.current = pane
        for other in self.panes:
            other.set_class(other is pane, "-current")
        self.query_one("#left").set_class(pane is not self.canvas, "-current")
        tabs = look.tabs(_TABS, pane.id or "", "screen.pane")
        self.query_one("#pane-tabs", Static).update(tabs)

"""The home screen: three panes that follow one another, and the keys that they share."""

from functools import partial
from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from aidememo_tui.background import act, workbench
from aidememo_tui.fact_actions import FactActions
from aidememo_tui.handoff_actions import ACCEPT, RETURN
from aidememo_tui.keys import key
from aidememo_tui.messages import FactsWanted, HandoffWanted, SessionWanted
from aidememo_tui.panes.canvas import CanvasPane
from aidememo_tui.panes.facts import FactsPane
from aidememo_tui.panes.handoffs import HandoffsPane
from aidememo_tui.panes.pane import Pane
from aidememo_tui.screens.place import PANES, PlaceScreen

_BARS, _LEAST_FOR_FACTS = 3, 9


class HomeScreen(PlaceScreen):
    """Dialogs are imported when they are opened, so that the first frame does not wait for them."""

    AUTO_FOCUS = "#handoffs Rows"
    FOOTER = "app.undo", "home.zoom"
    BINDINGS: ClassVar[list[BindingType]] = [
        ACCEPT,
        RETURN,
        key(
            "home.hand_off",
            "h",
            "hand_off",
            "Hand off",
            "Send the canvas's session on",
            writes=True,
        ),
        key("home.new_fact", "n", "new_fact", "New fact", "Write something down", writes=True),
        key("home.edit", "e", "edit", "Edit", "Correct the selected fact", writes=True),
        key("home.search", "slash", "search", "Search", "Search the facts as you type"),
        key("home.totals", "t", "totals", "Totals", "Add up time, money and dates in the search"),
        key("home.sessions", "o", "sessions", "Session", "Open a session, or the fact's own"),
        key("home.runs", "l", "runs", "Runs", "List the session's runs and their facts"),
        key("home.saved", "asterisk", "saved", "Saved searches", "Run one, or save this search"),
        key("home.zoom", "z", "zoom", "Zoom", "Give this pane the whole screen, or go back"),
        key("home.next_pane", "tab", "turn(1)", "Next pane", "Go to the next pane"),
        Binding("shift+tab", "turn(-1)", show=False, system=True),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.handoffs = HandoffsPane()
        self.canvas = CanvasPane()
        self.facts = FactsPane()
        self.panes: list[Pane] = [self.handoffs, self.canvas, self.facts]
        self.current: Pane = self.handoffs
        self._handoffs_height = 0

    def body(self) -> ComposeResult:
        with Horizontal():
            yield Vertical(self.handoffs, self.facts, id="left")
            yield self.canvas

    def on_mount(self) -> None:
        self._make_current(self.handoffs)

    def reload(self) -> None:
        for pane in self.panes:
            pane.reload()

    async def load(self) -> None:
        """Fill the panes at the start: first the lists, which choose the canvas's session."""
        for panes in ((self.handoffs, self.facts), (self.canvas,)):
            for pane in panes:
                pane.reload()
            for pane in panes:
                await pane.loader.idle.wait()

    def start_over(self) -> None:
        """What the panes held is no news now, and may be out of sight."""
        self.handoffs.desk = None
        self.canvas.follow(None)
        self.reload()

    def show_pane(self, name: str) -> None:
        pane = self.panes[PANES.index(name)]
        self._make_current(pane)
        pane.take_focus()

    @property
    def fact_id(self) -> str | None:
        """The fact that the person is pointing at."""
        return self.current.fact_id if isinstance(self.current, CanvasPane | FactsPane) else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        handoff, session = self.handoffs.handoff, self.canvas.session
        on_canvas = bool(handoff and session and handoff.session_id == session.id)
        in_sight = self.current is self.handoffs or (self.current is self.canvas and on_canvas)
        match action:
            case "accept":
                return in_sight and not self.handoffs.refusal("accept")
            case "return":
                return not self.handoffs.refusal("return")
            case "hand_off" | "runs":
                return session is not None
            case "edit":
                pane = self.current
                return self.fact_id is not None and not (
                    isinstance(pane, FactActions) and pane.on_turn
                )
            case "back":
                return self.has_class("-zoomed")
        return True

    def why_not(self, action: str) -> str:
        if action in ("accept", "return"):
            return self.handoffs.why_not(action) or "Go to the handoffs first."
        if action == "runs":
            return "There is no session yet."
        if action == "hand_off":
            return "There is no session to hand off yet."
        return "Select a fact first, in the facts or on the canvas." if action == "edit" else ""

    def action_accept(self) -> None:
        self.handoffs.action_accept()

    def action_return(self) -> None:
        self.handoffs.action_return()

    def action_hand_off(self) -> None:
        from aidememo_tui.dialogs.handoff_form import hand_off

        if self.current is self.facts and (fact := self.facts.fact) and fact.turn:
            session_id = fact.sessions[0]
            act(
                self,
                lambda seat: seat.store.sessions.get(seat.caller, session_id),
                partial(hand_off, self),
            )
        elif self.canvas.session:
            hand_off(self, self.canvas.session)

    def action_new_fact(self) -> None:
        from aidememo_tui.dialogs.fact_form import new_fact

        new_fact(self, self.canvas.session)

    def action_edit(self) -> None:
        from aidememo_tui.dialogs.fact_form import edit_fact

        if self.fact_id:
            edit_fact(self, self.fact_id)

    def action_search(self) -> None:
        self._make_current(self.facts)
        self.set_focus(self.facts.input)

    def action_totals(self) -> None:
        from aidememo_tui.dialogs.totals import TotalsDialog

        self.app.push_screen(TotalsDialog(self.facts.input.value))

    def action_saved(self) -> None:
        from aidememo_tui.dialogs.saved_searches import offer_saved_searches

        offer_saved_searches(self, self.facts.input.value)

    def action_sessions(self) -> None:
        fact = self.facts.rows.selected if self.current is self.facts else None
        if fact and fact.sessions:
            self.post_message(SessionWanted(fact.sessions[-1], fact.id, self.facts.page.words))
        else:
            self.canvas.pick_session()

    def action_runs(self) -> None:
        from aidememo_tui.dialogs.session_runs import SessionRuns

        if self.current is self.handoffs and (handoff := self.handoffs.handoff):
            self.app.push_screen(SessionRuns(handoff.session_id, handoff.title))
        elif session := self.canvas.session:
            self.app.push_screen(SessionRuns(session.id, session.title))

    def action_turn(self, step: int) -> None:
        self.show_pane(PANES[(self.panes.index(self.current) + step) % len(PANES)])

    def action_zoom(self) -> None:
        self.toggle_class("-zoomed")

    def action_back(self) -> None:
        self.remove_class("-zoomed")

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if self.focused is event.widget:
            self._make_current(event.widget.query_ancestor(Pane))

    @on(HandoffsPane.Selected)
    def _follow_handoff(self, event: HandoffsPane.Selected) -> None:
        self.canvas.follow(event.handoff.session_id)

    @on(HandoffsPane.Loaded)
    def _count(self, event: HandoffsPane.Loaded) -> None:
        desk = event.desk
        workbench(self).report(covered=tuple(desk.covered), needing=desk.needing_attention)

    @on(SessionWanted)
    def _open_session(self, event: SessionWanted) -> None:
        self.canvas.follow(event.session_id, event.fact_id, event.words)
        workbench(self).action_go("canvas")

    @on(HandoffWanted)
    def _open_handoff(self, event: HandoffWanted) -> None:
        self.handoffs.reveal(event.handoff_id)
        workbench(self).action_go("handoffs")

    @on(FactsWanted)
    def _open_facts(self, event: FactsWanted) -> None:
        self.facts.input.value = event.line
        workbench(self).action_go("facts")

    def _make_current(self, pane: Pane) -> None:
        self.current = pane
        for other in self.panes:
            other.set_class(other is pane, "-current")
        self.query_one("#left").set_class(pane is not self.canvas, "-current")
        self.mark_place(pane.id or "")
        self._share_height()

    @on(HandoffsPane.Listed)
    @on(events.Resize)
    def _share_height(self) -> None:
        """Give the handoffs the height for their open work, unless the person is in the facts."""
        most = self.size.height - _BARS - _LEAST_FOR_FACTS
        wanted = 0 if self.current is self.facts else max(min(self.handoffs.wanted_height, most), 0)
        if wanted != self._handoffs_height:
            self._handoffs_height = self.handoffs.styles.min_height = wanted

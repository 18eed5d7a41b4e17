"""Behaviors: a repository's map, what its changes affect, and its branches and conflicts."""

from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widgets import Input, Static

from aidememo_store.base.errors import StoreError
from aidememo_store.repo.behavior.values import FlaggedEntry, MapConflict, Overlay
from aidememo_tui import look
from aidememo_tui.background import Loader, workbench
from aidememo_tui.clipboard import copy
from aidememo_tui.dialogs.behavior_forms import EditEntry, EditMerge, NewEntry
from aidememo_tui.dialogs.map_picker import pick_map
from aidememo_tui.dialogs.reader import ScrollingPage
from aidememo_tui.screens import behaviors_keys, behaviors_rows
from aidememo_tui.screens import behaviors_text as text
from aidememo_tui.screens.behaviors_actions import BehaviorEdits
from aidememo_tui.screens.behaviors_loading import LoadedMap, MapLoader, MapRequest
from aidememo_tui.screens.behaviors_rows import Area, Item, Unclaimed
from aidememo_tui.screens.filtered_list import FilteredList
from aidememo_tui.widgets.fixed_text import FixedText
from aidememo_tui.widgets.inputs import FilterInput
from aidememo_tui.widgets.rows import Rows

_TABS = "entries", "changes", "branches", "conflicts", "history"


class _Detail(ScrollingPage):
    def on_resize(self) -> None:
        assert isinstance(self.screen, BehaviorsScreen)
        self.screen.describe()


class BehaviorsScreen(FilteredList):
    PLACE, TAB = "project", "behaviors"
    HELP = (
        "A behavior map lists what users and callers of a repository depend on. Each entry is "
        "anchored to the files where it lives, and agents read those that their change touches. "
        "The default branch writes the base; any other writes an overlay, which is promoted into "
        "the base once the branch is merged.\n\n"
        "! stale: its files changed after it was verified. ✗ broken: an anchor is gone. "
        "~ drift: the base changed under the branch's version. ≠ conflict: a promotion waits for "
        "you. ± affected: the working tree's changes touch it."
    )
    BINDINGS: ClassVar[list[BindingType]] = behaviors_keys.KEYS

    def __init__(self) -> None:
        super().__init__()
        self.map: LoadedMap | None = None
        self.tab = _TABS[0]
        self.rows: Rows[Item] = Rows(self._draw, behaviors_rows.identify)
        self._filter = FilterInput("", "words, a path, or a flag such as stale")
        self._frame, self._tabs, self._notice = Vertical(id="map"), FixedText(id="lists"), Static()
        self._text = FixedText()
        self._detail = _Detail(self._text, id="selected")
        self._loader, self._reading = Loader(self), MapLoader()

    def body(self) -> ComposeResult:
        self._frame.border_title, self._notice.id = "Behaviors", "notice"
        with Container(id="both"):
            with self._frame:
                yield self._tabs
                yield self._notice
                yield self._filter.in_row()
                yield self.rows
            yield self._detail

    def reload(self) -> None:
        app = workbench(self)
        if app.screen is self:
            self._loader.request(
                lambda seat: self._reading.read(seat, app.find_directory()),
                self._loaded,
                self._failed,
            )

    def start_over(self) -> None:
        self._look_at(None)

    def on_screen_resume(self) -> None:
        self.reload()

    def action_read_again(self) -> None:
        self._reading.expire()
        self.reload()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return not self.why_not(str(parameters[0]) if action == "change" else action)

    def why_not(self, action: str) -> str:
        name = action.removeprefix("change('").removesuffix("')")
        return behaviors_keys.obstacle(name, self.map, self.rows.selected)

    def action_tab(self, tab: str, words: str = "") -> None:
        self.tab = tab
        with self.prevent(Input.Changed):
            self._filter.value = words
        self.set_class(tab == "conflicts", "-sides")
        self.set_focus(self.rows)
        self._show(from_top=True)

    def action_turn(self, step: int) -> None:
        self.action_tab(_TABS[(_TABS.index(self.tab) + step) % len(_TABS)])

    def action_back(self) -> None:
        if self._detail.has_focus:
            self.set_focus(self.rows)
        else:
            super().action_back()

    def action_pick_map(self) -> None:
        pick_map(self, self._look_at)

    def action_history(self) -> None:
        item = self.rows.selected
        if isinstance(item, FlaggedEntry | MapConflict):
            self.action_tab("history", behaviors_rows.identify(item)[-1])

    def action_copy(self) -> None:
        if isinstance(item := self.rows.selected, FlaggedEntry):
            copy(self, item.entry.verify, "how to verify it")

    def action_new(self) -> None:
        item = self.rows.selected
        unclaimed = item if isinstance(item, Unclaimed) else None
        self.app.push_screen(NewEntry(self._changes, behaviors_rows.area_of(item), unclaimed))

    def action_edit(self, in_editor: bool = False) -> None:
        if isinstance(item := self.rows.selected, FlaggedEntry):
            self.app.push_screen(EditEntry(self._changes, item, in_editor))
        elif isinstance(item, MapConflict):
            self.app.push_screen(EditMerge(self._changes, item, in_editor))

    def action_editor(self) -> None:
        self.action_edit(in_editor=True)

    def action_change(self, how: str) -> None:
        getattr(self._changes, how)(self.rows.selected)

    @property
    def _changes(self) -> BehaviorEdits:
        assert self.map
        return BehaviorEdits(self, self.map, self._reading.expire)

    @on(Input.Changed)
    def _filtered(self) -> None:
        self._show(from_top=True)

    @on(Rows.Chosen)
    def _open(self) -> None:
        if isinstance(item := self.rows.selected, Overlay) and item.conflicts:
            self.action_tab("conflicts")
            self.rows.select(("clash", item.branch, item.conflicts[0]))
        else:
            self.set_focus(self._detail)

    @on(events.DescendantFocus)
    def _focus_moved(self) -> None:
        self.set_class(self._detail.has_focus, "-reading")

    @on(Rows.Moved)
    def _moved(self) -> None:
        self._detail.scroll_home(animate=False)
        self.describe()

    def describe(self) -> None:
        item = self.rows.selected
        self.set_class(item is None, "-nothing")
        self.refresh_bindings()
        if self.map and item:
            width = max(self._detail.scrollable_content_region.width, 24)
            heading, lines = text.detail(self.map, item, width, not self.map.caller.read_only)
            self._detail.border_title = look.line(heading)
            self._text.update(lines)
        elif self._detail.has_focus:
            self.set_focus(self.rows)

    def _look_at(self, wanted: MapRequest | None) -> None:
        self._reading = MapLoader(wanted)
        self.reload()

    def _loaded(self, found: LoadedMap | None) -> None:
        if found is None:
            seat = workbench(self).seat
            is_elsewhere = seat and seat.caller.source_id not in (None, seat.home_source)
            self._clear(look.keyed(text.NO_MAP_IN_SOURCE if is_elsewhere else text.NO_MAP))
        elif found is not self.map:
            before, self.map = self.map, found
            self._frame.border_title = look.clickable(text.title(found), "behaviors.map")
            self._notice.update(notice := text.notice(found))
            self._notice.display = bool(notice)
            self.add_class("-mapped")
            self._show(from_top=before is None or before.where != found.where)

    def _failed(self, error: StoreError) -> None:
        advice = look.keyed(
            "\n\n<behaviors.refresh> tries again, and <behaviors.map> picks another map."
        )
        self._clear(look.failure(error) + advice)

    def _clear(self, why: Content) -> None:
        self.map, self._notice.display = None, False
        self._frame.border_title, self._frame.border_subtitle = "Behaviors", ""
        self.remove_class("-mapped")
        self.rows.show((), why)
        self.describe()

    def _show(self, from_top: bool) -> None:
        if (found := self.map) is None:
            return
        words = self._filter.words
        items = behaviors_rows.items(found, self.tab, words)
        empty = (
            look.muted("Nothing on this list matches.") if words else text.empty(found, self.tab)
        )
        was_empty = self.rows.selected is None
        self._tabs.update(behaviors_rows.tabs(found, self.tab))
        self.rows.show(items, empty, from_top=from_top)
        if (from_top or was_empty) and isinstance(self.rows.selected, Area):
            self.rows.action_move(1)
        matches = f"{sum(not isinstance(one, Area) for one in items)} matching · " * bool(words)
        self._frame.border_subtitle = f"{matches}← → change list"
        self.describe()

    def _draw(self, item: Item, width: int) -> list[Content]:
        assert self.map
        return [behaviors_rows.row(self.map, item, width)]

"""Entities with their facts and neighbours, and the keys that tidy them."""

from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Input

from aidememo_store.base.errors import NotFound, StoreError
from aidememo_store.memory.graph.values import Entity, EntityFilter, EntityListing, ListedEntity
from aidememo_tui import look
from aidememo_tui.background import Loader, workbench
from aidememo_tui.dialogs import entity_forms
from aidememo_tui.dialogs.fact_view import open_fact
from aidememo_tui.fact_votes import FactVotes
from aidememo_tui.keys import key
from aidememo_tui.messages import FactsWanted
from aidememo_tui.screens.graph_text import EntityLine, entity_row, portray
from aidememo_tui.screens.place import PlaceScreen
from aidememo_tui.widgets.inputs import FilterInput
from aidememo_tui.widgets.rows import Rows

_PAGE = 200
_EMPTY = (
    "No entities yet.\n\nAn entity is something that facts are about. It appears here when a fact "
    'names it:\n\n<aidememo fact add "Jobs time out" --entities Redis>'
)
_NEED_AN_ENTITY = ("describe", "alias", "relate", "merge", "facts")


class EntityDetails(Rows[EntityLine]):
    def action_move(self, steps: int) -> None:
        super().action_move(steps)
        if self.selected and self.selected.heading:
            super().action_move(-1 if steps < 0 else 1)


class GraphScreen(PlaceScreen, FactVotes):
    PLACE, TAB = "project", "graph"
    AUTO_FOCUS = "#entities Rows"
    HELP = (
        "What the facts are about. Enter goes into an entity, and there walks to a neighbour or "
        "opens a fact; Escape goes back. All sources share the entities, so a new name or a "
        "merge applies to every one. The old name stays as an alias."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("graph.filter", "slash", "filter", "Filter", "By name, alias or type", show=True),
        key("graph.edit", "e", "describe", "Edit", "Rename or describe", show=True, writes=True),
        key("graph.relate", "n", "relate", "Relate", "Add a relation", show=True, writes=True),
        key("graph.unrelate", "x", "unrelate", "Unrelate", "Remove it", show=True, writes=True),
        key("graph.merge", "M", "merge", "Merge", "Merge it into another", show=True, writes=True),
        key("graph.alias", "number_sign", "alias", "Alias", "Give it a further name", writes=True),
        key("graph.facts", "F", "facts", "Facts", "Search within its facts", show=True),
        Binding("tab,shift+tab", "turn", show=False, system=True),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.input = FilterInput("", "name, alias or type")
        self.entities: Rows[ListedEntity] = Rows(entity_row, lambda entity: entity.id)
        self.portrait = EntityDetails(lambda x, _: x.lines, lambda x: x.key, lambda x: len(x.lines))
        self.entity: Entity | None = None
        self._list_loader, self._portrait_loader = Loader(self), Loader(self)
        self._listing: EntityListing | None = None
        self._limit, self._filtered_by = _PAGE, ""
        self._portrayed: object = None
        self._trail: list[str] = []
        """The names walked to from the selected entity."""

    def body(self) -> ComposeResult:
        with Horizontal():
            with Vertical(id="entities", classes="graph-pane"):
                yield self.input.in_row()
                yield self.entities
            yield Vertical(self.portrait, id="entity", classes="graph-pane")

    def reload(self) -> None:
        where, limit = EntityFilter(self.input.value), self._limit
        self._list_loader.request(
            lambda seat: seat.store.graph.listing(seat.caller, where, "fact-count", limit),
            lambda listing: self._show_list(listing, where.text),
            self._list_failed,
        )

    def start_over(self) -> None:
        self._trail, self._portrayed = [], None
        self.reload()

    @property
    def fact_ids(self) -> list[str]:
        line = self.portrait.selected
        return [line.fact_id] if line and line.fact_id and self.focused is self.portrait else []

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "vote":
            return super().check_action(action, parameters)
        if action == "unrelate":
            line = self.portrait.selected
            return self.focused is self.portrait and bool(line and line.relation)
        return action not in _NEED_AN_ENTITY or self.entity is not None

    def why_not(self, action: str) -> str:
        if action == "unrelate":
            return "Select a relation in an entity's neighbourhood first."
        return "There is no entity here." if action in _NEED_AN_ENTITY else super().why_not(action)

    def action_filter(self) -> None:
        self._focus(self.input)

    def action_turn(self) -> None:
        self._focus(self.portrait if self.focused is self.entities else self.entities)

    def action_back(self) -> None:
        if self.focused is self.portrait and self._trail:
            self._trail.pop()
            self._portray()
        elif self.focused is not self.entities:
            self._focus(self.entities)
        elif self.input.value:
            self.input.value = ""
        else:
            super().action_back()

    def action_describe(self) -> None:
        if self.entity:
            entity_forms.describe(self, self.entity)

    def action_alias(self) -> None:
        if self.entity:
            entity_forms.alias(self, self.entity)

    def action_relate(self) -> None:
        if self.entity:
            entity_forms.relate(self, self.entity)

    def action_unrelate(self) -> None:
        if (line := self.portrait.selected) and line.relation:
            entity_forms.unrelate(self, line.relation)

    def action_merge(self) -> None:
        if self.entity:
            entity_forms.merge(self, self.entity, self.entities.select)

    def action_facts(self) -> None:
        if self.entity:
            name = f'"{self.entity.name}"' if " " in self.entity.name else self.entity.name
            workbench(self).home.post_message(FactsWanted(f"entity:{name} "))

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        self.set_class(self.focused is self.portrait, "-inside")

    def on_resize(self) -> None:
        self.call_after_refresh(self._portray)

    @on(Input.Changed)
    def _filter(self) -> None:
        self._limit = _PAGE
        self.reload()

    @on(Input.Submitted)
    def _to_results(self) -> None:
        self._focus(self.entities)

    @on(Rows.NearEnd, "#entities Rows")
    def _next_page(self) -> None:
        if self._listing and self._listing.matching > len(self.entities.items) >= self._limit:
            self._limit += _PAGE
            self.reload()

    @on(Rows.Moved)
    def _moved(self, event: Rows.Moved) -> None:
        if event.rows is self.entities:
            self._trail = []
            self._portray()
        else:
            self.refresh_bindings()

    @on(Rows.Chosen)
    def _open(self, event: Rows.Chosen) -> None:
        line = self.portrait.selected
        if event.rows is self.entities:
            self._focus(self.portrait)
        elif line and line.entity:
            self._trail.append(line.entity)
            self._portray()
        elif line and line.fact_id:
            open_fact(self, line.fact_id)
        elif line and line.key == "more":
            self.action_facts()

    def _focus(self, widget: Rows[EntityLine] | Rows[ListedEntity] | Input) -> None:
        self.set_class(widget is self.portrait, "-inside")
        self.set_focus(widget)

    def _show_list(self, listing: EntityListing, text: str) -> None:
        fresh, self._filtered_by = text != self._filtered_by, text
        if fresh:
            self._trail = []
        if fresh or listing != self._listing:
            self._listing = listing
            empty = "No entity matches. <app.back> clears the filter." if listing.total else _EMPTY
            self.entities.show(listing.entities, look.keyed(empty), from_top=fresh)
            count = f"{listing.matching:,} of " if text else ""
            title = Content("Entities  ") + look.muted(f"{count}{listing.total:,}")
            self.query_one("#entities").border_title = title
        self._portray()

    def _list_failed(self, error: StoreError) -> None:
        self._listing = None
        self.entities.show((), look.failure(error))

    def _portray(self) -> None:
        selected, listing = self.entities.selected, self._listing
        if not (selected and listing):
            self._portrayed = None
            self._portrait_loader.request(lambda _: None, self._show_entity)
            return
        # While hidden the pane has no size; it will be as wide as the screen when it is shown.
        width = self.portrait.line_width if self.has_class("-wide") else self.size.width - 4
        name = self._trail[-1] if self._trail else selected.name
        shown = next((e for e in listing.entities if e.name == name), None)
        # An entity beyond the list has no mark to tell that it is unchanged.
        state = (name, *self._trail, width, listing.relations_seq, shown or object())
        if state != self._portrayed:
            self._portrayed = state
            self._portrait_loader.request(
                lambda seat: portray(seat, name, width), self._show_entity, self._entity_failed
            )

    def _show_entity(self, loaded: tuple[Entity, list[EntityLine]] | None) -> None:
        before, (self.entity, lines) = self.entity, loaded or (None, [])
        same = bool(before and self.entity and before.id == self.entity.id)
        self.portrait.show(lines, Content(), from_top=not same)
        selected = self.entities.selected
        crumbs = [selected.name, *self._trail][-4:-1] if selected else []
        self.query_one("#entity").border_title = Content.assemble(
            *(look.muted(crumb) + Content.styled(" > ", look.MUTED) for crumb in crumbs),
            look.line(self.entity.name, "bold $foreground") if self.entity else "",
        )
        self.refresh_bindings()

    def _entity_failed(self, error: StoreError) -> None:
        self.entity, self._portrayed = None, None
        if isinstance(error, NotFound):
            self._trail = []
        self.portrait.show((), look.failure(error))

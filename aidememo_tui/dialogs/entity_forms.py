"""Renames, describes, relates and merges entities."""

from collections.abc import Callable
from dataclasses import replace

from textual.app import ComposeResult
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Input, Static, TextArea

from aidememo_store.base.caller import Caller
from aidememo_store.base.text import one_line, plural, printable
from aidememo_store.memory.facts.values import FactFilter
from aidememo_store.memory.graph.values import (
    UNKNOWN_TYPE,
    Entity,
    EntityFilter,
    EntityMerge,
    ListedEntity,
    Relation,
)
from aidememo_tui import look
from aidememo_tui.background import act, command, tell, workbench
from aidememo_tui.dialogs.confirm import Confirm
from aidememo_tui.dialogs.dialog import Form, field, value
from aidememo_tui.dialogs.picker import Choice, Picker
from aidememo_tui.dialogs.prompt import Prompt
from aidememo_tui.seat import Seat
from aidememo_tui.undo import recorded, undoable, with_undo_hint
from aidememo_tui.widgets.inputs import NameInput

_TYPES = ["technology", "service", "concept", "person", "team", "project"]
_RELATIONS = ["depends_on", "uses", "part_of", "owned_by", "replaces", "related"]


class EntityForm(Form):
    def __init__(self, entity: Entity, source_id: str | None) -> None:
        """The entity is as that source knows it."""
        super().__init__(f"Edit {entity.name}")
        self._entity, self._source_id = entity, source_id
        kind = "" if entity.entity_type == UNKNOWN_TYPE else entity.entity_type
        self._name_box = Input(entity.name, compact=True)
        self._type = NameInput(kind, "such as service or person", _TYPES)
        self._described = printable(entity.summary or "")
        self._summary = TextArea(self._described, compact=True, id="entity-summary")

    def fields(self) -> ComposeResult:
        yield field("Name", self._name_box)
        yield field("Type", self._type)
        yield field("Summary", self._summary)
        whose = self._source_id and f"for {self._source_id} alone"
        yield Static(look.muted(whose, "an old name stays as an alias"), classes="section")

    def write(self) -> Callable[[Seat], list[str]]:
        old, name = self._entity, self._name_box.value.strip()
        typed = self._type.value.strip() or UNKNOWN_TYPE
        kind = None if typed == old.entity_type else typed
        summary = None if self._summary.text == self._described else self._summary.text

        def save(seat: Seat) -> list[str]:
            graph, caller, commands = seat.store.graph, _for_source(seat, self._source_id), []
            option = _source_option(self._source_id)
            if kind or summary is not None:
                now = graph.describe(caller, old.name, kind, summary)
                text = "--clear" if summary == "" else summary and now.summary
                words = old.name, text, kind and "-t", kind, option
                commands.append(command("entity", "describe", *words))
            if name != old.name:
                graph.rename(caller, old.name, name)
                commands.append(command("entity", "rename", old.name, name, option or "--operator"))
            return [with_undo_hint("Saved"), *commands] if commands else []

        return recorded(self, f"Edited {old.name}", save, beyond_facts=True)


class RelationForm(Form):
    def __init__(self, origin: str, known: list[str], source: NameInput | None) -> None:
        """`source` asks where the relation goes, when every source is in view."""
        super().__init__("Relate", submit="Relate")
        self._origin, self._source = origin, source
        self._type = NameInput("", "such as depends_on or part_of", _RELATIONS)
        self._target = NameInput("", "another entity", known)

    def fields(self) -> ComposeResult:
        yield value("From", look.line(self._origin, "bold"))
        yield field("Relation", self._type)
        yield field("To", self._target)
        if self._source:
            yield field("Source", self._source)

    def write(self) -> Callable[[Seat], list[str]]:
        relation = Relation(self._origin, self._type.value.strip(), self._target.value.strip())
        source_id = self._source.value.strip() if self._source else None

        def save(seat: Seat) -> list[str]:
            seat.store.graph.relate(seat.caller.naming(source_id), *relation)
            same = command("entity", "relate", *relation, _source_option(source_id))
            return [with_undo_hint("Related"), same]

        return recorded(self, f"Related {self._origin}", save, beyond_facts=True)


def _source_option(source_id: str | None) -> str | None:
    return source_id and f"--source-id={source_id}"


def _for_source(seat: Seat, source_id: str | None) -> Caller:
    return replace(seat.caller, source_id=source_id, all_sources=False)


def _with_source(
    node: DOMNode, entity: Entity, then: Callable[[Entity, str | None], object]
) -> None:
    """Go on with the entity as one source knows it, asking which if several in view have it."""

    def choices(seat: Seat) -> list[Choice]:
        graph = seat.store.graph
        return [
            Choice(one, one or "no source", one_line(entity.summaries.get(one, "no summary"), 40))
            for one in graph.users(seat.caller, entity.name)
        ]

    def offer(found: list[Choice]) -> None:
        if len(found) == 1:
            load(found[0].key)
        else:
            title = f"{one_line(entity.name, 40)} in which source?"
            node.app.push_screen(Picker(title, found, "No source has it."), load)

    def load(chosen: str | None) -> None:
        if chosen is not None:
            act(
                node,
                lambda seat: seat.store.graph.get(_for_source(seat, chosen), entity.name),
                lambda known: then(known, chosen or None),
            )

    act(node, choices, offer)


def describe(node: DOMNode, entity: Entity) -> None:
    _with_source(node, entity, lambda *known: node.app.push_screen(EntityForm(*known)))


def relate(node: DOMNode, entity: Entity) -> None:
    def load(seat: Seat) -> tuple[list[str], list[str], str]:
        store, caller = seat.store, seat.caller
        newest = store.facts.newest(caller, FactFilter(entity=entity.name), 1)
        likely = newest[0].source_id if newest else seat.home_source
        sources = [] if caller.source_id else seat.sources()
        return store.graph.names(caller), sources, likely or ""

    def offer(loaded: tuple[list[str], list[str], str]) -> None:
        known, sources, likely = loaded
        source = NameInput(likely, "whose agents will see it", sources) if sources else None
        node.app.push_screen(RelationForm(entity.name, known, source))

    act(node, load, offer)


def unrelate(node: DOMNode, relation: Relation) -> None:
    def remove(seat: Seat) -> list[str]:
        seat.store.graph.unrelate(seat.caller, *relation)
        return [with_undo_hint("Removed the relation"), command("entity", "unrelate", *relation)]

    undoable(node, "Removed the relation", remove, beyond_facts=True)


def alias(node: DOMNode, entity: Entity) -> None:
    def ask(known: Entity, source_id: str | None) -> None:
        stack = workbench(node).undo_stack

        def save(seat: Seat, name: str) -> list[str]:
            def add(seat: Seat) -> list[str]:
                seat.store.graph.alias(_for_source(seat, source_id), known.name, name)
                words = known.name, name, _source_option(source_id)
                return [with_undo_hint("Added the alias"), command("entity", "alias", *words)]

            return stack.record(seat, "Added the alias", add, beyond_facts=True)

        means = "A fact or a search that uses this name will mean $name."
        about = look.keyed(means, name=known.name)
        node.app.push_screen(Prompt("Alias", "Alias", save, submit="Add", about=about))

    _with_source(node, entity, ask)


def merge(node: DOMNode, entity: Entity, merged_into: Callable[[str], object]) -> None:
    """`merged_into` gets the id of the entity that remains."""

    def choices(seat: Seat) -> list[Choice]:
        graph = seat.store.graph
        similar = graph.similar(seat.caller, [entity.name]).get(entity.name, [])
        alike = set(map(str.casefold, similar))
        others = graph.listing(seat.caller, EntityFilter(), "fact-count").entities
        others.sort(key=lambda other: alike.isdisjoint(other.keys))
        return [choice(other, alike) for other in others if other.id != entity.id]

    def choice(other: ListedEntity, alike: set[str]) -> Choice:
        count = plural(other.fact_count, "fact")
        if alike.isdisjoint(other.keys):
            return Choice(other.name, other.name, count)
        hint = Content.styled("looks alike  ", "$text-warning")
        return Choice(other.name, other.name, hint + look.muted(count))

    def offer(found: list[Choice]) -> None:
        title = f"Merge {one_line(entity.name, 40)} into"
        node.app.push_screen(Picker(title, found, "There is no other entity."), plan)

    def plan(into: str | None) -> None:
        if into:
            act(node, lambda s: s.store.graph.plan_merge(s.caller, entity.name, into), ask)

    def ask(planned: EntityMerge) -> None:
        def go_on() -> None:
            act(node, lambda s: s.store.graph.merge(s.caller, entity.name, into), report)

        into = planned.kept.name
        question = look.keyed(
            "Move <$facts> and <$relations> from <$gone> to <$kept>, which has $had?\n\n"
            "This applies to $where. $gone stays as an alias. Undo cannot take it back.",
            facts=plural(planned.gone.fact_count, "fact"),
            relations=plural(planned.relations, "relation"),
            gone=planned.gone.name,
            kept=into,
            where=planned.source_id or "every source",
            had=plural(planned.kept.fact_count, "fact"),
        )
        Confirm("Merge entities", question, "Merge").ask(node, go_on)

    def report(done: EntityMerge) -> None:
        # Or undo would take back the change before it.
        workbench(node).undo_stack.clear()
        merged_into(done.kept.id)
        words = "entity", "merge", done.gone.name, done.kept.name, "--operator"
        tell(node, f"Merged into {done.kept.name}.", command(*words))

    act(node, choices, offer)

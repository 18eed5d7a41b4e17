"""Renames, describes, relates and merges entities."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Input, Static, TextArea

from aidememo_store.facts.values import FactFilter
from aidememo_store.graph.values import UNKNOWN_TYPE, Entity, EntityFilter, Listed, Merge, Relation
from aidememo_store.text import one_line, plural, printable
from aidememo_tui import look
from aidememo_tui.background import act, command, tell
from aidememo_tui.dialogs.confirm import Confirm
from aidememo_tui.dialogs.dialog import Form, field, value
from aidememo_tui.dialogs.picker import Choice, Picker
from aidememo_tui.dialogs.prompt import Prompt
from aidememo_tui.seat import Seat
from aidememo_tui.widgets.inputs import NameInput

_TYPES = ["technology", "service", "concept", "person", "team", "project"]
_RELATIONS = ["depends_on", "uses", "part_of", "owned_by", "replaces", "related"]


class EntityForm(Form):
    def __init__(self, entity: Entity) -> None:
        super().__init__(f"Edit {entity.name}")
        self._entity = entity
        kind = "" if entity.entity_type == UNKNOWN_TYPE else entity.entity_type
        self._name_box = Input(entity.name, compact=True)
        self._type = NameInput(kind, "such as service or person", _TYPES)
        self._described = printable(entity.summary or "")
        self._summary = TextArea(self._described, compact=True, id="entity-summary")

    def fields(self) -> ComposeResult:
        yield field("Name", self._name_box)
        yield field("Type", self._type)
        yield field("Summary", self._summary)
        note = "All sources share this entity. An old name stays as an alias."
        yield Static(look.muted(note), classes="section")

    def write(self) -> Callable[[Seat], list[str]]:
        old, name = self._entity, self._name_box.value.strip()
        typed = self._type.value.strip() or UNKNOWN_TYPE
        kind = None if typed == old.entity_type else typed
        summary = None if self._summary.text == self._described else self._summary.text

        def save(seat: Seat) -> list[str]:
            graph, commands = seat.store.graph, []
            if name != old.name:
                graph.rename(seat.caller, old.name, name)
                commands.append(command("entity", "rename", old.name, name, "--operator"))
            if kind or summary is not None:
                now = graph.describe(seat.caller, old.name, kind, summary)
                text = "--clear" if summary == "" else summary and now.summary
                commands.append(command("entity", "describe", now.name, text, kind and "-t", kind))
            return ["Saved.", *commands] if commands else []

        return save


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
            option = source_id and f"--source-id={source_id}"
            return ["Related.", command("entity", "relate", *relation, option)]

        return save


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
    def report(_: None) -> None:
        tell(node, "Removed the relation.", command("entity", "unrelate", *relation))

    act(node, lambda seat: seat.store.graph.unrelate(seat.caller, *relation), report)


def alias(node: DOMNode, entity: Entity) -> None:
    def save(seat: Seat, name: str) -> list[str]:
        seat.store.graph.alias(seat.caller, entity.name, name)
        return ["Added the alias.", command("entity", "alias", entity.name, name)]

    about = look.keyed("A fact or a search that uses this name will mean $name.", name=entity.name)
    node.app.push_screen(Prompt("Alias", "Alias", save, submit="Add", about=about))


def merge(node: DOMNode, entity: Entity, merged_into: Callable[[str], object]) -> None:
    """`merged_into` gets the id of the entity that remains."""

    def choices(seat: Seat) -> list[Choice]:
        graph = seat.store.graph
        similar = graph.similar(seat.caller, [entity.name]).get(entity.name, [])
        alike = set(map(str.casefold, similar))
        others = graph.listing(seat.caller, EntityFilter(), "fact-count").entities
        others.sort(key=lambda other: alike.isdisjoint(other.keys))
        return [choice(other, alike) for other in others if other.id != entity.id]

    def choice(other: Listed, alike: set[str]) -> Choice:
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

    def ask(planned: Merge) -> None:
        def go_on() -> None:
            act(node, lambda s: s.store.graph.merge(s.caller, entity.name, into), report)

        into = planned.kept.name
        question = look.keyed(
            "Move <$facts> and <$relations> from <$gone> to <$kept>, which has $had?\n\n"
            "This applies to every source. $gone stays as an alias. Undo cannot take it back.",
            facts=plural(planned.gone.fact_count, "fact"),
            relations=plural(planned.relations, "relation"),
            gone=planned.gone.name,
            kept=into,
            had=plural(planned.kept.fact_count, "fact"),
        )
        Confirm("Merge entities", question, "Merge").ask(node, go_on)

    def report(done: Merge) -> None:
        merged_into(done.kept.id)
        words = "entity", "merge", done.gone.name, done.kept.name, "--operator"
        tell(node, f"Merged into {done.kept.name}.", command(*words))

    act(node, choices, offer)

"""Draws an entity: what it is, a narrow tree of its neighbours, and its newest facts."""

from collections import Counter
from typing import NamedTuple

from textual.content import Content

from aidememo_store.base.text import plural
from aidememo_store.memory.facts.values import Fact, FactFilter
from aidememo_store.memory.graph.values import UNKNOWN_TYPE, Entity, ListedEntity, Relation
from aidememo_tui import look
from aidememo_tui.seat import Seat

_FACTS_SHOWN = _NEIGHBOURS_SHOWN = 200
_COMPANIONS_SHOWN = 6
_SUMMARY_LINES = 8
_LINK = "$text-primary"


class EntityLine(NamedTuple):
    key: str
    lines: list[Content]
    entity: str | None = None
    relation: Relation | None = None
    fact_id: str | None = None
    heading: bool = False


def entity_row(entity: ListedEntity, width: int) -> list[Content]:
    kind = look.muted(_type_of(entity)).truncate(11, ellipsis=True, pad=True)
    aside = kind + Content(f"{entity.fact_count:>6,}")
    return [look.spread(look.line(entity.name), aside, width)]


def portray(seat: Seat, name: str, width: int) -> tuple[Entity, list[EntityLine]]:
    around = seat.store.graph.traverse(seat.caller, name, 1, "both", 1 + _NEIGHBOURS_SHOWN)
    entity = around.entities[0]
    facts = seat.store.facts.newest(seat.caller, FactFilter(entity=entity.name), _FACTS_SHOWN)
    lines = [EntityLine("about", _about(entity, width))]
    _add_section(lines, "Neighbourhood", _tree(entity, around.relations, facts))
    if around.omitted:
        hint = "$n more · <aidememo entity show> lists them all"
        lines.append(EntityLine("further", [look.keyed(hint, n=f"{around.omitted:,}")]))
    _add_section(
        lines, "Facts", [EntityLine(f.id, [look.fact_line(f)], fact_id=f.id) for f in facts]
    )
    if (more := entity.fact_count - len(facts)) > 0:
        lines.append(
            EntityLine(
                "more", [look.keyed("$n older · <graph.facts> lists them all", n=f"{more:,}")]
            )
        )
    return entity, lines


def _type_of(entity: Entity | ListedEntity) -> str | None:
    return None if entity.entity_type == UNKNOWN_TYPE else entity.entity_type


def _about(entity: Entity, width: int) -> list[Content]:
    aliases = f"also {', '.join(entity.aliases)}" if entity.aliases else None
    details = look.muted(_type_of(entity), plural(entity.fact_count, "fact"), aliases)
    summary = look.passage(entity.summary_by_source) or look.keyed(
        "No summary yet. <graph.edit> writes one."
    )
    return [*look.clipped(details, width, 3), *look.clipped(summary, width, _SUMMARY_LINES)]


def _add_section(lines: list[EntityLine], title: str, section: list[EntityLine]) -> None:
    if section:
        lines += [
            EntityLine(title, [Content(), Content.styled(title, "bold")], heading=True),
            *section,
        ]


def _tree(entity: Entity, relations: list[Relation], facts: list[Fact]) -> list[EntityLine]:
    """What points at it above, and below what it points at or only shares facts with."""
    inward = [relation for relation in relations if relation.origin != entity.name]
    outward = [relation for relation in relations if relation.origin == entity.name]
    related = {entity.name, *(end for r in relations for end in (r.origin, r.target))}
    shared = Counter(name for fact in facts for name in fact.entities if name not in related)
    lines = []
    for place, relation in enumerate(inward):
        text = Content.assemble(
            ("├─ " if place else "╭─ ", look.MUTED),
            look.line(relation.origin, _LINK),
            " ",
            look.muted(relation.relation_type),
        )
        lines.append(EntityLine(repr(relation), [text], relation.origin, relation))
    below: list[tuple[str, str, str, str, str, Relation | None]]
    below = [(repr(r), "─ ", r.relation_type, " ─▶ ", r.target, r) for r in outward]
    below += [
        (f"with {name}", "┄ ", plural(count, "shared fact"), " ┄┄ ", name, None)
        for name, count in shared.most_common(_COMPANIONS_SHOWN)
    ]
    centre = Content.styled("▼ " if inward else "● ", _LINK) + look.line(entity.name, "bold")
    hint = Content() if relations else look.keyed("  no relations · <graph.relate> adds one")
    lines.append(EntityLine("itself", [centre + hint]))
    for place, (key, stem, label, tip, name, link) in enumerate(below, 1):
        text = Content.assemble(
            (("╰" if place == len(below) else "├") + stem, look.MUTED),
            look.muted(label).truncate(24, ellipsis=True),
            (tip, look.MUTED),
            look.line(name, _LINK),
        )
        lines.append(EntityLine(key, [text], name, link))
    return lines

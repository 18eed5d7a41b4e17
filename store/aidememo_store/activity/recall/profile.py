"""The project profile: a source's current facts by type, as Markdown."""

from aidememo_store.activity.recall.values import ProjectProfile
from aidememo_store.base import markdown
from aidememo_store.base.text import plural
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import Fact
from aidememo_store.memory.graph.values import Entity

SECTIONS = [kind for kind in FactType if kind is not FactType.QUESTION]
FACTS_PER_SECTION = 20
TOP_ENTITIES = 12
STANDING = FactType.DECISION, FactType.CONVENTION, FactType.PATTERN, FactType.PREFERENCE

_CONTRACT = [
    "- This is a view of stored facts, generated when it was asked for.",
    "- Each line cites its fact. Verify it before you rely on it.",
    "- To change the profile, add or supersede facts. Do not edit this text.",
]


def outlasts_its_session(fact: Fact) -> bool:
    """Whether it is about the project, and not just about the work that it was written in."""
    return bool(fact.entities) or not fact.sessions or fact.fact_type in STANDING


def render_profile(
    facts: list[Fact], entities: list[Entity], omitted: int, include_sessions: bool
) -> ProjectProfile:
    text = markdown.document(
        "# AideMemo Project Profile",
        markdown.section("## Evidence Contract", _CONTRACT),
        f"{plural(omitted, 'more fact')} left out. Search, or run `aidememo fact list`."
        if omitted
        else "",
        markdown.section("## Top Entities", list(map(_entity_line, entities))),
        *(
            markdown.section(
                f"## {kind.title()}",
                [_fact_line(fact, include_sessions) for fact in facts if fact.fact_type is kind],
            )
            for kind in SECTIONS
        ),
    )
    return ProjectProfile(len(facts), len(entities), text)


def _entity_line(entity: Entity) -> str:
    name, kind = markdown.paragraph(entity.name), markdown.inline(entity.entity_type)
    summary = markdown.inline(entity.summary or "no summary yet", 160)
    return f"- {name} ({kind}, {entity.fact_count} facts): {summary}"


def _fact_line(fact: Fact, include_sessions: bool) -> str:
    names = markdown.inline(", ".join(fact.entity_names if include_sessions else fact.entities))
    text = markdown.inline(fact.text, 180 + len(fact.heading or ""))
    return f"- `{fact.id}` [{names}] {text} (verify: `aidememo fact get {fact.id}`)"

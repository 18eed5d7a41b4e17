"""Entities, their relations and their history."""

from collections.abc import Sequence

from aidememo_store.base.text import one_line
from aidememo_store.memory.graph.values import Entity, EntityRevision, ListedEntity, Relation
from aidememo_tui.cli.output import Column, Styled, print_fields, print_table
from aidememo_tui.cli.views.cells import time_writer


def arrow(relation: Relation) -> str:
    return one_line("{} --{}--> {}".format(*relation))


def relation_json(relation: Relation) -> dict[str, str]:
    return {"from": relation.origin, "relation_type": relation.relation_type, "to": relation.target}


def print_entities(entities: Sequence[Entity | ListedEntity]) -> None:
    columns = (
        Column("Name", wraps=True),
        Column("Type", "muted"),
        Column("Facts", right=True),
        Column("Tags", "muted"),
    )
    rows = [(e.name, e.entity_type, str(e.fact_count), ", ".join(e.tags)) for e in entities]
    print_table(columns, rows, "No entities. A fact adds those that it names with --entities.")


def print_entity(entity: Entity, relations: Sequence[Relation] = ()) -> None:
    when = time_writer()
    print_fields(
        {
            "ID": Styled(entity.id, "id"),
            "Name": Styled(entity.name, "heading"),
            "Type": entity.entity_type,
            "Aliases": ", ".join(entity.aliases),
            "Tags": ", ".join(entity.tags),
            "Page": entity.source_page,
            "Summary": entity.summary_by_source,
            "Facts": str(entity.fact_count),
            "Relations": "\n".join(map(arrow, relations)),
            "Created": when(entity.created_at),
            "Updated": when(entity.updated_at),
        }
    )


def print_revisions(revisions: Sequence[EntityRevision]) -> None:
    when = time_writer()
    columns = Column("When", "muted"), Column("Change"), Column("By"), Column("Was", wraps=True)
    rows = [
        (
            when(at),
            action,
            actor_id or "",
            " · ".join(filter(None, map(before.get, ("name", "entity_type", "summary")))),
        )
        for at, actor_id, action, before in revisions
    ]
    print_table(columns, rows, "Nothing has been overwritten.")

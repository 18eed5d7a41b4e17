"""A source's own spelling of an entity that other sources have too.

When a bound token brings an entity into its source, the source knows it by that spelling alone,
with an id of its own and none of the details that were written without a source, just as if nobody
else had heard of it. A source that changes only the letter case of a shared name gets one too.
"""

from functools import lru_cache

from sqlalchemy import ColumnElement, ScalarSelect, func, select

from aidememo_store.base.ids import id_at
from aidememo_store.memory.graph.tables import entities, entity_uses


def own_name(source_id: ColumnElement[str] | str | None) -> ScalarSelect[str | None]:
    """For a row of `am_entities`: the source's own name for it, or NULL."""
    uses = entity_uses.alias()
    here = uses.c.entity_num == entities.c.num, uses.c.source_id == source_id
    return select(uses.c.own_name).where(*here).scalar_subquery()


def known_name(source_id: ColumnElement[str] | str | None) -> ColumnElement[str]:
    """For a row of `am_entities`: the name that the source knows it by."""
    return func.coalesce(own_name(source_id), entities.c.name)


@lru_cache(maxsize=4096)
def own_id(source_id: str | None, name: str) -> str:
    """The id for a source's own name. The real id would tell when the entity was first heard of."""
    return id_at(0, of=(source_id, name))

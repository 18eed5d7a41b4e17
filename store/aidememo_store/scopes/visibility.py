"""The one predicate that decides what a caller can see."""

from sqlalchemy import ColumnElement, FromClause, true

from aidememo_store.caller import View


def visible(table: FromClause, view: View, *, by_key: bool = False) -> ColumnElement[bool]:
    """Whether a row of any table with a `source_id` is in the view.

    Pass `by_key` when the statement reaches its rows through their keys: it stops the planner
    from walking the whole source's index instead.
    """
    if view.source_id is None:
        return true()
    source_id = table.c.source_id.concat("") if by_key else table.c.source_id
    return source_id == view.source_id

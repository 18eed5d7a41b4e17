"""The one predicate that decides what a caller can see."""

from sqlalchemy import (
    ClauseElement,
    ColumnElement,
    FromClause,
    Table,
    and_,
    column,
    false,
    func,
    literal,
    select,
    true,
)
from sqlalchemy import table as table_named

from aidememo_store.base.caller import GLOBAL, View
from aidememo_store.base.text import in_lines
from aidememo_store.db.declarations import Export, declaration_of
from aidememo_store.db.functions import Position
from aidememo_store.db.statements import planned
from aidememo_store.db.tables import changes, without_global
from aidememo_store.db.transaction import Transaction

# By name, since the edit guard reads through here and should not wait for the facts' models.
_facts = table_named("am_facts", column("num"), column("source_id"), column("readers"))
_confidants = table_named("am_confidants", column("actor_id"))


def visible(table: FromClause, view: View, *, by_key: bool = False) -> ColumnElement[bool]:
    """Whether a row of any table with a `source_id` is in the view.

    Pass `by_key` when the statement reaches its rows through their keys: it stops the planner
    from walking the whole source's index instead.
    """
    return and_(_in_reach(table, view, by_key), _readable(table, view))


def _in_reach(table: FromClause, view: View, by_key: bool) -> ColumnElement[bool]:
    declared = declaration_of(table) if isinstance(table, Table) else None
    if view.remote and declared and declared.export is Export.CAPTURED:
        return false()
    merges = declared and declared.with_global
    if view.source_id is None:
        return table.c.source_id != GLOBAL if merges and not view.with_global else true()
    source_id = table.c.source_id.concat("") if by_key else table.c.source_id
    if not (merges and view.with_global):
        return source_id == view.source_id
    if by_key:
        return (source_id == view.source_id) | (source_id == _global_for(view.source_id))
    return source_id.in_([literal(view.source_id), _global_for(view.source_id)])


def _global_for(source_id: str) -> ColumnElement[str]:
    """The global source, or NULL for a source that has opted out of it."""
    opted_out = select(without_global).where(without_global.c.source_id == source_id).exists()
    return select(literal(GLOBAL)).where(~opted_out).scalar_subquery()


def _readable(table: FromClause, view: View) -> ColumnElement[bool]:
    if view.actors is None:
        return true()
    if table is changes:
        changed = _facts.alias()
        hidden = changed.c.num == changes.c.num, ~_readable(changed, view)
        return ~select(changed.c.num).where(*hidden).exists()
    if "readers" not in table.c:
        return true()
    listed = [Position(table.c.readers, in_lines([actor])) > 0 for actor in view.actors]
    return table.c.readers.is_(None) | and_(*listed) if listed else table.c.readers.is_(None)


@planned
def _differences(view: View) -> ClauseElement:
    confided = select(_confidants.c.actor_id).where(
        *(_confidants.c.actor_id == actor for actor in (view.actors or ())[:1])
    )
    # Asked whether one exists, PostgreSQL would read every fact in the hope of an early match.
    nearest = select(func.min(_facts.c.source_id)).where(_facts.c.source_id >= GLOBAL)
    published = nearest.scalar_subquery() == _global_for(view.source_id or "")
    return select(false() if view.actors == () else confided.exists(), published)


def plainest(tx: Transaction, view: View) -> View:
    """A view of the same facts that as many callers as possible have, so that they share caches."""
    has_restricted, has_global = tx.rows(_differences(view))[0]
    with_global = view.with_global and bool(has_global or view.source_id is None)
    return View(view.source_id, view.actors if has_restricted else (), with_global)

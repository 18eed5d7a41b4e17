"""Reads and writes what each source says of an entity: its type, summary, page, tags and aliases.

A source reads its own details, and where it has none, those that were written without a source.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter

from sqlalchemy import ClauseElement, ColumnElement, bindparam, func, select, true

from aidememo_store.base.caller import View, all_of
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.graph.tables import entities, entity_details, entity_uses
from aidememo_store.memory.graph.values import UNKNOWN_TYPE, Description, DetailField, EntityDetail

Slots = dict[tuple[DetailField, str], tuple[str | None, int]]
"""For each field and key, a value and its position."""

_SINGLE = DetailField.TYPE, DetailField.SUMMARY, DetailField.PAGE
_LISTS = {
    DetailField.TAG: "tags",
    DetailField.ALIAS: "aliases",
    DetailField.FORMER_NAME: "former_names",
}
OTHER_NAMES = DetailField.ALIAS, DetailField.FORMER_NAME
_detail = entity_details.c
IS_OTHER_NAME = (_detail.field == OTHER_NAMES[0].value) | (_detail.field == OTHER_NAMES[1].value)


def detail_visible(view: View) -> ColumnElement[bool]:
    """Whether a row of `am_entity_details` is in the view, given that its entity is."""
    uses = entity_uses.alias()
    use = select(uses.c.source_id).where(uses.c.entity_num == _detail.entity_num)
    if view.source_id is None:
        hidden = use.where(uses.c.source_id == _detail.source_id, ~visible(uses, view))
        return true() if view.actors is None else (_detail.source_id == "") | ~hidden.exists()
    has_own_name = use.where(uses.c.source_id == view.source_id, uses.c.own_name.is_not(None))
    inherited = (_detail.source_id == "") & ~has_own_name.exists()
    return (_detail.source_id == view.source_id) | inherited


def was_deleted(num: ColumnElement[int], view: View) -> ColumnElement[bool]:
    """Whether an entity has been deleted from any source in the view."""
    marks = select(_detail.key).where(_detail.field == DetailField.DELETED.value)
    return marks.where(_detail.entity_num == num, visible(entity_details, view)).exists()


def last_updated(view: View) -> ColumnElement[int]:
    """For a row of `am_entities`: what `time_updated` gives."""
    num, created_at = entities.c["num", "created_at"]
    later = select(func.max(_detail.at)).where(_detail.entity_num == num, _detail.at > created_at)
    return func.coalesce(later.where(detail_visible(view)).scalar_subquery(), created_at)


def unchanged_since(moment: int, view: View) -> ColumnElement[bool]:
    """Whether a row of `am_entities`, with its details, is older than the moment."""
    return last_updated(view) < moment


@prepared
def _details(view: View) -> ClauseElement:
    found = select(entity_details).where(among(_detail.entity_num, "nums"), detail_visible(view))
    return found.order_by(*entity_details.primary_key)


def load_details(
    tx: Transaction, view: View, nums: Iterable[int]
) -> defaultdict[int, list[EntityDetail]]:
    """Load each entity's details. Those without a source come first."""
    found = defaultdict(list)
    for num, source_id, field, *rest in tx.rows(_details(view), nums=listed(nums)):
        found[num].append(EntityDetail(source_id, DetailField(field), *rest))
    return found


def own_details(tx: Transaction, source_id: str, num: int) -> list[EntityDetail]:
    """The details that this source wrote itself."""
    details = load_details(tx, all_of(source_id), [num])[num]
    return [detail for detail in details if detail.source_id == source_id]


def in_force(details: Sequence[EntityDetail], view: View) -> list[EntityDetail]:
    """The details that hold, one for each slot: the source's own or, across sources, the latest."""
    if view.source_id is None:
        details = sorted((one for one in details if one.value), key=attrgetter("rank"))
    chosen = {detail.slot: detail for detail in details}.values()
    return sorted((one for one in chosen if one.value), key=attrgetter("position", "key"))


def summed_up(details: Sequence[EntityDetail], view: View) -> Description:
    description = Description()
    for detail in in_force(details, view) if details else ():
        if detail.field in _SINGLE:
            setattr(description, detail.field, detail.value)
        elif detail.field in _LISTS:
            getattr(description, _LISTS[detail.field]).append(detail.value)
    return description


def time_updated(created_at: int, details: Sequence[EntityDetail]) -> int:
    return max([created_at, *(one.at for one in details)])


def summary_time(details: Sequence[EntityDetail]) -> int | None:
    return max((one.at for one in details if one.field is DetailField.SUMMARY), default=None)


def description_in(tx: Transaction, source_id: str, num: int) -> Description:
    """An entity's description as one source reads it. "" is no source."""
    view = all_of(source_id)
    return summed_up(load_details(tx, view, [num])[num], view)


def as_slots(description: Description) -> Slots:
    slots: Slots = {
        (field, ""): (value, 0) for field in _SINGLE if (value := getattr(description, field))
    }
    if description.entity_type == UNKNOWN_TYPE:
        del slots[DetailField.TYPE, ""]
    for field, name in _LISTS.items():
        for position, text in enumerate(getattr(description, name)):
            place = position if field is DetailField.TAG else 0
            slots.setdefault((field, text.casefold()), (text, place))
    return slots


def differences(old: Description, new: Description) -> Slots:
    """What to write in order to turn one into the other."""
    had, wanted = as_slots(old), as_slots(new)
    removed: Slots = dict.fromkeys(had.keys() - wanted.keys(), (None, 0))
    return removed | {slot: value for slot, value in wanted.items() if had.get(slot) != value}


def mark(field: DetailField) -> Slots:
    """The slot for a field that holds only a time."""
    return {(field, ""): ("yes", 0)}


@prepared
def _latest() -> ClauseElement:
    return select(func.max(_detail.at)).where(among(_detail.entity_num, "nums"))


def time_of_change(tx: Transaction, *nums: int) -> int:
    """The time for a new detail: now, or just after these entities' last change. The later detail
    wins a merge of stores, so it must not go back with the clock."""
    earlier: int = tx.value(_latest(), nums=listed(nums)) or 0
    return max(tx.now, earlier + 1)


def put_details(tx: Transaction, num: int, details: Iterable[EntityDetail]) -> None:
    for one in details:
        key = {"source_id": one.source_id, "field": one.field.value, "key": one.key}
        tx.delete(entity_details, entity_num=num, **key)
        said = {"value": one.value, "position": one.position, "at": one.at}
        tx.insert(entity_details, entity_num=num, **key, **said)


def write_details(tx: Transaction, source_id: str, num: int, slots: Slots, at: int) -> None:
    details = (EntityDetail(source_id, *slot, *said, at) for slot, said in slots.items())
    put_details(tx, num, details)


def drop_details(tx: Transaction, source_id: str, num: int) -> None:
    """Delete a source's details without a trace, so that no other store learns of it."""
    tx.delete(entity_details, entity_num=num, source_id=source_id)


@prepared
def _last_deletion() -> ClauseElement:
    return select(func.max(_detail.at)).where(
        among(_detail.entity_num, "nums"),
        _detail.source_id == bindparam("source"),
        _detail.field == DetailField.DELETED.value,
    )


def last_deletion(tx: Transaction, source_id: str, nums: Iterable[int]) -> int:
    """When any of these entities was last deleted from the source; -1 if never."""
    at: int | None = tx.value(_last_deletion(), nums=listed(nums), source=source_id)
    return -1 if at is None else at

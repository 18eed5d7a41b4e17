"""Lists the newest facts so that a bulk read never crowds out what people and agents wrote."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.values import Fact, FactFilter

if TYPE_CHECKING:
    from aidememo_store.memory.facts.service import Facts


def written_first(
    facts: "Facts", caller: Caller, where: FactFilter, limit: int | None, newest: list[Fact]
) -> list[Fact]:
    """Mend the `newest` facts for a filter, so that those of pages get only the room left over."""
    from_pages = [fact for fact in newest if fact.is_from_page]
    if from_pages and len(newest) == limit:
        return [*facts.newest(caller, where._replace(no_pages=True), limit), *from_pages][:limit]
    return written(newest) + from_pages


def written(facts: Iterable[Fact]) -> list[Fact]:
    return [fact for fact in facts if not fact.is_from_page]

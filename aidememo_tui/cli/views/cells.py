"""Ids and times: short for a person, exact for a script."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from aidememo_store.base.ids import short_id
from aidememo_store.base.settings import Settings
from aidememo_store.base.times import SECOND, rfc3339, to_datetime
from aidememo_tui.cli.output import Styled, on_terminal

if TYPE_CHECKING:
    from aidememo_store.store import Store


def listed_id(full_id: str) -> str:
    return short_id(full_id) if on_terminal() else full_id


def type_cell(fact_type: str) -> Styled:
    return Styled(fact_type, f"type.{fact_type}")


def time_writer(store: "Store") -> Callable[[int], str]:
    return times_for(store.settings)


def times_for(settings: Settings) -> Callable[[int], str]:
    zone = settings.zone()
    if not on_terminal():
        return lambda moment: rfc3339(moment // SECOND * SECOND, zone)
    return lambda moment: f"{to_datetime(moment).astimezone(zone):%Y-%m-%d %H:%M}"

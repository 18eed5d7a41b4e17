"""Ids and times: short for a person, exact for a script."""

from collections.abc import Callable

from aidememo_store.base.ids import short_id
from aidememo_store.base.settings import Settings
from aidememo_store.base.times import SECOND, rfc3339, to_datetime
from aidememo_tui.cli.output import Styled, on_terminal


def listed_id(full_id: str) -> str:
    return short_id(full_id) if on_terminal() else full_id


def type_cell(fact_type: str) -> Styled:
    return Styled(fact_type, f"type.{fact_type}")


def time_writer() -> Callable[[int], str]:
    """Return a function that writes a moment in the configured time zone."""
    zone = Settings.load().zone()
    if not on_terminal():
        return lambda moment: rfc3339(moment // SECOND * SECOND, zone)
    return lambda moment: f"{to_datetime(moment).astimezone(zone):%Y-%m-%d %H:%M}"

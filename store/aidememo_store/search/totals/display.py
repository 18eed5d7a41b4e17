"""How values read. Nothing is rounded."""

from datetime import date, datetime, tzinfo
from decimal import Decimal

from babel.numbers import get_currency_precision

from aidememo_store.base.text import plural
from aidememo_store.base.times import SECOND, to_datetime
from aidememo_store.search.totals.values import SECONDS


def amount(value: Decimal, unit: str) -> str:
    """Seconds, money, or a number of events or dates."""
    if unit == SECONDS:
        return _duration(value)
    if unit.islower():
        return plural(int(value), unit.removesuffix("s"))
    places = max(get_currency_precision(unit), len(_plain(value).partition(".")[2]))
    return f"{unit} {value or abs(value):,.{places}f}"


def _plain(value: Decimal) -> str:
    digits = f"{value:,f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def _duration(seconds: Decimal) -> str:
    """Write a length of time, in hours at most, because "3 d" of work reads as three shifts."""
    if 0 < seconds < 1:
        return f"{_plain(seconds * 1000)} ms"
    minutes, rest = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    parts = ((hours, "h"), (minutes, "min"), (rest, "s"))
    return " ".join(f"{_plain(value)} {unit}" for value, unit in parts if value) or "0 s"


def day_of(moment: int, zone: tzinfo) -> date:
    return datetime.fromtimestamp(moment // SECOND, zone).date()


def local_time(moment: int, zone: tzinfo) -> str:
    return to_datetime(moment).astimezone(zone).isoformat(timespec="seconds")


def zone_name(zone: tzinfo, now: int) -> str:
    # A zone read from a file has no name, only the abbreviation that is in force.
    return getattr(zone, "key", None) or to_datetime(now).astimezone(zone).tzname() or "local time"

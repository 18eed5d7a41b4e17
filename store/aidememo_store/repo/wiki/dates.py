"""Reads the date of a page."""

import re
from contextlib import suppress
from datetime import datetime

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import quoted
from aidememo_store.base.times import Zone, parse_time
from aidememo_store.search.totals.dates import read_dates


def moment(text: str, key: str, zone: Zone) -> int:
    with suppress(ValueError):
        return parse_time(datetime.fromisoformat(text.upper()).isoformat(), key, 0, zone)
    # A page outlives the day that it was written, so "yesterday" and "May 4" name no date.
    readings = read_dates(text, 0, zone())
    if readings and re.search(r"[0-9]{4}", text[readings[0].start : readings[0].end]):
        if not readings[0].doubt:
            return int(readings[0].value)
        raise InvalidInput(f"{key} {quoted(text)}: {readings[0].doubt}; write YYYY-MM-DD")
    raise InvalidInput(f"{key} {quoted(text)} is not a date; write YYYY-MM-DD")

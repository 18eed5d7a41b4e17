"""Time windows such as `7d`."""

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.times import parse_duration


def parse_window_ms(window: str) -> int:
    try:
        return parse_duration(window, "window")
    except InvalidInput as error:
        raise ValueError(str(error)) from None

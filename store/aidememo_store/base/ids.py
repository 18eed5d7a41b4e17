"""Public ids are ULIDs; those of sessions and handoffs carry their kind as a prefix."""

import secrets
import time
from bisect import bisect_left
from hashlib import blake2b

from ulid import ULID

ULID_LENGTH = 26
SHORT_LENGTH = 6
SESSION_PREFIX = "session-"
HANDOFF_PREFIX = "handoff-"

_DIGITS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_ENDINGS = [first + second for first in _DIGITS for second in _DIGITS]


def new_id(prefix: str = "") -> str:
    # ULID() counts up within a millisecond, which would run into the endings that a batch takes.
    return prefix + str(ULID.from_int(time.time_ns() // 1_000_000 << 80 | secrets.randbits(80)))


def id_at(moment: int, *, after: str | None = None, of: object = None) -> str:
    """An id that sorts by a moment, and later than `after` whatever the clocks have done.
    With `of` it is not random: the same value always gives the same id."""
    moment = max(moment, ULID.from_str(after).milliseconds + 1 if after else 0)
    ending = secrets.token_bytes(10) if of is None else blake2b(ascii(of).encode()).digest()[:10]
    return str(ULID(moment.to_bytes(6) + ending))


def new_ids(count: int) -> list[str]:
    """Make ascending ids. Encoding a ULID is slow, so a batch counts up in the last two digits."""
    ids: list[str] = []
    while len(ids) < count:
        first = new_id()
        start = bisect_left(_ENDINGS, first[-2:])
        ids += [first[:-2] + ending for ending in _ENDINGS[start : start + count - len(ids)]]
    return sorted(ids)


def short_id(full_id: str) -> str:
    """The end of an id, which lists and Markdown show. It works wherever the full id does."""
    return full_id[-SHORT_LENGTH:]

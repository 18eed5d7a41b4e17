"""A place in one store's log, as a ULID, which is what AideMemo's clients keep."""

from hashlib import blake2b

from sqlalchemy import select
from ulid import ULID

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import quoted
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Row, Transaction

MARKED = "seq", "at", "kind", "action", "num"


def cursor_of(change: Row | None) -> str:
    """Encode a change's `MARKED` columns. The digest tells this log from a restored one."""
    digest = blake2b(ascii(tuple(change or ())).encode(), digest_size=10).digest()
    return str(ULID((change[0] if change else 0).to_bytes(6) + digest))


def cursor_at(tx: Transaction, seq: int) -> str:
    return cursor_of(tx.first(select(*changes.c[MARKED]).where(changes.c.seq == seq)))


def place_of(tx: Transaction, cursor: str) -> int | None:
    """The number of the change that a cursor names, or None if this store's log lacks it."""
    try:
        seq = ULID.from_str(cursor.upper()).milliseconds
    except ValueError:
        raise InvalidInput(f"the cursor {quoted(cursor)} is not a ULID") from None
    return seq if cursor_at(tx, seq) == cursor.upper() else None

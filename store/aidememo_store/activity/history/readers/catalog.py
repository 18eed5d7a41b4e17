"""Finds a client's reader."""

from pkgutil import resolve_name

from aidememo_store.activity.history.readers.reader import Reader


def reader_of(client: str) -> Reader:
    """The reader of one of `CLIENT_TITLES`. Its module is named as the client."""
    reader: Reader = resolve_name(f"{__package__}.{client}:{client.title()}Reader")()
    return reader

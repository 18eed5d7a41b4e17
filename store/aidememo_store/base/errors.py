"""The errors that the store raises. Each message is one line that names the cause."""

from typing import ClassVar

RESTORE_ADVICE = "'aidememo backup restore FOLDER --force' puts a backup in its place"


class StoreError(Exception):
    """Anything that the store refuses or cannot do. Nothing was written."""

    kind: ClassVar[str] = "internal"


class InvalidInput(StoreError):
    """The request is malformed, over a limit, or breaks a rule."""

    kind = "invalid_input"


class Impersonation(InvalidInput):
    """A bound token named another source or actor."""


class NotFound(StoreError):
    """The record does not exist, or the caller cannot see it."""

    kind = "not_found"


class NoStore(NotFound):
    """There is no store in the file or the database that was named."""

    def __init__(self, location: object) -> None:
        super().__init__(f"there is no store at {location}; the first write to it creates it")


class Conflict(StoreError):
    """Someone else changed the record first."""

    kind = "conflict"


class Unavailable(StoreError):
    """The database or a port cannot be opened, read or written."""

    kind = "unavailable"


class ReadOnly(Unavailable):
    """The store can be read from here but not written, as in a sandbox."""


class Damaged(Unavailable):
    """A file is not as it was written."""

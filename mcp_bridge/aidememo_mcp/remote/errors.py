"""How the store's errors cross HTTP, and those that only HTTP has."""

from aidememo_store.base.errors import Conflict, InvalidInput, NotFound, StoreError, Unavailable


class Unreachable(Unavailable):
    """The server gave no verdict. A command may or may not have run, and is safe to repeat."""


class Denied(InvalidInput):
    """The token is unknown, or not for this project."""

    kind = "forbidden"


class TooLarge(InvalidInput):
    kind = "too_large"


_STATUSES: dict[type[StoreError], int] = {
    Denied: 403,
    TooLarge: 413,
    InvalidInput: 400,
    NotFound: 404,
    Conflict: 409,
    Unavailable: 503,
    StoreError: 500,
}
_TRY_LATER = 408, 429


def status_of(error: StoreError) -> int:
    return next(status for kind, status in _STATUSES.items() if isinstance(error, kind))


def error_for(status: int) -> type[StoreError]:
    if status >= 500 or status in _TRY_LATER:
        return Unreachable
    return next((kind for kind, known in _STATUSES.items() if known == status), InvalidInput)

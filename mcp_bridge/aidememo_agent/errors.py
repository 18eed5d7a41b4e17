"""What the SDK raises."""

from collections.abc import Mapping
from json import JSONDecodeError
from typing import Any

from aidememo_store.base.errors import StoreError


class AideMemoUnavailable(RuntimeError):
    """Any refusal or failure. `kind` tells them apart, as a tool's `error_kind` does."""

    def __init__(self, message: str, kind: str = StoreError.kind) -> None:
        super().__init__(message)
        self.kind = kind


CLIENT_ERRORS = (AideMemoUnavailable, OSError, JSONDecodeError, RuntimeError)


class _Translated:
    """Turns the store's errors into the one that AideMemo's callers catch."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, StoreError):
            raise AideMemoUnavailable(str(error), error.kind) from error


translated = _Translated()


def check_keywords(given: Mapping[str, Any], declared: type) -> Mapping[str, Any]:
    """Refuse an unknown keyword. A tool would ignore it, and a misspelt field pass for saved."""
    if unknown := given.keys() - declared.__annotations__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    return given

"""What the SDK returns is handed to agents, so its invisible characters are marked."""

from collections.abc import Callable
from functools import wraps
from inspect import isfunction
from typing import Any, TypeVar

from aidememo_store.base.invisible import marked_throughout

C = TypeVar("C", bound=type)


def marks_replies(methods: C) -> C:
    """Mark what each public method of a class returns."""
    for name, method in list(vars(methods).items()):
        if isfunction(method) and not name.startswith("_"):
            setattr(methods, name, _marking(method))
    return methods


def _marking(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def marking(*args: Any, **kwargs: Any) -> Any:
        return marked_throughout(method(*args, **kwargs))

    return marking

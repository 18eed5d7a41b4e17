"""The blocks of docs/methods.md, from the SDK's signatures and docstrings."""

import inspect
import re
from typing import Unpack, get_args, get_origin

from aidememo_agent import AideMemoClient, Memory

# They serve the SDK's own parts.
_PLUMBING = "call", "at_store", "writing"


def _parameters(function):
    """Names and defaults, with the keys of a `**TypedDict` spelled out."""
    for one in inspect.signature(function).parameters.values():
        if get_origin(one.annotation) is Unpack:
            keys = get_args(one.annotation)[0].__annotations__
            yield from (inspect.Parameter(key, one.KEYWORD_ONLY, default=...) for key in keys)
        elif one.name != "self":
            yield one.replace(annotation=one.empty)


def _method(name, function):
    call = str(inspect.Signature(list(_parameters(function))))
    call = re.sub(r"\bEllipsis\b|FactFilter\(.*?\)(?=, explain)", "…", call)
    returned = inspect.formatannotation(inspect.signature(function).return_annotation)
    returned = re.sub(r"\b(\w+\.)+", "", returned).replace("dict[str, Any]", "dict")
    about = " ".join((function.__doc__ or "").split())
    return f"- `{name}{call}` → `{returned}`{'. ' * bool(about)}{about}"


def _methods(owner, inherited_by=object):
    """Those that `inherited_by` has in just the same way are left to it."""
    return "\n".join(
        _method(name, function)
        for name, function in inspect.getmembers(owner, inspect.isroutine)
        if not name.startswith("_")
        and name not in _PLUMBING
        and function is not getattr(inherited_by, name, None)
    )


def blocks():
    yield "# Methods"
    yield (
        "This page is generated. [Python SDK](sdk.md) explains what all methods share. `…` is an "
        "optional keyword."
    )
    yield "## `Memory`"
    yield _methods(Memory)
    for name, part in vars(Memory(client=None)).items():
        yield f"## `memory.{name}`"
        if name == "client":
            yield "It also has the canvas, profile and handoff methods above."
        yield _methods(AideMemoClient, Memory) if name == "client" else _methods(type(part))

"""Tool parameters: one declaration gives the JSON schema and reads what agents really send."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

from aidememo_store.base import limits
from aidememo_store.base.argument_names import is_about_readers, plain, resembling
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import quoted

Schema = dict[str, Any]

_NOT_GIVEN: tuple[object, ...] = None, "", [], (), {}
_NAMES_SHOWN = 10


class Arguments(SimpleNamespace):
    """The value of each parameter, as an attribute."""

    __slots__ = ("ignored",)
    """The names that no parameter took. A slot, so that `vars` leaves it out."""


class _Required:
    pass


REQUIRED = _Required()


@dataclass(frozen=True)
class Parameter:
    schema: Schema
    read: Callable[[Any], Any]
    """Converts a value, or raises ValueError or TypeError."""
    expected: str
    default: Any = None
    aliases: tuple[str, ...] = field(default=(), kw_only=True)
    listed: bool = field(default=True, kw_only=True)
    """Unlisted parameters work, and cost the agent's context nothing."""
    keeps_empty: bool = field(default=False, kw_only=True)
    """An empty string is a value, as it is for a required parameter."""


Parameters = Mapping[str, Parameter]


def object_schema(parameters: Parameters) -> Schema:
    properties = {name: p.schema for name, p in parameters.items() if p.listed}
    required = [name for name, parameter in parameters.items() if parameter.default is REQUIRED]
    return {
        "type": "object",
        "properties": properties,
        **({"required": required} if required else {}),
    }


def read_arguments(parameters: Parameters, given: Mapping[str, Any]) -> Arguments:
    """Read and check each parameter's value. Null or an empty string means the default. Undeclared
    arguments are ignored, unless that could show a text to more readers than were meant."""
    for name in given.keys() - parameters.keys():
        if given[name] and is_about_readers(str(name)):
            raise InvalidInput(
                f"{quoted(name)} is not taken here; give visibility or shared_with with each fact"
            )
    values = {}
    for name, parameter in parameters.items():
        value = given.get(name)
        for alias in parameter.aliases:
            value = given.get(alias) if value is None else value
        if value is None and parameter.default is REQUIRED:
            raise InvalidInput(f"{name} is required")
        keeps_empty = parameter.keeps_empty or parameter.default is REQUIRED
        if value is None or (value == "" and not keeps_empty):
            values[name] = parameter.default
            continue
        try:
            values[name] = parameter.read(value)
        except UnicodeError:
            raise InvalidInput(f"{name} is not valid Unicode") from None
        except (ValueError, TypeError, OverflowError, RecursionError):
            shown = _shown(value)
            raise InvalidInput(f"{name} must be {parameter.expected}, not {shown}") from None
    args = Arguments(**values)
    args.ignored = ()
    return args


def read_call(parameters: Parameters, given: Mapping[str, Any]) -> Arguments:
    """As `read_arguments`, for names that an agent or a person chose. `ignored_notices` reports
    those that mean nothing here."""
    given, ignored = respelled(parameters, given)
    args = read_arguments(parameters, given)
    args.ignored = ignored
    return args


def respelled(
    parameters: Parameters, given: Mapping[str, Any]
) -> tuple[Mapping[str, Any], list[str]]:
    """The arguments under their parameters' names, and the names that no parameter has. An alias
    or another letter case is taken, and a near miss is refused."""
    unknown = [name for name in given if name not in parameters and given[name] not in _NOT_GIVEN]
    if not unknown:
        return given, []
    renamed = dict(given)
    ignored = [str(name) for name in unknown if not _rename(name, parameters, renamed)]
    for name in ignored:
        _refuse_near_miss(name, parameters, renamed)
    return renamed, ignored


def ignored_notices(args: Arguments) -> list[str]:
    """Names the arguments that `read_call` ignored, those of a list's objects too."""
    names = dict.fromkeys(args.ignored)
    for key, items in vars(args).items():
        if type(items) is list and items and isinstance(items[0], Arguments):
            names |= dict.fromkeys(f"{key}[].{name}" for item in items for name in item.ignored)
    return [f"Ignored, because no such argument exists: {_listed([*names])}."] if names else []


def _spellings(parameters: Parameters) -> dict[str, str]:
    """Each name and alias, with its parameter's name."""
    return {one: name for name, p in parameters.items() for one in (name, *p.aliases)}


def _rename(name: str, parameters: Parameters, given: dict[str, Any]) -> bool:
    """Move a value to the parameter that it names by an alias or in another case, if any."""
    spellings = {plain(one): meant for one, meant in _spellings(parameters).items()}
    if (meant := spellings.get(plain(str(name)))) is None:
        return False
    if given.get(meant) not in (*_NOT_GIVEN, given[name]):
        raise InvalidInput(f"{quoted(name)} is {meant}, which is also given with another value")
    given[meant] = given.pop(name)
    return True


def _refuse_near_miss(name: str, parameters: Parameters, given: Mapping[str, Any]) -> None:
    unused = {
        one: meant
        for one, meant in _spellings(parameters).items()
        if given.get(meant) in _NOT_GIVEN
    }
    if meant := dict.fromkeys(unused[one] for one in resembling(name, unused)):
        raise InvalidInput(
            f"there is no argument {quoted(name)}; did you mean {' or '.join(meant)}?"
        )
    if given.get(name) and "dry_run" not in parameters and plain(name).startswith("dry"):
        raise InvalidInput(f"{quoted(name)} is not taken here: this call has no dry run")


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(map(quoted, names[:_NAMES_SHOWN])) + more


def _shown(value: object) -> str:
    if isinstance(value, str):
        return quoted(value)
    is_small = isinstance(value, int | float) and abs(value) < 10**30
    return json.dumps(value) if is_small else f"this {type(value).__name__}"


def _schema(kind: str, about: str, default: Any = None, **more: Any) -> Schema:
    described = {"description": about} if about else {}
    shown = {} if default in (None, False, REQUIRED, ()) else {"default": default}
    return {"type": kind, **described, **shown, **more}


def _text(value: Any) -> str:
    if isinstance(value, str):
        if not value.isascii():
            # Raises for half a surrogate pair, which no reply could repeat.
            value.encode()
        return value
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise TypeError
    return str(value)


def _number(value: Any) -> float:
    if isinstance(value, bool) or not math.isfinite(number := float(value)):
        raise ValueError
    return number


def _integer(value: Any) -> int:
    if type(value) is int:
        return value
    if not (number := _number(value)).is_integer():
        raise ValueError
    return int(number)


_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def _boolean(value: Any) -> bool:
    if isinstance(value, bool):
        return value
    if (truth := _TRUTH.get(_text(value).strip().lower())) is None:
        raise ValueError
    return truth


def _list(value: Any) -> list[Any] | tuple[Any, ...]:
    if isinstance(value, str):
        value = json.loads(value)
    if not isinstance(value, list | tuple):
        raise TypeError
    return value


def _texts(value: Any) -> list[str]:
    if isinstance(value, str):
        try:
            value = _list(value)
        except (ValueError, TypeError):
            value = value.split(",")
    return [_text(item) for item in _list(value)]


def text(about: str = "", default: Any = None, **options: Any) -> Parameter:
    return Parameter(_schema("string", about, default), _text, "text", default, **options)


def choice(
    names: tuple[str, ...], about: str = "", default: Any = None, **options: Any
) -> Parameter:
    def read(value: Any) -> str:
        return names[names.index(_text(value).strip().lower())]

    schema = _schema("string", about, default, enum=list(names))
    return Parameter(schema, read, f"one of {', '.join(names)}", default, **options)


def count(about: str = "", default: int | None = None, **options: Any) -> Parameter:
    def read(value: Any) -> int:
        if not 0 <= (number := _integer(value)) <= limits.LARGEST_COUNT:
            raise ValueError
        return number

    expected = f"a whole number from 0 to {limits.LARGEST_COUNT:,}"
    return Parameter(_schema("integer", about, default), read, expected, default, **options)


def number(about: str = "", default: float | None = None, **options: Any) -> Parameter:
    return Parameter(_schema("number", about, default), _number, "a number", default, **options)


def flag(about: str = "", default: Any = False, **options: Any) -> Parameter:
    schema = _schema("boolean", about, default)
    return Parameter(schema, _boolean, "true or false", default, **options)


def moment(about: str = "", **options: Any) -> Parameter:
    def read(value: Any) -> int | str:
        return value if isinstance(value, str) else _integer(value)

    return Parameter(_schema("string", about), read, "a time", **options)


def texts(about: str = "", default: Any = (), **options: Any) -> Parameter:
    schema = _schema("array", about, items={"type": "string"})
    return Parameter(schema, _texts, "a list of texts", default, **options)


def mapping(about: str = "", **options: Any) -> Parameter:
    """Any JSON object."""

    def read(value: Any) -> dict[str, Any]:
        text = value if isinstance(value, str) else json.dumps(value)
        if not isinstance(value := json.loads(text), dict):
            raise TypeError
        return value

    return Parameter(_schema("object", about), read, "a JSON object", **options)


def records(
    fields: Parameters,
    name: str,
    about: str = "",
    read_item: Callable[[Parameters, Mapping[str, Any]], Arguments] = read_arguments,
) -> Parameter:
    """A required list of objects."""

    defaults = {key: field.default for key, field in fields.items()}
    required = {key for key, default in defaults.items() if default is REQUIRED}

    @lru_cache(maxsize=64)
    def needed(given: tuple[str, ...]) -> Parameters:
        """The fields to read for these names. An object gives few of the many that it may."""
        if not fields.keys() >= set(given):
            return fields
        return {key: field for key, field in fields.items() if key in given or key in required}

    def read(value: Any) -> list[Arguments]:
        items = _list(value)
        limits.check_batch(len(items))
        read_items: list[Arguments] = []
        try:
            for item in items:
                if not isinstance(item, Mapping):
                    raise InvalidInput("must be an object")
                args = read_item(needed(tuple(item)), item)
                vars(args).update(defaults | vars(args))
                read_items.append(args)
        except InvalidInput as error:
            raise InvalidInput(f"{name}[{len(read_items)}]: {error}") from None
        return read_items

    schema = _schema("array", about, items=object_schema(fields))
    return Parameter(schema, read, "a list of objects", REQUIRED)

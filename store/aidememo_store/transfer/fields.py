"""The kinds of value in a record. Validating one checks it and takes credentials out of it."""

import re
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.ids import HANDOFF_PREFIX, SESSION_PREFIX
from aidememo_store.base.limits import LARGEST_COUNT
from aidememo_store.base.redaction import Redactor
from aidememo_store.base.text import quoted, without_controls
from aidememo_store.base.times import Zone, parse_recorded_time
from aidememo_store.memory.facts.kinds import parse_kind
from aidememo_store.memory.facts.optional import Capsule
from aidememo_store.memory.facts.types import parse_type
from aidememo_store.transfer.values import TEXT_BYTES

_ULID = re.compile("[0-7][0-9A-HJKMNP-TV-Z]{25}")


class RecordContext(NamedTuple):
    """What validating a record needs from the store that takes it."""

    redactor: Redactor
    zone: Zone


def _context(info: ValidationInfo) -> RecordContext:
    assert isinstance(info.context, RecordContext)
    return info.context


def _redactor(info: ValidationInfo) -> Redactor:
    return _context(info).redactor


def _text(text: str, info: ValidationInfo) -> str:
    """Redact a text. Another store has taken it, so it is not held to the limit of a new fact."""
    return _redactor(info).text(text.replace("\0", "␀"), info.field_name or "text", TEXT_BYTES)


def _label(name: str, info: ValidationInfo) -> str:
    return _tidied(_redactor(info), name, info.field_name or "name")


@lru_cache(maxsize=4096)
def _tidied(redactor: Redactor, name: str, what: str) -> str:
    """Make a name printable, since AideMemo allows any character in one, and blank ones."""
    tidy = name if name.isprintable() else without_controls(" ".join(name.split()))
    return redactor.name(tidy, what) or ""


def _optional_name(name: str | None, info: ValidationInfo) -> str | None:
    return (name and _label(name, info)) or None


def _name(name: str, info: ValidationInfo) -> str:
    if not (name := _label(name, info)):
        raise InvalidInput(f"{info.field_name} is blank")
    return name


def _distinct(names: list[str]) -> list[str]:
    if len(names) > 1:
        names = list({name.casefold(): name for name in reversed(names)}.values())[::-1]
    return list(filter(None, names))


def _moment(when: Any, info: ValidationInfo) -> Any:
    if type(when) not in (int, str):
        return when
    return parse_recorded_time(when, info.field_name or "time", _context(info).zone)


def _id_after(prefix: str) -> AfterValidator:
    def check(text: str, info: ValidationInfo) -> str:
        ending = text.strip().upper().removeprefix(prefix.upper())
        if not _ULID.fullmatch(ending):
            raise InvalidInput(f"{info.field_name} {quoted(text)} is not {prefix}a ULID")
        return prefix + ending

    return AfterValidator(check)


def _json(value: Any, info: ValidationInfo) -> Any:
    return _redactor(info).json(value, info.field_name or "value", TEXT_BYTES) or None


Text = Annotated[str, AfterValidator(_text)]
Name = Annotated[str, AfterValidator(_name)]
OptionalName = Annotated[str | None, AfterValidator(_optional_name)]
Labels = Annotated[list[Annotated[str, AfterValidator(_label)]], AfterValidator(_distinct)]
Moment = Annotated[int, BeforeValidator(_moment), Field(strict=True)]
Count = Annotated[int, Field(ge=0, le=LARGEST_COUNT)]
Int64 = Annotated[int, Field(ge=-(2**63), lt=2**63)]
Share = Annotated[
    float, Field(allow_inf_nan=False), AfterValidator(lambda v: min(max(v, 0.0), 1.0))
]
TypeName = Annotated[str, AfterValidator(lambda name: parse_type(name).value)]
Digest = Annotated[str, Field(pattern="^[0-9a-f]{16}$")]
"""In hexadecimal, because many JSON tools round 64-bit numbers."""
Id = Annotated[str, _id_after("")]
SessionId = Annotated[str, _id_after(SESSION_PREFIX)]
HandoffId = Annotated[str, _id_after(HANDOFF_PREFIX)]
KindName = Annotated[str, AfterValidator(parse_kind)]
ReaderNames = Annotated[tuple[Name, ...], AfterValidator(lambda names: tuple(sorted(set(names))))]
JsonObject = Annotated[dict[str, Any], AfterValidator(_json)]
CapsuleParts = Annotated[Capsule, AfterValidator(_json)]

"""Where a store is: an SQLite file, or a PostgreSQL database."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import quoted

_URL = re.compile(r"\s*([a-z][a-z0-9]+)(\+\w+)?://", re.IGNORECASE)
_NO_PATH = re.compile(r"^postgres(ql)?:/|(^|\s)(host|dbname|password|service)\s*=", re.IGNORECASE)
_IN_TEXT = re.compile(r"postgres(?:ql)?(?:\+\w+)?:/(?:.{0,4096}@)?\S*", re.IGNORECASE)
# Up to the last @, since people leave a password's own @, / and ? unescaped.
_PASSWORD_BEFORE_HOST = re.compile(r"\A([^:]*+://?[^:/@]*+):.*@", re.DOTALL)
_PASSWORD_PARAMETER = re.compile(r"(?<=[?&])(?:ssl)?password=[^&]*(?:&|$)", re.IGNORECASE)


@dataclass(frozen=True)
class DatabaseUrl:
    """A PostgreSQL address. However it is printed, it leaves its password out."""

    with_password: str

    def __str__(self) -> str:
        return _without_password(self.with_password)

    __repr__ = __str__


Location = Path | DatabaseUrl

IfMissing = Literal["create", "defer", "empty", "refuse"]
"""What opening does where there is no store: create one now, read as empty until the first write
creates one, use an empty one that is then thrown away, or raise `NoStore`."""


def without_passwords(text: str) -> str:
    """Remove the passwords from any database addresses in a setting or a message."""
    return _IN_TEXT.sub(lambda url: _without_password(url[0]), text)


def _without_password(url: str) -> str:
    return _PASSWORD_BEFORE_HOST.sub(r"\1@", _PASSWORD_PARAMETER.sub("", url)).rstrip("?&")


def parse_location(text: str | Location) -> Location:
    if isinstance(text, DatabaseUrl):
        return text
    if url := _URL.match(str(text)):
        if url[1].lower() not in ("postgresql", "postgres"):
            raise InvalidInput(f"{url[1]}:// is not supported; a store is a file or postgresql://")
        return DatabaseUrl("postgresql://" + str(text)[url.end() :].strip())
    if _NO_PATH.search(str(text)):
        raise InvalidInput("write a database's address as postgresql://USER@HOST/DATABASE")
    try:
        return Path(text).expanduser().absolute()
    except RuntimeError:
        raise InvalidInput(f"there is no home folder for {quoted(str(text))}") from None


def may_exist(location: Location) -> bool:
    """False for a missing file. Only opening a database tells whether that is there."""
    return not isinstance(location, Path) or location.is_file()


def same_store(one: Location, other: Location) -> bool:
    if isinstance(one, Path) and isinstance(other, Path):
        return one.resolve() == other.resolve()
    return str(one) == str(other)


def password_notices(location: Location) -> list[str]:
    """Warn that the address's password, if it has one, is not saved with it."""
    if for_a_child(location) == str(location):
        return []
    return ["the database's password is not saved; put it in ~/.pgpass, or set PGPASSWORD"]


def for_a_child(location: Location) -> str:
    """The location with its password, for the environment of a process that is to open it."""
    return location.with_password if isinstance(location, DatabaseUrl) else str(location)

"""A fact's optional fields. Facts, drafts, edits and shared facts inherit them from here.

To add one: declare it below, give `FactRow` its column with a migration, and name it in `FactState`
and `FactRecord`, which are the export format. Storing, loading, history, undo, superseding,
replies, sync and remote send follow from here. Purge erases it if its column is declared as prose.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Annotated, Any, NamedTuple, get_args

from typing_extensions import TypedDict


class Capsule(TypedDict, total=False):
    """What a titled fact says of its reach and its standing."""

    scope: str
    workspace: str
    project: str
    domains: list[str]
    refs: list[str]
    verified_by: str


class Cite(NamedTuple):
    """A file, a folder or a symbol that a fact names, as it was when the fact was written."""

    path: str
    """From the top of the repository. A folder's ends with a slash."""
    symbol: str
    fingerprint: str
    is_named: bool
    """False if the fact names only the symbol."""


class CodeRecord(TypedDict, total=False):
    """The code that a fact was written about."""

    commit: str
    branch: str
    cites: list[list[Any]]
    """The fields of each `Cite`."""


def cites_in(record: Mapping[str, Any] | None) -> list[Cite]:
    """A record's cites. One from another store may hold anything, so the rest is skipped."""
    given = (record or {}).get("cites")
    rows = (row for row in given if isinstance(row, list)) if isinstance(given, list) else ()
    return [Cite(*row) for row in rows if list(map(type, row)) == [str, str, str, bool]]


def commit_in(record: Mapping[str, Any]) -> str | None:
    commit = record.get("commit")
    return commit if isinstance(commit, str) and re.fullmatch("[0-9a-f]{40,64}", commit) else None


class FieldRules(NamedTuple):
    """How the store treats one optional field. The defaults keep it from spreading."""

    holds: type = str
    """A `str` is checked and redacted as a name is. A `dict` or a `list` is stored as JSON."""
    column: str | None = None
    """Of a JSON field, if that is not the field's name."""
    published: bool = False
    """It goes along when the fact becomes global."""


@dataclass(slots=True, kw_only=True)
class EditableFields:
    kind: Annotated[str | None, FieldRules(published=True)] = None
    title: Annotated[str | None, FieldRules(published=True)] = None
    capsule: Annotated[Capsule | None, FieldRules(dict, published=True)] = None
    metadata: Annotated[Mapping[str, Any] | None, FieldRules(dict, column="extra")] = None
    code: Annotated[CodeRecord | None, FieldRules(dict)] = None
    heading: Annotated[str | None, FieldRules()] = None


@dataclass(slots=True, kw_only=True)
class OptionalFields(EditableFields):
    """Adds those that never change once the fact is stored."""

    user_id: Annotated[str | None, FieldRules(published=True)] = None


OPTIONAL: dict[str, FieldRules] = {
    one.name: get_args(one.type)[-1] for one in fields(OptionalFields)
}
COLUMNS = {name: rules.column or name for name, rules in OPTIONAL.items()}
EDITABLE = tuple(one.name for one in fields(EditableFields))
DETAILS = tuple(name for name in EDITABLE if name not in ("title", "capsule", "code", "heading"))
"""The editable fields but for a capsule's, the code's and a page's, which have their own rules."""
STORED_AS_JSON = tuple(name for name, rules in OPTIONAL.items() if rules.holds is not str)
UNPUBLISHED = tuple(name for name, rules in OPTIONAL.items() if not rules.published)

optional_values = attrgetter(*OPTIONAL)


def fields_of(holder: object, names: Iterable[str] = OPTIONAL) -> dict[str, Any]:
    """Its values for these fields, by name."""
    return {name: getattr(holder, name) for name in names}

"""Core statements compiled once and run on the driver's connection.

Executing through SQLAlchemy costs more than most of our queries do. Columns are plain integers,
floats and text, so no result needs converting.
"""

import json
from collections.abc import Callable, Iterable
from functools import lru_cache, partial, wraps
from typing import Any, ParamSpec, cast

from sqlalchemy import ClauseElement, ColumnElement, Dialect, Integer, bindparam
from sqlalchemy.sql.compiler import SQLCompiler

from aidememo_store.db.functions import AmongNumbers, AmongTexts

P = ParamSpec("P")

_encode = json.JSONEncoder(check_circular=False).encode


class Prepared:
    """A statement that remembers its SQL. Given a function that builds it, it keeps only the SQL,
    which is far smaller than the statement."""

    def __init__(
        self, statement: ClauseElement | Callable[[], ClauseElement], keeps_plan: bool = False
    ) -> None:
        self.keeps_plan = keeps_plan
        self._build = statement if callable(statement) else lambda: statement
        self._compiled: dict[str, tuple[str, list[tuple[str, Any]]]] = {}

    def compiled(self, dialect: Dialect) -> tuple[str, list[tuple[str, Any]]]:
        """The SQL, and its parameters in order, each with the value built into the statement."""
        if dialect.name not in self._compiled:
            compiler = cast(SQLCompiler, self._build().compile(dialect=dialect))
            order = [(name, compiler.binds[name].value) for name in compiler.positiontup or ()]
            self._compiled[dialect.name] = compiler.string, order
        return self._compiled[dialect.name]


def prepared(build: Callable[P, ClauseElement], keeps_plan: bool = False) -> Callable[P, Prepared]:
    """Build and compile a statement once for each set of (hashable) arguments."""

    @lru_cache(maxsize=512)
    @wraps(build)
    def cached(*args: P.args, **kwargs: P.kwargs) -> Prepared:
        return Prepared(partial(build, *args, **kwargs), keeps_plan)

    return cast(Callable[P, Prepared], cached)


def planned(build: Callable[P, ClauseElement]) -> Callable[P, Prepared]:
    """As `prepared`, and a server keeps its plan too. For a frequent query that finds its rows by
    their keys, so that one plan suits all values."""
    return prepared(build, keeps_plan=True)


def among(column: ColumnElement[Any], parameter: str) -> ColumnElement[bool]:
    """`column IN (...)` for a list of any length in one parameter; pass it through `listed`."""
    spelled = (
        AmongNumbers
        if isinstance(getattr(column.type, "impl", column.type), Integer)
        else AmongTexts
    )
    return spelled(column, bindparam(parameter, "[]")).as_comparison(1, 2)


def listed(values: Iterable[int | str]) -> str:
    return _encode(list(values))


def listed_if_given(values: Iterable[int | str] | None) -> str | None:
    """As `listed`, but None stays None, for a statement that then lacks the parameter."""
    return None if values is None else listed(values)

"""SQL functions that each database spells in its own way."""

from typing import Any, ClassVar

from sqlalchemy import Integer, String
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement


class _Spelled(FunctionElement[Any]):
    inherit_cache = False
    sqlite: ClassVar[str]
    postgresql: ClassVar[str]


@compiles(_Spelled)
def _spell(function: _Spelled, compiler: SQLCompiler, **options: Any) -> str:
    form = function.postgresql if compiler.dialect.name == "postgresql" else function.sqlite
    arguments = [compiler.process(one, **options) for one in function.clauses]
    return form.format(*arguments, all=", ".join(arguments))


class Joined(_Spelled):
    """A column's values as one text, with commas."""

    type = String()
    sqlite = "group_concat({})"
    postgresql = "string_agg(({})::text, ',')"


class Position(_Spelled):
    """Where the second text starts in the first, counting from 1, or else 0."""

    type = Integer()
    sqlite = "instr({}, {})"
    postgresql = "strpos({}, {})"


class Sha256(_Spelled):
    """A text's digest in hexadecimal. Our SQLite connections bring the function themselves."""

    type = String()
    sqlite = "sha256({})"
    postgresql = "encode(sha256(convert_to({}, 'UTF8')), 'hex')"


class Truncated(_Spelled):
    type = Integer()
    sqlite = "CAST({} AS INTEGER)"
    postgresql = "trunc({})::bigint"


class AmongTexts(_Spelled):
    """Whether a value is in a JSON list."""

    sqlite = "{} IN (SELECT value FROM json_each({}))"
    postgresql = "{} = ANY(ARRAY(SELECT json_array_elements_text({}::json)))"


class AmongNumbers(AmongTexts):
    postgresql = "{} = ANY(ARRAY(SELECT json_array_elements_text({}::json)::bigint))"


class JsonList(_Spelled):
    """Its arguments as the text of a JSON list."""

    type = String()
    sqlite = "json_array({all})"
    postgresql = "json_build_array({all})::text"

"""Reads the YAML between two `---` lines at the top of a page. A bad field costs only itself."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from aidememo_store.base.argument_names import plain
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import JSON_BYTES, check_text
from aidememo_store.memory.facts.drafts import TextChecker
from aidememo_store.memory.graph.names import required_name, type_name
from aidememo_store.repo.wiki.dates import moment
from aidememo_store.repo.wiki.values import BadPage, FrontMatter, PrivatePage, Warn
from aidememo_store.repo.wiki.yaml_fields import Field, fields_in

# Without a key after it, an opening `---` is a horizontal rule.
_OPENING = re.compile(r"\s*+---[ \t]*\n(?=(?:[ \t]*+(?:#.*)?\n)*+(?:[ \t\"']*+\w[\w \"'-]*+:|---))")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_PARAGRAPH_END = re.compile(r"^[ \t]*$|\Z", re.MULTILINE)
_PROSE = re.compile(r"\n[ \t]*\n(?![\w \"'-]*:|[-\s]|#[^#]|\Z)")
_DATE_KEYS = "observedat", "decidedat", "date", "starttime", "created"
_LABELS = "status", "supersedes", "supersededby"
_YES = re.compile(r"\b(?:true|yes|on|1)\b", re.IGNORECASE)
_PRIVATE = {
    "visibility": re.compile(r"\b(?:private|shared)\b", re.IGNORECASE),
    "private": _YES,
    "isprivate": _YES,
    "sharedwith": re.compile("."),
}


@contextmanager
def at_line(line: int | None) -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        raise BadPage(line, str(error)) from None


def split_front_matter(text: str, checker: TextChecker, warn: Warn) -> tuple[FrontMatter, str]:
    """The front matter, and the rest of the page with its line numbers kept."""
    found: list[Field] = []
    end = 0
    for is_second in False, True:
        if not (opening := _OPENING.match(text, end)):
            break
        line, start = text.count("\n", 0, opening.end()), opening.end()
        closing = _CLOSING.search(text, start)
        if is_second and (not closing or _PROSE.search(text, start, closing.start())):
            break
        if not closing or _PROSE.search(text, start, closing.start()):
            warn(line, "the front matter has no closing ---; it ends at the first blank line")
            closing = _PARAGRAPH_END.search(text, start)
            assert closing
        with at_line(line):
            check_text(source := text[start : closing.start()], "the front matter", JSON_BYTES)
        found += (fields := fields_in(source, line + 1, warn))
        if is_second:
            names = ", ".join(field.name for field in fields)
            warn(line, f"a second block of front matter, with {names}, is read with the first")
        end = closing.end()
    _refuse_if_private(found)
    front = _understood(found, checker, warn)._replace(source=text[:end])
    return front, "\n" * text.count("\n", 0, end) + text[end:]


def _understood(found: list[Field], checker: TextChecker, warn: Warn) -> FrontMatter:
    fields: dict[str, Field] = {}
    for field in found:
        if fields.setdefault(plain(field.name), field) is not field:
            warn(field.line, f"the front matter has {field.name} twice; the first counts")
    front = FrontMatter()
    # The best date comes last, and stays.
    for key in (
        "type",
        "tags",
        "aliases",
        "title",
        "description",
        "summary",
        *_DATE_KEYS[::-1],
        *_LABELS,
    ):
        try:
            front = _with(front, key, fields[key], checker) if key in fields else front
        except InvalidInput as error:
            warn(fields[key].line, f"{error}; the page is read without it")
    return front


def _with(front: FrontMatter, key: str, field: Field, checker: TextChecker) -> FrontMatter:
    if key == "type":
        return front._replace(entity_type=type_name(field.single()))
    if key == "tags":
        tags = [tag.strip().removeprefix("#") for tag in field.several()]
        return front._replace(tags=tuple(checker.labels(tags, "tag")))
    if key == "aliases":
        names = checker.labels(field.several(), "alias")
        return front._replace(aliases=tuple(required_name(name, "alias") for name in names))
    if key == "title":
        return front._replace(title=field.single())
    if key in _DATE_KEYS:
        return front._replace(observed_at=moment(field.single(), field.name, checker.zone))
    if key in _LABELS:
        return front._replace(labels=(*front.labels, (key, ",".join(field.several()))))
    return front._replace(summary=field.single())


def _refuse_if_private(fields: list[Field]) -> None:
    for field in fields:
        if (marks := _PRIVATE.get(plain(field.name))) and not field.is_mapping:
            with at_line(field.line):
                values = field.several()
            if any(map(marks.search, values)):
                cause = (
                    f"not read: {field.name} keeps it from others; any earlier facts are archived"
                )
                raise PrivatePage(field.line, cause)

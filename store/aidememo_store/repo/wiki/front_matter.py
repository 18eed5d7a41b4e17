"""Reads the YAML between two `---` lines at the top of a page."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from aidememo_store.base.argument_names import plain
from aidememo_store.base.documents import too_deep
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import JSON_BYTES, check_text
from aidememo_store.base.text import one_line, quoted
from aidememo_store.base.times import Zone, parse_time
from aidememo_store.memory.facts.drafts import TextChecker
from aidememo_store.memory.graph.names import required_name, type_name
from aidememo_store.repo.wiki.values import BadPage, FrontMatter, PrivatePage
from aidememo_store.search.totals.dates import read_dates

# Without a key after it, an opening `---` is a horizontal rule.
_OPENING = re.compile(r"\s*+---[ \t]*\n(?=(?:[ \t]*+(?:#.*)?\n)*+(?:[ \t\"']*+\w[\w \"'-]*+:|---))")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_DATE_KEYS = "observed_at", "decided_at", "date"
_YES = re.compile("true|yes|on|1", re.IGNORECASE)
_PRIVATE = {
    "visibility": re.compile("private|shared", re.IGNORECASE),
    "private": _YES,
    "isprivate": _YES,
    "sharedwith": re.compile(".+"),
}
_KEYS = {"type", "tags", "aliases", *_DATE_KEYS}
_NOTHING = {"", "~", "null"}


class _Reader(YAML):
    def official_plug_ins(self) -> list[str]:
        """Load no plug-ins: looking for them would take as long as reading the page."""
        return []


@contextmanager
def at_line(line: int | None) -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        raise BadPage(line, str(error)) from None


def split_front_matter(text: str, checker: TextChecker) -> tuple[FrontMatter, str]:
    """The front matter, and the rest of the page with its line numbers kept."""
    if not (opening := _OPENING.match(text)):
        return FrontMatter(), text
    above = opening[0].count("\n")
    if not (closing := _CLOSING.search(text, opening.end())):
        raise BadPage(above, "the front matter has no closing ---")
    with at_line(above):
        check_text(text[opening.end() : closing.start()], "the front matter", JSON_BYTES)
    fields = _fields("\n" * above + text[opening.end() : closing.start()], above)
    _refuse_if_private(fields)
    front = FrontMatter()
    dated = next((key for key in _DATE_KEYS if key in fields), None)
    for key, node in fields.items():
        with at_line(node.start_mark.line + 1):
            if key == "type":
                front = front._replace(entity_type=type_name(_single(node, key)))
            elif key == "tags":
                tags = [tag.strip().removeprefix("#") for tag in _several(node, key)]
                front = front._replace(tags=tuple(checker.labels(tags, "tag")))
            elif key == "aliases":
                names = checker.labels(_several(node, key), "alias")
                front = front._replace(aliases=tuple(required_name(n, "alias") for n in names))
            elif key == dated:
                front = front._replace(observed_at=_moment(_single(node, key), key, checker.zone))
    return front, "\n" * text.count("\n", 0, closing.end()) + text[closing.end() :]


def _fields(source: str, opening_line: int) -> dict[str, Node]:
    """Parse it into nodes, which know their lines and leave `no` and `1.10` as written."""
    reader = _Reader(typ="base", pure=True)
    reader.composer.warn_double_anchors = False
    try:
        root = reader.compose(source)
    except MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        line = mark.line + 1 if mark else opening_line
        raise BadPage(line, f"the front matter is not YAML: {error.problem}") from None
    except RecursionError:
        raise BadPage(opening_line, str(too_deep("the front matter"))) from None
    # The last two are how the library refuses an unknown `%YAML` version.
    except (YAMLError, ValueError, OverflowError, AssertionError, KeyError) as error:
        cause = one_line(str(error), 80)
        raise BadPage(opening_line, f"the front matter is not YAML: {cause}") from None
    if root is not None and not isinstance(root, MappingNode):
        raise BadPage(opening_line + 1, "the front matter must be lines of 'key: value'")
    fields: dict[str, Node] = {}
    for name, node in root.value if root else ():
        key = name.value.strip().lower() if isinstance(name, ScalarNode) else ""
        if key in fields:
            raise BadPage(name.start_mark.line + 1, f"the front matter has {key} twice")
        is_empty = isinstance(node, ScalarNode) and node.value.strip().lower() in _NOTHING
        if (key in _KEYS or plain(key) in _PRIVATE) and node.value and not is_empty:
            fields[key] = node
    return fields


def _refuse_if_private(fields: dict[str, Node]) -> None:
    for key, node in fields.items():
        if (marks := _PRIVATE.get(plain(key))) and not isinstance(node, MappingNode):
            with at_line(line := node.start_mark.line + 1):
                values = _several(node, key)
            if any(map(marks.fullmatch, values)):
                cause = f"not read: {key} keeps it from others; any earlier facts are archived"
                raise PrivatePage(line, cause)


def _single(node: Node, key: str) -> str:
    if isinstance(node, SequenceNode) and len(node.value) == 1:
        node = node.value[0]
    if not isinstance(node, ScalarNode):
        raise InvalidInput(f"{key} must be plain text")
    return " ".join(node.value.split())


def _several(node: Node, key: str) -> list[str]:
    if isinstance(node, SequenceNode):
        # Aliases could repeat one long text any number of times.
        return [_single(item, key) for item in dict.fromkeys(node.value)]
    return _single(node, key).split(",")


def _moment(text: str, key: str, zone: Zone) -> int:
    with suppress(ValueError):
        return parse_time(datetime.fromisoformat(text.upper()).isoformat(), key, 0, zone)
    # A page outlives the day that it was written, so "yesterday" and "May 4" name no date.
    readings = read_dates(text, 0, zone())
    if len(readings) == 1 and re.search(r"[0-9]{4}", text[readings[0].start : readings[0].end]):
        if not readings[0].doubt:
            return int(readings[0].value)
        raise InvalidInput(f"{key} {quoted(text)}: {readings[0].doubt}; write YYYY-MM-DD")
    raise InvalidInput(f"{key} {quoted(text)} is not a date; write YYYY-MM-DD")

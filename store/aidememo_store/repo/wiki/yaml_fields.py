"""Parses front matter into fields, even where it is not quite YAML."""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from aidememo_store.base.documents import too_deep
from aidememo_store.base.errors import InvalidInput
from aidememo_store.repo.wiki.values import Warn

_FIELD = re.compile(r"^[ \"']*(\w[\w -]*)[\"']*:(.*(?:\n(?![\"']?\w[\w \"'-]*:).*)*)", re.MULTILINE)
_NOTHING = {"", "~", "null"}
# Cursor's own editor writes `globs: *.ts`, which is not YAML.
_NEVER_QUOTED = "globs"


class _Reader(YAML):
    def official_plug_ins(self) -> list[str]:
        """Load no plug-ins: looking for them would take as long as reading the page."""
        return []


class Field(NamedTuple):
    name: str
    line: int
    node: Node
    """Unlike a loaded value, it leaves `no` and `1.10` as written."""

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, MappingNode)

    def single(self) -> str:
        return self._text(self.node)

    def several(self) -> list[str]:
        if isinstance(self.node, SequenceNode):
            # Aliases could repeat one long text any number of times.
            return [self._text(item) for item in dict.fromkeys(self.node.value)]
        return self.single().split(",")

    def _text(self, node: Node) -> str:
        if isinstance(node, SequenceNode) and len(node.value) == 1:
            node = node.value[0]
        if not isinstance(node, ScalarNode):
            raise InvalidInput(f"{self.name} must be plain text")
        return " ".join(node.value.split())


def fields_in(source: str, first_line: int, warn: Warn) -> list[Field]:
    """The fields that have a value."""
    fields = _parsed(source, first_line)
    if fields is None:
        fields = list(_one_by_one(dedent(source), first_line, warn))
    return [
        field
        for field in fields
        if (value := field.node.value)
        and not (isinstance(value, str) and value.strip().lower() in _NOTHING)
    ]


def _one_by_one(source: str, first_line: int, warn: Warn) -> Iterator[Field]:
    line, place = first_line, 0
    for found in _FIELD.finditer(source):
        line, place = line + source.count("\n", place, found.start()), found.start()
        if (fields := _parsed(found[0], line)) is None:
            name = found[1].strip().lower()
            if name != _NEVER_QUOTED:
                warn(line, f"{name} is not YAML, so it is taken as plain text; put it in quotes")
            fields = [Field(name, line, ScalarNode("", found[2].strip().strip("[]\"'")))]
        yield from fields


def _parsed(source: str, first_line: int) -> list[Field] | None:
    reader = _Reader(typ="base", pure=True)
    reader.composer.warn_double_anchors = False
    try:
        root = reader.compose(source)
    except RecursionError:
        raise too_deep("the front matter") from None
    # The last two are how the library refuses an unknown `%YAML` version.
    except (YAMLError, ValueError, OverflowError, AssertionError, KeyError):
        return None
    if not isinstance(root, MappingNode):
        return None
    return [
        Field(name.value.strip().lower(), first_line + name.start_mark.line, node)
        for name, node in root.value
        if isinstance(name, ScalarNode)
    ]

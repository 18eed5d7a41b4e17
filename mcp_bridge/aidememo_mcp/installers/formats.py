"""The formats of agents' configuration files: how each is read, and how one value is changed.

The TOML and YAML editors load on use, because the edit guard reads JSON on every edit.
"""

import io
import json
import re
from collections import Counter
from collections.abc import Callable, MutableMapping, Sequence
from difflib import SequenceMatcher
from functools import partial, reduce
from typing import Any, NamedTuple, cast

import json5

from aidememo_mcp.installers import jsonc
from aidememo_store.base.documents import check_expanded, load_toml


class ConfigFormat(NamedTuple):
    name: str
    empty: str
    load: Callable[[str], Any]
    """Raises ValueError, which quotes none of the text: it may hold tokens."""
    put: Callable[[str, Sequence[str], Any], str]
    """The text with a value under a path of keys. None removes it."""


def assign(document: MutableMapping[str, Any], keys: Sequence[str], value: Any) -> None:
    """Set a value under a path of keys. Only what differs is touched, so other comments stay."""
    key, *inner = keys
    old = document.get(key)
    if isinstance(old, MutableMapping) and inner:
        assign(old, inner, value)
    elif isinstance(old, MutableMapping) and isinstance(value, dict):
        for name in [*old, *value]:
            assign(old, [name], value.get(name))
    elif value is None:
        document.pop(key, None)
    elif inner:
        for name in reversed(inner):
            value = {name: value}
        document[key] = value
    elif old != value:
        document[key] = value


def _with_comments(old: str, new: str) -> str:
    """Keep comments above their section. Both libraries take them for the end of the one before:
    they add below them, and drop them with it."""
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    lost = Counter(map(str.strip, before)) - Counter(map(str.strip, after))
    lines: list[str] = []
    for change, start, end, new_start, new_end in SequenceMatcher(a=before, b=after).get_opcodes():
        at = len(lines)
        while change == "insert" and end < len(before) and at and lines[at - 1][0] in "#\n":
            at -= 1
        lines[at:at] = after[new_start:new_end]
        if change != "equal":
            gone = [line for line in before[start:end] if lost[line.strip()]]
            if any(line.lstrip().startswith("#") for line in gone):
                lines += (line for line in gone if line.strip()[:1] in ("#", ""))
    return "".join(lines)


def _put_toml(text: str, keys: Sequence[str], value: Any) -> str:
    import tomlkit
    from tomlkit.items import InlineTable

    document = tomlkit.parse(text)
    *table, name = keys
    if not table and name not in document and value is not None:
        # Only above the first heading is a key at the top level. A directive must stay first.
        directives, rest = re.findall(r"\A((?:#:.*\n)*)((?s:.*))", text)[0]
        return f"{directives}{tomlkit.dumps({name: value})}{rest}"
    parent = reduce(lambda outer, key: outer.get(key, {}), table, cast(Any, document))
    in_place = not table or isinstance(parent, InlineTable) or _has_heading(parent.get(name))
    assign(document, keys, value if in_place else None)
    kept = _with_comments(text, document.as_string())
    if in_place or value is None:
        return kept.rstrip("\n") + "\n"
    assign(added := dict[str, Any](), keys, value)
    return f"{kept.rstrip()}\n\n{tomlkit.dumps(added)}".lstrip("\n")


def _has_heading(item: object) -> bool:
    from tomlkit.items import Table

    return isinstance(item, Table) and not item.is_super_table()


def _load_yaml(text: str) -> Any:
    from ruamel.yaml import YAML as Yaml
    from ruamel.yaml.error import MarkedYAMLError, YAMLError

    reader = Yaml(typ="safe", pure=True)
    try:
        document = reader.load(text) or {}
    except (YAMLError, OverflowError, TypeError) as error:
        mark = error.problem_mark if isinstance(error, MarkedYAMLError) else None
        raise ValueError(f"see line {mark.line + 1}" if mark else "it is not text") from None
    check_expanded(document, "it")
    return document


def _put_yaml(text: str, keys: Sequence[str], value: Any) -> str:
    from ruamel.yaml import YAML as Yaml
    from ruamel.yaml.util import load_yaml_guess_indent

    editor = Yaml()
    editor.preserve_quotes, editor.width = True, 10_000
    _, indent, offset = load_yaml_guess_indent(text)
    nested = re.search(r"^( +)[\w\"']", text, re.MULTILINE)
    mapping = len(nested[1]) if nested else 2
    editor.indent(mapping, sequence=max(indent or 0, (offset or 0) + 2), offset=offset or 0)
    document = editor.load(text) or {}
    assign(document, keys, _quoted(value))
    editor.dump(document, written := io.StringIO())
    return _with_comments(text, written.getvalue())


def _quoted(value: Any) -> Any:
    """Quote every string. Hermes reads YAML 1.1, in which a bare `on` or `12:30` is no string."""
    from ruamel.yaml.scalarstring import DoubleQuotedScalarString

    if isinstance(value, dict):
        return {key: _quoted(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_quoted(inner) for inner in value]
    return DoubleQuotedScalarString(value) if isinstance(value, str) else value


JSON = ConfigFormat("JSON", "{}\n", json.loads, jsonc.put)
JSONC = ConfigFormat("JSON", "{}\n", json5.loads, jsonc.put)
TOML = ConfigFormat("TOML", "", partial(load_toml, what="it"), _put_toml)
YAML = ConfigFormat("YAML", "", _load_yaml, _put_yaml)

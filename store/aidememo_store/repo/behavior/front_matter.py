"""An entry's front matter. It looks like YAML but is looser: a value may hold colons."""

import re
from collections.abc import Mapping, Sequence

from aidememo_store.base.text import quoted

_BLOCK = re.compile(r"---[ \t]*\n(?P<head>.*?)^---[ \t]*$(?P<body>.*)", re.DOTALL | re.MULTILINE)
_QUOTED = re.compile(r"""(?:'((?:[^']|'')*)'|"((?:[^"\\]|\\.)*)")(?:\s+#.*)?""")
# A comment needs a space after its mark, so that "see #12" stays whole, and is outside quotes.
_BEFORE_COMMENT = re.compile(r"""(?:"[^"]*"|'[^']*'|(?!(?:^|\s)#(?:\s|$)).)*""")
_PAIR = re.compile(r"([A-Za-z_][\w -]*):(.*)")
_LISTS = "anchors", "states"


def split(text: str, problems: list[str]) -> tuple[dict[str, list[str]], str]:
    """Each key's values, and the body."""
    if not (parts := _BLOCK.match(text.lstrip())):
        problems.append("it must start with front matter between two --- lines")
        return {}, text.strip()
    fields: dict[str, list[str]] = {}
    values: list[str] | None = None
    for line in map(str.strip, parts["head"].split("\n")):
        if not line or line.startswith("#"):
            continue
        if values is not None and line.partition(" ")[0] == "-":
            values += filter(None, [_scalar(line[1:])])
        elif pair := _PAIR.fullmatch(line):
            if (key := pair[1].strip().lower()) in fields:
                problems.append(f"{key} is given twice")
            value = _scalar(pair[2])
            is_list = key in _LISTS and value.startswith("[") and value.endswith("]")
            items = map(_scalar, value[1:-1].split(",")) if is_list else [value]
            values = fields[key] = list(filter(None, items))
        else:
            problems.append(f"{quoted(line)} is neither 'key: value' nor '- item'")
    return fields, parts["body"].strip()


def joined(fields: Mapping[str, str | Sequence[str] | None], body: str) -> str:
    lines = []
    for key, value in fields.items():
        if value and isinstance(value, str):
            lines.append(f"{key}: {_spelled(value)}")
        elif value:
            lines += [f"{key}:", *(f"  - {_spelled(item)}" for item in value)]
    return "\n".join(["---", *lines, "---", body]).rstrip() + "\n"


def _scalar(text: str) -> str:
    if found := _QUOTED.fullmatch(text := text.strip()):
        single, double = found.groups()
        plain = re.sub(r'\\(["\\])', r"\1", double) if single is None else single.replace("''", "'")
        return plain.strip()
    kept = _BEFORE_COMMENT.match(text)
    return kept[0].strip() if kept else text


def _spelled(value: str) -> str:
    return value if _scalar(value) == value else "'" + value.replace("'", "''") + "'"

"""Finds a symbol's definition in a file of any language, by its shape and indentation."""

import re
from hashlib import blake2b
from textwrap import dedent

from aidememo_store.base.redaction import safe_to_hash

FINGERPRINT_LENGTH = 8
_LONGEST_LINE = 1000
_KEYWORDS = (
    "def|class|fn|func|function|fun|sub|struct|enum|trait|interface|type|union|record|object|mod|"
    "module|const|static|let|var|val|macro_rules!|#define|export|ENV|ARG"
)
_NOT_TYPES = "return|await|new|throw|raise|yield|else|if|while|assert|case|not|in|and|or|with|for"
_COMMENT = re.compile(r"\s*(?:#(?!define)|//|/?\*|--\s)")
_QUOTED = re.compile(r"""\"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|(?://|#\s).*""")
_CLOSES = re.compile(r"[)\]}{]|end\b|where\b")


def definition(text: str, name: str, *, or_uses: bool = False) -> str:
    """The lines that define a name, or "". `or_uses` falls back on the lines that hold it."""
    if name not in text:
        return ""
    lines, word = text.splitlines(), re.escape(name)
    holding = [
        place
        for place, line in enumerate(lines)
        if name in line and len(line) < _LONGEST_LINE and re.search(rf"\b{word}\b", line)
    ]
    shapes = (
        rf"\s*(?:[\w()@]+\s+){{0,3}}(?:{_KEYWORDS})[\s*]+(?:\([^)]*\)\s*|self\.)?{word}\b",
        rf"\s*(?!(?:{_NOT_TYPES})\b)(?:[\w<>\[\],*&:?]+\s+){{0,6}}[*&]?(?:\w+::)?{word}\s*\([^;]*\{{",
        rf"\s*(?!(?:{_NOT_TYPES})\b)(?:[\w<>\[\],*&]+\s+){{1,6}}[*&]?(?:\w+::)?{word}\s*\([^;=]*$",
        rf"\s*(?!(?:{_NOT_TYPES})\b)(?:[\w<>\[\]-]+\s+){{0,5}}(?:self\.|this\.)?[\"']?{word}[\"']?"
        r"\s*(?:[:?+]?=(?![=>])|:(?!:))",
    )
    code = [place for place in holding if not _COMMENT.match(lines[place])]
    for shape in shapes:
        if starts := [place for place in code if re.match(shape, lines[place])]:
            outermost = min(_indent(lines[place]) for place in starts)
            blocks = (_block(lines, at) for at in starts if _indent(lines[at]) == outermost)
            return "\n".join(blocks)
    return "\n".join(lines[place].strip() for place in holding) if or_uses else ""


def new_name(name: str, before: str, after: str) -> str | None:
    """The name that a definition now has in the same file, if nothing else in it has changed."""
    # One line, such as `LIMIT = 5`, is too little to know it by.
    if "\n" not in (was := definition(before, name)):
        return None
    start, _, end = next(line for line in was.splitlines() if name in line).strip().partition(name)
    for other in re.findall(rf"{re.escape(start)}\b(\w+){re.escape(end)}", after):
        is_same = definition(after, other) == re.sub(rf"\b{re.escape(name)}\b", other, was)
        if is_same and not definition(before, other):
            return str(other)
    return None


def fingerprint(definition: str) -> str:
    """A digest that ignores blank lines and the ends of lines; "" for no definition."""
    kept = "\n".join(filter(None, map(str.rstrip, definition.splitlines())))
    hashed = str(safe_to_hash(kept)).encode(errors="replace")
    return kept and blake2b(hashed, digest_size=FINGERPRINT_LENGTH // 2).hexdigest()


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _block(lines: list[str], start: int) -> str:
    """A line with its decorators, and with all that is indented below it or continues it."""
    indent, first, end, depth, in_string = _indent(lines[start]), start, start, 0, False
    is_in_arguments = False
    for place in reversed(range(start)):
        bare, is_level = lines[place].strip(), _indent(lines[place]) == indent
        if is_level and bare.startswith(("@", "#[")):
            first, is_in_arguments = place, False
        elif is_level and bare.startswith(")"):
            is_in_arguments = True
        elif not (is_in_arguments and _indent(lines[place]) > indent):
            break
    for place in range(start, len(lines)):
        if not (line := lines[place]).strip():
            continue
        closes = _indent(line) == indent and _CLOSES.match(line, indent)
        if place > start and not (in_string or closes or _indent(line) > indent):
            is_label_or_macro = depth > 0 and line.startswith(("#", "//"))
            if not is_label_or_macro:
                break
        end = place
        in_string ^= (line.count('"""') + line.count("'''")) % 2 == 1
        bare = _QUOTED.sub("", line[:_LONGEST_LINE])
        depth += bare.count("{") - bare.count("}")
    return dedent("\n".join(lines[first : end + 1]))

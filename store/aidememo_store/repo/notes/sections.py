"""Reads a note's optional sections, as agents and people write them."""

import re
from collections.abc import Iterator

_NAMES = "goal|decisions|approvals|state|remaining|open|files|verify"
_LABEL = re.compile(
    rf" {{0,3}}(?:[-*] |#{{1,6}} +)?[*_]{{0,2}}({_NAMES})[*_]{{0,2}} ?[:\uff1a](?:\*\*|__)?(.*)"
    rf"|#{{1,6}} +({_NAMES})\s*",
    re.IGNORECASE | re.ASCII,
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_BULLET = re.compile(r"^\s*(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
_QUOTED = re.compile(r'`([^`]+)`|"([^"]+)"|\]\(((?:(?!\]\()[^)])+)\)')
_REMARK = re.compile(r"\s(?:[-\u2013—#→]|--|->)\s.*|:\s.*")
_ASIDE = re.compile(r"\s\([^()]*\)(?=$|[\s,;])")
_PLACE_IN_FILE = re.compile(r"(?::\d+(?:[-:]\d+)?|#L\d+(?:-L?\d+)?)$|::\S.*", re.DOTALL)
_ENDS_A_PATH = re.compile(r"(?:\.[A-Za-z]\w{0,9}|/)$")
_NOTHING = "", "none", "n/a", "-"
_LONGEST_LINE = 4000


def sections(text: str) -> dict[str, str]:
    """The text of each section, by its lower-case name."""
    found: dict[str, list[str]] = {}
    current: list[str] = []
    fenced = False
    for line in _COLOUR.sub("", text).split("\n"):
        if line.lstrip().startswith("```"):
            fenced = not fenced
        elif not fenced and (label := _LABEL.fullmatch(line)):
            name = (label[1] or label[3]).lower()
            current = found.setdefault("remaining" if name == "open" else name, [])
            current.append(label[2] or "")
        elif not fenced and re.match("#{1,6} ", line):
            current = []
        else:
            current.append(line)
    return {name: "\n".join(lines).strip() for name, lines in found.items()}


def headline(text: str) -> str:
    """The goal, or else the first line that says something."""
    lines = (sections(text).get("goal") or text).split("\n")
    said = (one for one in lines if not ((m := _LABEL.fullmatch(one)) and not (m[2] or "").strip()))
    return next(filter(None, (_BULLET.sub("", one).strip("# \t") for one in said)), "")


def in_a_line(section: str) -> str:
    return "; ".join(filter(None, (_BULLET.sub("", one).strip() for one in section.split("\n"))))


def claimed_approvals(text: str) -> str | None:
    claim = sections(text).get("approvals", "")
    return None if _says_nothing(_BULLET.sub("", claim)) else claim


def listed_paths(text: str) -> list[str]:
    lines = sections(text).get("files", "").split("\n")
    paths = (path for line in lines for path in _paths_in(_BULLET.sub("", line[:_LONGEST_LINE])))
    return list(dict.fromkeys(path for path in paths if not _says_nothing(path)))


def _paths_in(line: str) -> Iterator[str]:
    line = _REMARK.sub("", _ASIDE.sub("", line))
    for piece in re.split(r"[,;]\s|[,;]$|(?<=\w)[,;](?=\w)", line):
        if quoted := _QUOTED.findall(piece):
            yield from (_PLACE_IN_FILE.sub("", "".join(groups)) for groups in quoted)
            continue
        # A path may hold spaces, so it runs up to a word that ends like one.
        words: list[str] = []
        for word in piece.split():
            words.append(_PLACE_IN_FILE.sub("", word.rstrip(".:")))
            if _ENDS_A_PATH.search(words[-1]):
                yield " ".join(words)
                words = []
        if len(words) == 1 == len(piece.split()):
            yield words[0]


def _says_nothing(text: str) -> bool:
    return text.strip(" .`*_\n").lower() in _NOTHING

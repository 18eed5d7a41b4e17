"""The names in a map: entry ids, branches and anchors."""

import re
import unicodedata
from hashlib import sha1

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import clean_name, quoted
from aidememo_store.repo.behavior.values import Anchor

SLUG = r"[a-z0-9][a-z0-9._-]{0,63}"
ENTRY_ID = re.compile(rf"{SLUG}/{SLUG}(?<!\.base)(?<!\.merge)")
COMMIT = re.compile(r"[0-9a-f]{7,64}")
# As `git check-ref-format` has it.
BRANCH = re.compile(r"(?!.*(?:\.\.|@\{|//))(?![/.])[^\x00-\x20\x7f~^:?*\[\\]+(?<![/.])")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def entry_id(text: str) -> str:
    if not ENTRY_ID.fullmatch(name := text.strip().lower()):
        raise InvalidInput(
            f"id {quoted(text)} must be area/name: each up to 64 letters, digits, '.', '_' and "
            "'-', and the name cannot end in .base or .merge"
        )
    return name


def branch_name(text: str) -> str:
    name = (clean_name(text, "branch") or "").removeprefix("refs/heads/")
    if not BRANCH.fullmatch(name):
        raise InvalidInput(f"{quoted(text)} is not the name of a branch")
    return name


def branch_folder(branch: str) -> str:
    readable = re.sub(r"[^a-z0-9._-]+", "-", branch.lower()).strip("-._")[:48] or "branch"
    return f"{readable}-{sha1(branch.encode(), usedforsecurity=False).hexdigest()[:6]}"


def composed(path: str) -> str:
    """The path in Unicode's composed form. macOS spells an accent apart from its letter."""
    return path if path.isascii() else unicodedata.normalize("NFC", path)


def parents_of(path: str) -> list[str]:
    """`a/` and `a/b/` for `a/b/c`."""
    return [path[: at + 1] for at, letter in enumerate(path[:-1]) if letter == "/"]


def anchor(text: str) -> Anchor:
    path, separator, symbol = (part.strip() for part in text.partition("::"))
    parts = [part for part in composed(path).split("/") if part not in ("", ".")]
    is_directory = path.endswith("/")
    refusals = {
        "must be relative to the top of the repository": re.match(r"/|~/|[A-Za-z]:[\\/]", path),
        "must separate folders with /": "\\" in path,
        "cannot hold '..'": ".." in parts,
        "cannot be inside .git": ".git" in map(str.lower, parts),
        "must name a file or a directory below the top": not parts,
        "is a directory, which has no symbol": separator and is_directory,
        "has no symbol after '::'": separator and not symbol,
        "holds a control character": _CONTROL.search(text),
    }
    if cause := next((cause for cause, applies in refusals.items() if applies), None):
        raise InvalidInput(f"anchor {quoted(text)} {cause}")
    return Anchor("/".join(parts) + "/" * is_directory, symbol or None)

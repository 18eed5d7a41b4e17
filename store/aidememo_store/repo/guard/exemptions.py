"""Which files and repositories need no area."""

import re
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

from aidememo_store.base.git.checkout import main_checkout
from aidememo_store.base.git.running import ask_git
from aidememo_store.base.settings import Settings
from aidememo_store.base.text import comma_separated

_DOC = re.compile(r"\.(md|mdx|rst)$", re.IGNORECASE)
_IN_FOLDER = re.compile(r"(^|/)(\.git|tests?|__tests__|testdata)/", re.IGNORECASE)
_TEST_NAME = re.compile(
    r"^(test_|conftest\.py$)|([._-]test|[._]spec|[a-z0-9]Tests?)\.\w+$",
)
_TEMPORARY = "/tmp", "/var/tmp"


def is_exempt(path: str, settings: Settings) -> bool:
    """Whether a path, from the top of the repository, is a doc, a test or on the user's list."""
    name = path.rpartition("/")[2]
    if _DOC.search(name) or _IN_FOLDER.search(path) or _TEST_NAME.search(name):
        return True
    listed = comma_separated(settings.get("guard", "skip", default=""))
    patterns = (one + "*" * one.endswith("/") for one in listed)
    return any(fnmatchcase(path, one) or fnmatchcase(name, one) for one in patterns)


def is_scratch(top: Path, settings: Settings) -> bool:
    """Whether the repository is in a temporary folder. A mere worktree there is real work."""
    if settings.get("guard", "temp_repositories", default=False):
        return False
    folders = [Path(one).resolve() for one in (tempfile.gettempdir(), *_TEMPORARY)]

    def is_temporary(path: Path) -> bool:
        return any(map(path.is_relative_to, folders))

    return is_temporary(top) and is_temporary(main_checkout(top) or top)


def is_ignored(top: Path, path: str) -> bool:
    """Whether git ignores the file, so that no entry can anchor it."""
    asked = "--no-literal-pathspecs", "check-ignore", "--quiet", "--", f"./{path}"
    return ask_git(top, *asked, answers=(0, 1)).returncode == 0

"""Works out which of a fact's mentions are files, folders and symbols of a repository."""

import os
import stat
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from aidememo_store.base.git.running import ask_git, names_from
from aidememo_store.base.store_files import read_bytes
from aidememo_store.memory.facts.mentions import Mentions
from aidememo_store.memory.facts.optional import Cite
from aidememo_store.repo.code.definitions import definition, fingerprint

PROSE = ".md", ".rst", ".txt", ".adoc", ".svg", ".lock", ".html"
# A name in more files than this is a word of the trade, and not worth reading them all for.
_MOST_HOLDERS = 60
_LARGEST_FILE = 2 << 20


class PathIndex:
    """Paths by their last part. A folder's path ends with a slash."""

    def __init__(self, top: Path, files: Iterable[str]) -> None:
        self._top = f"{top.as_posix()}/"
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for path in files:
            folder, _, name = path.rpartition("/")
            self._by_name[name].add(path)
            while folder:
                known = self._by_name[folder.rpartition("/")[2]]
                if f"{folder}/" in known:
                    break
                known.add(f"{folder}/")
                folder = folder.rpartition("/")[0]

    def meant_by(self, named: str, exists: Callable[[str], bool] = bool) -> list[str]:
        """The path that is named in full, or else all that end with the name."""
        named = named.removeprefix(self._top).rstrip("/")
        alike = self._by_name.get(named.rpartition("/")[2], ())
        found = sorted(one for one in alike if f"/{one.rstrip('/')}".endswith(f"/{named}"))
        found = list(filter(exists, found))
        return [one for one in found if one.rstrip("/") == named] or found


@lru_cache(maxsize=4)
def tracked_paths(top: Path, _refs_state: str) -> PathIndex:
    return PathIndex(top, names_from(top, "ls-files", "-z"))


def cites_of(
    mentions: Mentions,
    meant_by: Callable[[str], list[str]],
    text_of: Callable[[str], str],
    file_fingerprint: Callable[[str], str],
) -> list[Cite]:
    """Cite each named file: by the named symbols that it defines, or else whole."""

    def symbols_in(path: str) -> list[Cite]:
        text = text_of(path) if mentions.symbols and not path.endswith(("/", *PROSE)) else ""
        found = ((s, definition(text, s, or_uses=s in mentions.exact)) for s in mentions.symbols)
        return [Cite(path, symbol, fingerprint(lines), True) for symbol, lines in found if lines]

    cites: list[Cite] = []
    for named in mentions.paths:
        paths = meant_by(named)
        if 1 < len(paths) <= _MOST_HOLDERS:
            paths = list(filter(symbols_in, paths))
        if len(paths) == 1:
            [path] = paths
            whole = Cite(path, "", "" if path.endswith("/") else file_fingerprint(path), True)
            cites += symbols_in(path) or [whole]
    return list(dict.fromkeys(cites))


def read_plain(top: Path, path: str) -> bytes | None:
    """A file of the working tree, unless it is very large or reached by a link."""
    with suppress(OSError):
        found = (file := top / path).lstat()
        is_plain = stat.S_ISREG(found.st_mode) and file.resolve().is_relative_to(top)
        if is_plain and found.st_size <= _LARGEST_FILE:
            return read_bytes(file)
    return None


def files_holding(
    top: Path, names: Collection[str], commit: str | None = None, among: Iterable[str] = ()
) -> list[str]:
    """The files of code, in the working tree or in a commit, that have one of these words."""
    options = "-l", "-z", "-w", "-F", "-I", "--no-color", "--no-textconv", "--full-name", "-f", "-"
    where = [commit] if commit else ["--untracked", "--no-recurse-submodules"]
    files = [f":(literal){path}" for path in among] or [f":(exclude)*{end}" for end in PROSE]
    given, variables = "\n".join(names).encode(), {"GIT_LITERAL_PATHSPECS": "0"}
    asked = "grep", *options, *where, "--", *files
    listed = ask_git(top, *asked, given=given, answers=(0, 1), variables=variables).stdout
    paths = [one.removeprefix(f"{commit}:") for one in os.fsdecode(listed).split("\0")[:-1]]
    return paths if len(paths) <= _MOST_HOLDERS * len(names) else []


def only_definition(name: str, paths: Iterable[str], text_of: Callable[[str], str]) -> Cite | None:
    """Cite a symbol in the one of these files that defines it, if only one does."""
    found = [(path, lines) for path in paths if (lines := definition(text_of(path), name))]
    # A keyword argument or a key looks like an assignment, but is seldom at the left margin.
    declared = [(path, lines) for path, lines in found if not lines.endswith(",")]
    if len(declared) != 1:
        return None
    return Cite(declared[0][0], name, fingerprint(declared[0][1]), False)

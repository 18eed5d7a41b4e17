"""Lists the files below a folder, less those that are hidden, ignored by git or excluded."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from pathspec import GitIgnoreSpec

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.git.checkout import is_checkout, top_of
from aidememo_store.base.git.running import Unreadable, ask_git, names_from
from aidememo_store.base.store_files import read_text

_Verdict = Callable[[Path, bool], bool | None]
"""Whether a file or, with True, a folder is ignored. None leaves it to the folders above."""


def is_skipped(name: str) -> bool:
    return name.startswith(".") or name == "node_modules"


def excluding(patterns: Sequence[str]) -> Callable[[str], bool]:
    """A test of relative paths against patterns that are written as in `.gitignore`."""
    try:
        return GitIgnoreSpec.from_lines(one.removeprefix("./") for one in patterns).match_file
    except ValueError as error:
        raise InvalidInput(f"cannot exclude that: {error}") from None


def ignored_by_git(folder: Path, paths: Collection[Path]) -> set[Path]:
    """Those of these paths in a folder that git ignores, or would if they were in a checkout."""
    with suppress(Unreadable):
        if paths and (top := top_of(folder)):
            given = b"".join(b"./" + bytes(path.relative_to(top)) + b"\0" for path in paths)
            asked, literal = ("check-ignore", "-z", "--stdin"), {"GIT_LITERAL_PATHSPECS": "0"}
            found = ask_git(top, *asked, given=given, answers=(0, 1), variables=literal).stdout
            return {top / name for name in os.fsdecode(found).split("\0")[:-1]}
    listed_in = cache(_listed_in)
    return {
        path
        for path in paths
        if _is_ignored(path, path.is_dir(), [listed_in(one / ".gitignore") for one in path.parents])
    }


def files_below(
    root: Path,
    is_wanted: Callable[[Path], bool],
    failed: Callable[[OSError], None] | None = None,
    hidden_too: Collection[str] = (),
) -> Iterator[Path]:
    """A root that git ignores is read all the same, since it was asked for."""
    top = None if ignored_by_git(root, [root]) else top_of(root)
    from_git = top and _gits_verdict(top)
    above = {root: ([from_git] if from_git else [], bool(from_git))}
    for name, inside, names in os.walk(root, onerror=failed):
        verdicts, in_git = above.pop(folder := Path(name))
        if folder != root and ".git" in (*inside, *names) and is_checkout(folder):
            from_git = _gits_verdict(folder)
            verdicts, in_git = [from_git] if from_git else [], bool(from_git)
        if not in_git and ".gitignore" in names:
            verdicts = [_listed_in(folder / ".gitignore"), *verdicts]
        # A virtual environment holds other projects' pages.
        if "pyvenv.cfg" in names and folder != root:
            inside[:], names = [], []
        shown = (one for one in inside if one in hidden_too or not is_skipped(one))
        inside[:] = sorted(one for one in shown if not _is_ignored(folder / one, True, verdicts))
        above |= {folder / one: (verdicts, in_git) for one in inside}
        for file in filter(is_wanted, map(folder.joinpath, sorted(names))):
            # A link repeats a page, or leads out of the folder to a file not meant for sharing.
            if not (file.is_symlink() or _is_ignored(file, False, verdicts)):
                yield file


def _is_ignored(path: Path, is_folder: bool, verdicts: Sequence[_Verdict]) -> bool:
    said = (verdict(path, is_folder) for verdict in verdicts)
    return next((one for one in said if one is not None), False)


def _gits_verdict(top: Path) -> _Verdict | None:
    asked = "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    try:
        ignored = {top / name for name in names_from(top, *asked)}
    except Unreadable:
        return None
    return lambda path, _: path in ignored


def _listed_in(file: Path) -> _Verdict:
    patterns: list[str] = []
    with suppress(OSError, UnicodeError):
        for line in read_text(file).splitlines():
            # Git passes over a pattern that it cannot read.
            with suppress(ValueError):
                GitIgnoreSpec.from_lines([line])
                patterns.append(line)
    spec = GitIgnoreSpec.from_lines(patterns)
    return lambda path, is_folder: (
        spec.check_file(path.relative_to(file.parent).as_posix() + "/" * is_folder).include
    )

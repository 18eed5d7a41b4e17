"""Which pages one ingest covers: a whole folder, or some of its files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from aidememo_store.base.errors import InvalidInput
from aidememo_store.repo.wiki.known_files import is_page
from aidememo_store.repo.wiki.values import Ingested, KnownPage, UnreadPage
from aidememo_store.repo.wiki.walking import files_below, ignored_by_git, is_skipped


@dataclass(frozen=True)
class Selection:
    root: Path
    paths: list[str]
    """The pages that are there. Paths are relative to the root, with forward slashes."""
    covers: Callable[[str], bool]
    """Whether a page that was read before, and is not there, is gone."""
    named: set[str] = field(default_factory=set)
    """Those that git ignores."""
    is_excluded: Callable[[str], bool] = field(default=lambda path: True)
    """Whether to leave out a page that a walk passes over, and that was once asked for by name."""

    def among(self, known: Mapping[str, KnownPage], part: str) -> tuple[dict[str, bool], set[str]]:
        """The pages to read, each with whether it is `named`, and the known ones that are covered.
        The root is `part` of the folder that these paths are relative to."""
        present = {part + path: path in self.named for path in self.paths}
        own = {path: path.removeprefix(part) for path in known if path.startswith(part)}
        covered = {path for path, short in own.items() if self.covers(short)}
        for path in sorted(covered - present.keys()):
            was_named = known[path].named or any(map(is_skipped, own[path].split("/")))
            if was_named and not self.is_excluded(own[path]) and (self.root / own[path]).is_file():
                present[path] = known[path].named
        return present, covered


def whole_folder(root: Path, is_excluded: Callable[[str], bool], report: Ingested) -> Selection:
    unreadable = []

    def failed(error: OSError) -> None:
        folder = Path(error.filename).relative_to(root).as_posix()
        if not is_excluded(f"{folder}/"):
            unreadable.append("" if folder == "." else f"{folder}/")
            cause = f"cannot read it: {error.strerror}"
            report.problems.append(UnreadPage(error.filename, None, cause))

    files = files_below(root, lambda file: is_page(file.name) and not is_skipped(file.name), failed)
    found = (file.relative_to(root).as_posix() for file in files)
    paths = [path for path in found if not is_excluded(path)]
    named = set(paths) if ignored_by_git(root, [root]) else set()
    # The pages of an unreadable folder may well be there still.
    return Selection(root, paths, lambda p: not p.startswith(tuple(unreadable)), named, is_excluded)


def chosen_files(root: Path, files: Sequence[Path]) -> Selection:
    paths: dict[Path, str] = {}
    for file in files:
        if not (real := (root / file).resolve()).is_relative_to(root):
            raise InvalidInput(f"{file} is not inside {root}")
        paths[real] = real.relative_to(root).as_posix()
    named = {paths[file] for file in ignored_by_git(root, paths)}
    there = [path for file, path in paths.items() if file.exists()]
    return Selection(root, there, set(paths.values()).__contains__, named)

"""What happened to each path along a checkout's first parents. Place 0 is HEAD."""

import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from aidememo_store.base.git.running import ask_git, names_from, run_git
from aidememo_store.repo.code.resolving import PathIndex

COMMITS_FOLLOWED = 5000


class Event(NamedTuple):
    """One commit's change to a path. A blob id is "" where there was no file."""

    place: int
    old: str
    new: str
    moved_to: str = ""


class Fate(NamedTuple):
    path: str | None
    """Where it is now."""
    blobs: list[str]
    """Each content that it has had since, from the first to today's. None if nothing touched it."""
    commit: str | None


class History:
    def __init__(self, top: Path, head: str) -> None:
        self.top, self.head = top, head
        options = "--first-parent", "--timestamp", "--parents", f"--max-count={COMMITS_FOLLOWED}"
        lines = [
            line.split() for line in run_git(top, "rev-list", *options, head, "--").splitlines()
        ]
        self._steps = [line[1:3] for line in lines]
        self._places = {step[0]: place for place, step in enumerate(self._steps)}
        # Negated, and never rising again, since a clock may have been wrong.
        self._ages = list(accumulate((-1000 * int(line[0]) for line in lines), max))
        self._events: dict[str, list[Event]] = defaultdict(list)
        self._texts: dict[str, str] = {"": ""}

    def place_at(self, time: int) -> int:
        """The place of the last commit that was made by then."""
        return bisect_left(self._ages, -time)

    def places_of(self, commits: Collection[str]) -> dict[str, int]:
        """Where each commit is, or where its branch began. One that is unknown here is left out."""
        found = {commit: self._places[commit] for commit in commits if commit in self._places}
        if others := set(commits).difference(found):
            options = "--first-parent", "--parents", "--ignore-missing", "--stdin"
            asked = *others, f"^{self._steps[-1][0]}"
            lines = run_git(self.top, "rev-list", *options, lines=asked).splitlines()
            parents = {one[0]: one[1] for line in lines if len(one := line.split()) > 1}
            for commit in others:
                at = commit
                while at in parents and at not in self._places:
                    at = parents[at]
                if at in self._places:
                    found[commit] = self._places[at]
        return found

    def read_since(self, place: int) -> None:
        """Read the changes of the commits after this place. Call it once, before the rest."""
        given = "".join(f"{' '.join(step)}\n" for step in self._steps[:place]).encode()
        options = "--stdin", "--root", "-r", "-z", "-M", "--raw", "--no-abbrev"
        listed = ask_git(self.top, "diff-tree", *options, given=given).stdout if given else b""
        fields, at = iter(os.fsdecode(listed).split("\0")[:-1]), 0
        for field in fields:
            if not field.startswith(":"):
                at = self._places[field.split()[0]]
                continue
            *_, old, new, status = (part if part.strip("0") else "" for part in field.split())
            path = next(fields)
            if status.startswith("R"):
                moved_to = next(fields)
                self._events[path].append(Event(at, old, "", moved_to))
                path, old = moved_to, ""
            self._events[path].append(Event(at, old, new))

    @cached_property
    def files(self) -> dict[str, str]:
        """Each of HEAD's files, with its blob id."""
        entries = (one.split("\t", 1) for one in names_from(self.top, "ls-tree", "-rz", self.head))
        return {path: about.split()[2] for about, path in entries}

    @cached_property
    def _every_path(self) -> list[str]:
        return sorted({*self.files, *self._events})

    @cached_property
    def paths(self) -> PathIndex:
        return PathIndex(self.top, self._every_path)

    def blob_at(self, path: str, place: int) -> str:
        later = self._after(path, place)
        return later[0].old if later else self.files.get(path, "")

    def existed(self, path: str, place: int) -> bool:
        return any(self.blob_at(one, place) for one in self._within(path))

    def fate(self, path: str, place: int) -> Fate:
        """Follow a file or a folder from a place to HEAD, through its renames."""
        if path.endswith("/"):
            return self._folders_fate(path, place)
        blobs: list[str] = []
        last = None
        while later := self._after(path, place):
            blobs += [later[0].old] * (not blobs) + [event.new for event in later]
            if not (last := later[-1]).moved_to:
                break
            blobs.pop()
            path, place = last.moved_to, last.place + 1
        commit = self._steps[last.place][0] if last else None
        return Fate(path if not blobs or blobs[-1] else None, blobs, commit)

    def text(self, blob: str) -> str:
        self.fetch([blob])
        return self._texts[blob]

    def fetch(self, blobs: Iterable[str]) -> None:
        """Read several files' texts at once."""
        self._texts |= read_blobs(self.top, set(blobs).difference(self._texts))

    def forget_texts(self) -> None:
        self._texts = {"": ""}

    def _after(self, path: str, place: int) -> list[Event]:
        return [event for event in reversed(self._events.get(path, ())) if event.place < place]

    def _within(self, path: str) -> Iterator[str]:
        if not path.endswith("/"):
            yield path
            return
        # "0" is the character after "/".
        first, end = (bisect_left(self._every_path, one) for one in (path, f"{path[:-1]}0"))
        yield from self._every_path[first:end]

    def _folders_fate(self, folder: str, place: int) -> Fate:
        held = [
            path for path in self._within(folder) if path in self.files or self._after(path, place)
        ]
        if not held or any(path in self.files for path in held):
            return Fate(folder, [], None)
        fates = {path.removeprefix(folder): self.fate(path, place) for path in held}
        homes = [
            fate.path.removesuffix(rest)
            for rest, fate in fates.items()
            if fate.path and fate.path.endswith(f"/{rest}")
        ]
        home = max(homes, key=homes.count, default=None)
        return Fate(home, ["", ""], next(iter(fates.values())).commit)


def read_blobs(top: Path, blobs: Collection[str]) -> dict[str, str]:
    """The texts of these blobs. One that git lacks is empty."""
    texts, at = {}, 0
    given = "".join(f"{blob}\n" for blob in blobs).encode()
    output = ask_git(top, "cat-file", "--batch", given=given).stdout if blobs else b""
    for blob in blobs:
        start = output.index(b"\n", at) + 1
        last = output[at:start].split()[-1]
        size = int(last) if last.isdigit() else -1
        texts[blob] = output[start : start + max(size, 0)].decode("utf-8-sig", errors="replace")
        at = start + size + 1
    return texts

"""What git says of a working tree: its branches, and what has changed."""

from functools import cached_property
from pathlib import Path

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.git.running import ask_git, commit_of, names_from, run_git, status_of
from aidememo_store.base.text import quoted

USUAL_DEFAULTS = "main", "master", "trunk"
LOCAL, REMOTE = "refs/heads/", "refs/remotes/origin/"


class GitCheckout:
    """A working tree. It asks git each thing once, so it serves one call."""

    def __init__(self, top: Path) -> None:
        self.top = top
        self._status: dict[str, str] | None = None

    def status(self, *within: str) -> dict[str, str]:
        """Git's status codes, by path: of at least these paths, or of all."""
        if self._status is not None:
            return self._status
        found = status_of(self.top, *within)
        self._status = None if within else found
        return found

    @cached_property
    def branch(self) -> str | None:
        """The checked-out branch, or None on a detached HEAD."""
        found = ask_git(self.top, "symbolic-ref", "--quiet", "HEAD", answers=(0, 1))
        return found.stdout.decode(errors="replace").rstrip("\n").removeprefix(LOCAL) or None

    @cached_property
    def _refs(self) -> dict[str, tuple[str, str]]:
        layout = "--format=%(refname) %(objectname) %(symref)"
        lines = run_git(self.top, "for-each-ref", layout, LOCAL, REMOTE).split("\n")[:-1]
        return {name: (tip, target) for name, tip, target in (one.split(" ") for one in lines)}

    def tip(self, branch: str, kind: str = LOCAL) -> str | None:
        return self._refs.get(kind + branch, (None,))[0]

    @cached_property
    def renamed(self) -> dict[str, str]:
        """What each branch that is gone is called now, if it was renamed."""
        lead = f"Branch: renamed {LOCAL}"
        asked = "log", "-g", "--branches", f"--grep-reflog=^{lead}", "--format=%gD %gs", "--"
        moves = (line.split(f" {lead}") for line in run_git(self.top, *asked).splitlines())
        now = {
            move.partition(" ")[0]: entry.rpartition("@{")[0].removeprefix(LOCAL)
            for entry, move in moves
        }
        return {old: new for old, new in now.items() if not self.tip(old)}

    @cached_property
    def default(self) -> str | None:
        if target := self._refs.get(f"{REMOTE}HEAD", ("", ""))[1]:
            return target.removeprefix(REMOTE)
        usual = (
            name for kind in (LOCAL, REMOTE) for name in USUAL_DEFAULTS if self.tip(name, kind)
        )
        return next(usual, self.branch)

    @cached_property
    def default_tips(self) -> list[str]:
        """The commits of the local and the remote default branch. Either may be ahead."""
        tips = (self.tip(self.default or "", kind) for kind in (LOCAL, REMOTE))
        return list(dict.fromkeys(filter(None, tips)))

    def merge_base(self, commit: str, *others: str) -> str | None:
        """The commit's common ancestor with others, or else with the default branch."""
        if not (others := others or tuple(self.default_tips)):
            return None
        found = ask_git(self.top, "merge-base", commit, *others, answers=(0, 1))
        return found.stdout.decode().strip() or None

    def between(self, old: str, new: str) -> list[str]:
        options = "-r", "-z", "--name-only", "--no-renames"
        return names_from(self.top, "diff-tree", *options, old, new, "--")

    def changes(self, since: str | None) -> tuple[str | None, list[str]]:
        """The commit to compare with, and the paths changed since, committed or not."""
        head = start = commit_of(self.top, "HEAD")
        if since:
            if not (start := commit_of(self.top, since)):
                raise InvalidInput(f"since {quoted(since)} names no commit of this repository")
        elif head and (self.branch is None or self.branch != self.default):
            start = self.merge_base(head) or head
        committed = self.between(start, head) if start and head and start != head else []
        return start, sorted({*committed, *self.status()})

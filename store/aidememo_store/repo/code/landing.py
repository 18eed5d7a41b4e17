"""Finds the facts that were written on a branch whose work has not landed."""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import pairwise

from aidememo_store.base.git.running import ask_git, run_git
from aidememo_store.memory.facts.outdated import CodeChange, Stale
from aidememo_store.repo.behavior.checkout import REMOTE, GitCheckout
from aidememo_store.repo.code.citing import CitingFact
from aidememo_store.repo.code.heads import Head

_LEFT = re.compile(r"checkout: moving from (\S+) to ")
_LINE = re.compile(rb"^(?!\+\+\+ |--- )([-+])[ \t]*(.*\w.*?)\r?$", re.MULTILINE)
_COMMITS_COMPARED, _PATHS_NAMED = 500, 50
# A squash may have had its review's fixes, and a rebase its conflicts.
_SHARE_THAT_LANDS = 0.5


class Landings:
    """One look at a checkout's branches.

    `verdicts` says of commits whether they have landed. It outlasts this look, and with it what is
    known of commits that git has since thrown away.
    """

    def __init__(self, checkout: GitCheckout, head: Head, verdicts: dict[str, bool]) -> None:
        self._checkout, self._head, self._verdicts = checkout, head, verdicts
        self._parents: dict[str, str] = {}
        """The first parent of each commit that is neither here nor in the default branch."""
        self._has_landed = cache(self._compare)

    def unmerged(self, citing: Sequence[CitingFact]) -> dict[int, Stale]:
        here = None, self._head.branch
        citing = [one for one in citing if one.commit and one.branch not in here]
        citing = [one for one in citing if one.branch != self._checkout.default]
        if not citing:
            return {}
        tips = {one.branch: self._tip(one.branch or "") for one in citing}
        asked = {*(one.commit for one in citing), *tips.values()}
        landed = (f"^{tip}" for tip in self._targets)
        options = "--parents", "--ignore-missing", "--stdin"
        lines = run_git(
            self._checkout.top, "rev-list", *options, lines=[*filter(None, asked), *landed]
        )
        self._parents = {one[0]: [*one, ""][1] for one in map(str.split, lines.splitlines())}
        found = {}
        for one in citing:
            is_open = self._open_tip(one.branch or "") is not None
            if is_open and one.is_about_working:
                continue
            if self._is_unmerged(one.commit or "", tips[one.branch], is_open):
                path = one.cites[0].path if one.cites else None
                found[one.num] = Stale(
                    CodeChange.UNMERGED, path, branch=one.branch, is_branch_open=is_open
                )
        return found

    @cached_property
    def _targets(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (self._head.commit, *self._checkout.default_tips))))

    def _open_tip(self, branch: str) -> str | None:
        checkout = self._checkout
        tip = checkout.tip(branch) or checkout.tip(checkout.renamed.get(branch, branch))
        return tip or checkout.tip(branch, REMOTE)

    def _tip(self, branch: str) -> str | None:
        return self._open_tip(branch) or self._left_at.get(branch)

    @cached_property
    def _left_at(self) -> dict[str, str]:
        """Where each branch stood when it was last left, which outlasts its deletion."""
        asked = "log", "-g", "--format=%H %gs", "HEAD", "--"
        log = ask_git(self._checkout.top, *asked, answers=(0, 128)).stdout.decode(errors="replace")
        moves = pairwise(line.partition(" ")[::2] for line in reversed(log.splitlines()))
        return {left[1]: was for (was, _), (_, move) in moves if (left := _LEFT.match(move))}

    def _is_unmerged(self, commit: str, tip: str | None, is_open: bool) -> bool:
        if tip and tip not in self._parents:
            return False
        if commit in self._parents:
            return not any(map(self._has_landed, filter(None, (tip, commit))))
        # It may have been written before its branch's first commit.
        if tip and not is_open and self._fork(tip) == commit:
            return not self._has_landed(tip)
        return not tip and self._verdicts.get(commit) is False and not self._exists(commit)

    def _exists(self, commit: str) -> bool:
        asked = "cat-file", "-e", commit
        return not ask_git(self._checkout.top, *asked, answers=(0, 1, 128)).returncode

    def _fork(self, commit: str) -> str:
        """Where a commit's branch began; "" if a shallow clone cannot tell."""
        while commit in self._parents:
            commit = self._parents[commit]
        return commit

    def _compare(self, commit: str) -> bool:
        """Whether most lines that a branch had changed by this commit have changed here too."""
        if self._verdicts.get(commit) or not (fork := self._fork(commit)):
            return True
        top, options = self._checkout.top, ("-p", "-U0", "--no-renames")
        own = set(_LINE.findall(ask_git(top, "diff-tree", *options, fork, commit).stdout))
        paths = self._checkout.between(fork, commit)
        since = *self._targets, f"^{fork}", "--", *(paths if len(paths) <= _PATHS_NAMED else ())
        later = run_git(top, "rev-list", "--no-merges", "--reverse", *since).splitlines(True)
        given = "".join(later[:_COMMITS_COMPARED]).encode()
        theirs = _LINE.findall(ask_git(top, "diff-tree", "--stdin", *options, given=given).stdout)
        # Another change to the same lines removes them too, so only new lines tell.
        own = {line for line in own if line[0] == b"+"} or own
        has_landed = len(own.intersection(theirs)) >= len(own) * _SHARE_THAT_LANDS
        self._verdicts[commit] = has_landed if own else bool(later)
        return self._verdicts[commit]

"""Whether an overlay's branch has landed on the default branch."""

import json
import re
import shutil
import subprocess
import time
from collections.abc import Sequence

from aidememo_store.base.git.running import ask_git, commit_of, environment, run_git
from aidememo_store.base.times import rfc3339
from aidememo_store.repo.behavior.checkout import REMOTE, GitCheckout
from aidememo_store.repo.behavior.locating import MapLocator
from aidememo_store.repo.behavior.values import EntryRevision, Overlay, OverlayState

_GH_SECONDS = 15
_COMMITS_COMPARED = 500
_PATHS_NAMED = 50

Verdict = tuple[OverlayState, str]


class BranchStates:
    """Tells which overlays' branches are merged. All questions to `gh` share one time limit."""

    def __init__(self, locator: MapLocator, offline: bool) -> None:
        self._locator = locator
        # Nobody over HTTP acts with the server's GitHub account.
        self._gh = None if offline or locator.directory is None else shutil.which("gh")
        self._seconds_left: float = _GH_SECONDS
        self.notices: list[str] = []

    def overlay(self, held: Sequence[EntryRevision]) -> Overlay:
        conflicts = [one.entry_id for one in held if one.merge is not None]
        return Overlay(held[0].layer, [one.entry_id for one in held], conflicts, *self._state(held))

    def _state(self, held: Sequence[EntryRevision]) -> Verdict:
        if (checkout := self._locator.checkout) is None:
            return "unknown", "no working tree is known here"
        branch, last = held[0].layer, max(held, key=lambda one: one.id)
        if branch == checkout.default:
            return "merged", "it is now the default branch"
        branch = branch if checkout.tip(branch) else checkout.renamed.get(branch, branch)
        local = checkout.tip(branch)
        tip = local or checkout.tip(branch, REMOTE)
        how = tip and _merged(checkout, tip, last.start)
        if tip and how and not _only_follows(checkout, branch, tip):
            return "merged", how
        # The branch was deleted since, or its name was used again.
        old = last.tip and last.tip != tip and commit_of(checkout.top, last.tip)
        if old and _merged(checkout, old, last.start) and not _only_follows(checkout, branch, old):
            return "merged", f"the commit that it describes, {old[:8]}, is in {checkout.default}"
        if not tip and last.start and _was_merged_by_name(checkout, branch, last.start):
            return "merged", f"{checkout.default} has a merge of it"
        if verdict := self._ask_gh(checkout, branch, tip, min(one.at for one in held)):
            return verdict
        if local or branch == checkout.branch:
            return "open", "not merged yet"
        return "gone", "there is no such local branch"

    def _ask_gh(
        self, checkout: GitCheckout, branch: str, tip: str | None, since: int
    ) -> Verdict | None:
        if self._gh is None:
            return None
        asked = "pr", "list", f"--head={branch}", "--state=all", "--json=state,headRefOid,closedAt"
        started = time.monotonic()
        try:
            answer = subprocess.run(
                [self._gh, *asked],
                cwd=checkout.top,
                env=environment(checkout.top),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=True,
                timeout=self._seconds_left,
            )
            # One that ended before the overlay began was of another branch with this name.
            states = {
                one["state"]
                for one in json.loads(answer.stdout)
                if one["state"] == "OPEN"
                or one["headRefOid"] == tip
                or one["closedAt"] >= rfc3339(since)
            }
        except (OSError, subprocess.SubprocessError, ValueError, LookupError, TypeError):
            self._gh = None
            self.notices.append("gh gave no answer, so pull requests were not checked.")
            return None
        self._seconds_left -= time.monotonic() - started
        if "OPEN" in states or not states:
            return None
        state: OverlayState = "merged" if "MERGED" in states else "closed"
        return state, f"its pull request was {state}"


def _merged(checkout: GitCheckout, tip: str, start: str | None) -> str | None:
    if start and tip.startswith(start):
        return None
    for target in checkout.default_tips:
        if (base := checkout.merge_base(tip, target)) == tip:
            return f"its commits are in {checkout.default}"
        if base and base != target and _same_changes(checkout, base, tip, target):
            return f"its changes are in {checkout.default}, squashed or rebased"
    return None


def _was_merged_by_name(checkout: GitCheckout, branch: str, start: str) -> bool:
    """Whether a merge commit names this deleted branch, which went on after its last save."""
    if not commit_of(checkout.top, start):
        return False
    name = re.escape(branch)
    merge = re.compile(rf"Merge (?:[\w-]+ )?branch '(?:origin/)?{name}'|Merge pull .* \S+?/{name}$")
    logs = (
        ("log", "--merges", "--format=%s", f"{start}..{one}", "--") for one in checkout.default_tips
    )
    return any(
        merge.match(line) for log in logs for line in run_git(checkout.top, *log).split("\n")
    )


def _only_follows(checkout: GitCheckout, branch: str, tip: str) -> bool:
    """Whether the branch has only caught up with the default one, and has no commit of its own."""
    if not checkout.tip(branch):
        return False
    log = run_git(checkout.top, "log", "-g", "--format=%H %gs", f"refs/heads/{branch}", "--")
    moves = [line.partition(" ")[::2] for line in log.splitlines()]
    own = ("commit", "cherry-pick", "revert", "am")
    if not moves or any(move.startswith(own) for _, move in moves):
        return False
    # A branch that was made at or after this commit has a name that was used before.
    first = moves[-1][0]
    if first == tip or checkout.merge_base(first, tip) != first:
        return False
    lines = (("rev-list", "--first-parent", one, f"^{first}") for one in checkout.default_tips)
    return any(tip in run_git(checkout.top, *asked) for asked in lines)


def _same_changes(checkout: GitCheckout, base: str, tip: str, target: str) -> bool:
    if not (changed := checkout.between(base, tip)):
        return False
    if set(changed).isdisjoint(checkout.between(tip, target)):
        return True

    def patches(commits: str) -> set[bytes]:
        # Without context lines, because the default branch may have changed them.
        options = "--stdin", "-p", "-U0", "--no-renames", "--full-index"
        diffs = ask_git(checkout.top, "diff-tree", *options, given=commits.encode()).stdout
        return set(ask_git(checkout.top, "patch-id", "--stable", given=diffs).stdout.split()[::2])

    def commits(end: str, *paths: str) -> str:
        options = "--no-merges", f"--max-count={_COMMITS_COMPARED}"
        return run_git(checkout.top, "rev-list", *options, f"{base}..{end}", "--", *paths)

    if not (landed := patches(commits(target, *changed[:_PATHS_NAMED]))):
        return False
    ways = f"{tip} {base}\n", commits(tip)
    return any((own := patches(way)) and own <= landed for way in ways)

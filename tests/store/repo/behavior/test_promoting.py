import json

import pytest

from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.repo.behavior.entries import tombstone
from aidememo_store.repo.behavior.values import StaleRead
from tests.helpers.maps import Mapper, entry

LINES = "".join(f"line {n}\n" for n in range(8))


@pytest.fixture
def work(shop):
    """On a branch with a commit of its own and an overlay."""
    shop.commit({"cart/lines.txt": LINES})
    shop.add(must_not="Round.", gotchas="None.")
    shop.git("switch", "-c", "fix/tax")
    shop.commit({"cart/lines.txt": LINES.replace("line 1", "first")})
    shop.edit("A cart is shown.", "A cart is paid.")
    return shop


def test_a_merged_branch_is_promoted_as_it_is(work):
    work.add("login/form", "login/")
    with pytest.raises(InvalidInput, match="not known to be merged"):
        work.promote("fix/tax")
    work.git("switch", "main")
    work.git("merge", "fix/tax")
    assert work.states() == {"fix/tax": "merged"}
    assert not work.check().ok
    assert work.promote("fix/tax").copied == ["cart/total", "login/form"]
    assert work.get("cart/total").entry.sections["Trigger"] == "A cart is paid."
    assert work.check().ok


def test_changes_to_different_lines_merge_as_unverified(work):
    work.edit("2026-03-01", "2026-03-02")
    work.edit("None.", "Some.", branch="main")
    work.edit("2026-03-01", "2026-03-03", branch="main")
    assert work.flags() == {"cart/total": {"drift"}}
    assert work.promote("fix/tax", force=True).merged == ["cart/total"]
    merged = work.get("cart/total")
    assert (merged.layer, merged.flags) == ("", ("unverified",))
    assert "paid." in merged.entry.body
    assert "Some." in merged.entry.body


def test_saving_as_rebased_ends_the_drift(work):
    work.edit("None.", "Some.", branch="main")
    work.edit("None.", "Many.")
    assert work.flags() == {"cart/total": {"drift"}}
    work.edit("Many.", "Many.", rebased=True)
    assert work.flags() == {"cart/total": set()}


def test_a_conflict_waits_while_the_rest_lands(work):
    work.add("login/form", "login/")
    work.git("switch", "main")
    work.edit("shown", "emptied")
    promoted = work.promote("fix/tax", force=True)
    assert (promoted.copied, promoted.conflicts) == (["login/form"], ["cart/total"])
    assert work.flags() == {"cart/total": {"conflict"}, "login/form": set()}
    (clash,) = work.conflicts()
    assert "<<<<<<< base\nTrigger: A cart is emptied." in clash.merged
    assert ("shown" in clash.fork, "paid" in clash.theirs) == (True, True)
    with pytest.raises(InvalidInput, match="conflict markers"):
        work.resolve("fix/tax", "cart/total", clash.draft())
    work.edit("Round.", "Guess.")
    with pytest.raises(StaleRead):
        work.resolve("fix/tax", "cart/total", clash.draft(clash.theirs))
    work.resolve("fix/tax", "cart/total", work.conflicts()[0].draft(clash.theirs))
    assert work.check().ok
    with pytest.raises(NotFound, match="no conflict"):
        work.resolve("fix/tax", "cart/total", entry())


@pytest.mark.parametrize("remover", ["main", "fix/tax"])
def test_removing_an_entry_that_the_other_side_changed_conflicts(work, remover):
    work.edit("None.", "Some.", branch="main")
    work.remove("cart/total", branch=remover)
    assert work.promote("fix/tax", force=True).conflicts == ["cart/total"]
    assert work.check(branch="main").overlays[0].conflicts == ["cart/total"]
    work.resolve("fix/tax", "cart/total", tombstone("cart/total"))
    assert work.flags() == work.states() == {}


def test_a_tombstone_removes_an_unchanged_entry(work):
    work.remove("cart/total")
    assert work.promote("fix/tax", force=True).removed == ["cart/total"]
    assert work.flags(branch="main") == {}


def test_a_clean_merge_that_is_too_long_conflicts(work):
    work.edit("paid", "x" * 700)
    work.edit("None", "y" * 700, branch="main")
    assert work.promote("fix/tax", force=True).conflicts == ["cart/total"]


def test_a_squash_is_recognised_after_later_changes_deletion_and_reuse_of_the_name(work):
    work.commit({"cart/new file é.py": "new\n"})
    work.edit("paid", "bought")
    work.git("switch", "main")
    work.commit({"cart/lines.txt": LINES.replace("line 3", "third")})
    assert work.states() == {"fix/tax": "open"}
    work.git("merge", "--squash", "fix/tax")
    work.commit({})
    work.commit({"cart/lines.txt": "rewritten\n"})
    assert work.states() == {"fix/tax": "merged"}
    work.git("branch", "-D", "fix/tax")
    assert work.states() == {"fix/tax": "merged"}
    work.git("switch", "-c", "fix/tax")
    work.commit({"other.txt": "other\n"})
    assert work.states() == {"fix/tax": "merged"}


def test_a_branch_that_only_caught_up_is_open_and_a_deleted_one_is_gone(shop):
    shop.git("branch", "idle")
    shop.add(branch="idle")
    shop.commit({"later.txt": "later\n"})
    assert shop.states() == {"idle": "open"}
    shop.git("switch", "idle")
    shop.git("merge", "main")
    shop.git("switch", "main")
    assert shop.states() == {"idle": "open"}
    shop.git("branch", "-D", "idle")
    assert shop.states() == {"idle": "gone"}


def test_a_branch_with_a_leading_dash_is_no_option(shop):
    shop.add()
    shop.git("update-ref", "refs/heads/--help", "HEAD")
    shop.git("symbolic-ref", "HEAD", "refs/heads/--help")
    shop.commit({"cart/total.py": "def total(): ...\n"})
    assert shop.edit("includes", "excludes").layer == "--help"
    assert list(shop.affected().touched.entries) == ["cart/total"]
    shop.git("switch", "main")
    shop.edit("includes", "hides")
    shop.git("merge", "refs/heads/--help")
    assert shop.promote("--help").conflicts == ["cart/total"]


def test_gh_is_asked_only_when_git_cannot_tell_and_the_caller_is_local(work, tools):
    def answer(state, closed="2999-01-01T00:00:00Z"):
        said = json.dumps([{"state": state, "headRefOid": "0" * 40, "closedAt": closed}])
        (gh := tools / "gh").write_text(f"#!/bin/sh\necho \"$@\" >{tools}/asked\necho '{said}'\n")
        gh.chmod(0o755)

    answer("MERGED")
    work.store.activity.digests.workspaces.register(work.caller, work.top)
    assert work.states(offline=True) == Mapper(work.store, None).states() == {"fix/tax": "open"}
    assert not (tools / "asked").exists()
    assert work.states() == {"fix/tax": "merged"}
    assert "--head=fix/tax" in (tools / "asked").read_text()
    answer("CLOSED")
    assert work.states() == {"fix/tax": "closed"}
    answer("MERGED", closed="2001-01-01T00:00:00Z")
    assert work.states() == {"fix/tax": "open"}
    (tools / "gh").write_text("#!/bin/sh\nexit 4\n")
    assert "gh gave no answer" in work.check().notices[0]


def test_a_branch_committed_after_its_save_is_merged_once_deleted(shop):
    shop.git("switch", "-c", "fix/a.b")
    shop.add()
    shop.commit({"later.txt": "later\n"})
    shop.git("switch", "main")
    shop.git("merge", "--no-ff", "--no-edit", "fix/a.b")
    shop.git("branch", "-d", "fix/a.b")
    assert shop.states() == {"fix/a.b": "merged"}


def test_an_overlay_follows_its_branch_to_a_new_name(shop):
    shop.add()
    shop.git("switch", "-c", "first")
    shop.edit("includes tax", "includes duty")
    shop.commit({"login/form.py": "def send(): ...\n"})
    for name in ("second", "third"):
        shop.git("branch", "-m", name)
    shop.edit("duty", "all duty")
    assert shop.states(offline=True) == {"first": "open"}
    shop.git("switch", "main")
    shop.git("merge", "third")
    shop.promote("third", offline=True)
    assert "includes all duty" in shop.get("cart/total").document

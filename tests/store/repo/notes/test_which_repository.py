import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.repo.workspaces.registry import Workspaces
from aidememo_store.repo.workspaces.values import Where
from aidememo_store.store import Store
from tests.helpers.checkouts import WHEN, checkout
from tests.helpers.history import commit, git, repository
from tests.helpers.support import exported, imported


def texts(store, caller, folder):
    return [note.text for note in store.repo.notes.newest(caller, Where(folder))]


def test_subfolders_worktrees_clones_and_a_moved_checkout_share(store, agent, shop, tmp_path):
    store.repo.notes.save(agent, Where(shop / "docs"), "a", "mine")
    git(shop, "worktree", "add", "-b", "fix/dns", tree := tmp_path / "tree")
    git(shop, "clone", shop, clone := tmp_path / "clone")
    assert [texts(store, agent, one) for one in (shop, tree, clone)] == [["mine"]] * 3
    moved = shop.rename(tmp_path / "moved")
    assert store.repo.notes.save(agent, Where(moved), "a", "again").note.address.name == "shop/a"


@pytest.mark.parametrize(
    ("first", "second", "keys"),
    [
        ("a/shop", "b/shop", ["shop", "shop-2"]),
        ("a/店", "b/店", ["店", "店-2"]),
        ("a/caf\u00e9", "b/cafe\u0301", ["caf\u00e9", "caf\u00e9-2"]),
        ("shop/main", "blog/main", ["shop", "blog"]),
    ],
)
def test_unrelated_repositories_never_share(store, agent, tmp_path, first, second, keys):
    first, second = checkout(tmp_path / first), checkout(tmp_path / second)
    one = store.repo.notes.save(agent, Where(first), f"{keys[0]}/a", "first").note
    assert texts(store, agent, second) == texts(store, Caller(), second) == []
    two = store.repo.notes.save(agent, Where(second), "a", "second").note
    assert [one.address.repo, two.address.repo] == keys
    assert texts(store, agent, first) == texts(store, Caller(), first) == ["first"]
    assert store.repo.notes.get(agent, Where(first), two.address.name).text == "second"


def test_a_note_from_before_the_first_commit_reaches_a_later_clone(store, agent, tmp_path):
    empty = repository(tmp_path / "new")
    assert store.repo.notes.save(agent, Where(empty), "a", "early").note.snapshot.head is None
    commit(empty, WHEN, "First", "a.py")
    git(empty, "clone", empty, clone := tmp_path / "clone")
    note = store.repo.notes.get(agent, Where(clone), "a")
    assert store.repo.notes.resume(agent, Where(clone), note).drift.new_commits == 1


def test_outside_git_there_is_a_place_of_its_own(store, agent, shop, tmp_path):
    store.repo.notes.save(agent, Where(shop), "a", "inside")
    note = store.repo.notes.save(agent, Where(tmp_path), "a", "outside").note
    assert (note.address.name, note.snapshot) == ("global/a", None)
    assert texts(store, agent, shop) == ["inside"]
    with pytest.raises(InvalidInput, match="one of global/a, shop/a"):
        store.repo.notes.get(agent, Where(), "a")
    with pytest.raises(NotFound):
        store.repo.notes.get(Caller("blog"), Where(shop), "shop/a")


def test_without_a_directory_only_a_registered_workspace_is_read(store, agent, shop):
    token = Caller("shop", "codex", bound=True)
    note = store.repo.notes.save(agent, Where(shop), "a", "one").note
    for caller in (agent, token):
        assert "not a registered workspace" in store.repo.notes.resume(caller, Where(), note).unread
    unseen = store.repo.notes.save(token, Where(shop), "b", "two").note
    assert (unseen.address.name, unseen.snapshot) == ("shop/b", None)
    Workspaces(store._db).register(agent, shop)
    assert store.repo.notes.resume(token, Where(), note).drift.now.branch == "main"
    assert store.repo.notes.save(token, Where(), "b", "two").note.snapshot.branch == "main"


def test_an_amended_first_commit_or_a_successor_in_its_place_loses_nothing(store, agent, tmp_path):
    store.repo.notes.save(agent, Where(first := checkout(tmp_path / "shop")), "a", "mine")
    git(first, "commit", "--amend", "--allow-empty", "-m", "Reworded")
    store.repo.notes.save(agent, Where(first), "a", "still mine")
    moved = first.rename(tmp_path / "moved")
    commit(repository(first), WHEN, "Another project")
    assert [texts(store, agent, one) for one in (moved, first)] == [["still mine"], []]


def test_a_branchs_name_founds_no_repository(store, agent, shop):
    with pytest.raises(InvalidInput, match="use the topic 'fix-login'"):
        store.repo.notes.save(agent, Where(shop), "fix/login", "text")
    assert store.repo.notes.save(agent, Where(shop), "shop/login", "text").note.snapshot


def test_namesakes_stay_apart_through_an_export(store, agent, tmp_path):
    ours, theirs = (checkout(tmp_path / name / "shop") for name in "ab")
    store.repo.notes.save(agent, Where(ours), "a", "ours")
    with Store(tmp_path / "other.sqlite") as other:
        other.repo.notes.save(agent, Where(theirs), "a", "theirs")
        assert [imported(store, exported(other)).added["row"] for _ in range(2)] == [2, 0]
        imported(other, exported(store))
        for one in (store, other):
            assert [texts(one, agent, top) for top in (ours, theirs)] == [["ours"], ["theirs"]]

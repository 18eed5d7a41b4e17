import shutil
from collections import Counter
from dataclasses import replace

import pytest

from aidememo_store.activity.digests import commits
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound, Unavailable
from aidememo_store.base.settings import personal_store
from aidememo_store.store import Store
from tests.helpers.history import commit, days_of, git, in_zone, record, repository
from tests.helpers.support import ANYONE


@pytest.fixture
def folder(tmp_path):
    commit(folder := repository(tmp_path / "shop"), "2026-05-01T10:00Z", "First", "a.py", "b.py")
    return folder


@pytest.fixture
def registered(store, agent, folder):
    store.activity.digests.workspaces.register(agent, folder)
    return folder


def ships(store, caller):
    return [one.message for one in store.activity.digests.history(caller).events(kind="ship")]


def test_digests_agree_with_git_log(store, agent, registered, monkeypatch):
    monkeypatch.setattr(commits, "_BATCH", 2)
    commit(registered, "2026-05-01T23:30-07:00", "Späte Änderung", "ü ber/naïve.md")
    git(registered, "checkout", "-b", "side")
    commit(registered, "2026-05-02T09:59:59Z", "")
    git(registered, "checkout", "main")
    git(registered, "mv", "a.py", "renamed.py")
    commit(registered, "2026-05-02T10:00Z", "Rename", "b.py")
    commit(registered, "2026-05-02T10:00Z", "Rename", "b.py")
    git(registered, "merge", "side", "-m", "Merge")
    git(registered, "checkout", "-b", "unmerged")
    commit(registered, "2026-03-29T01:30+01:00", "Backdated", "c.py")
    git(registered, "checkout", "main")
    zone, dates, files = "Pacific/Kiritimati", Counter(), Counter()
    asked = "--branches", "--no-merges", "--name-only", "--date=short-local", "--format=@%ad"
    for line in git(registered, "log", *asked, TZ=zone).split("\n"):
        if line.startswith("@"):
            dates[date := line[1:]] += 1
        elif line:
            files[date] += 1
    with in_zone(store, zone) as local:
        assert local.activity.digests.refresh(agent).events == dates.total() == 6
        days = days_of(local, agent)
        assert {key: day.ships for key, day in days.items()} == dates
        assert {key: day.files_touched for key, day in days.items()} == files
        assert local.activity.digests.history(agent).events()[2].files == ["ü ber/naïve.md"]


def test_only_new_commits_are_read_and_a_rewritten_one_counts_once(store, agent, registered):
    assert store.activity.digests.refresh(agent).events == 1
    commit(registered, "2026-05-03T10:00Z", "Second", "a.py")
    assert store.activity.digests.refresh(agent)[:2] == (1, 1)
    (registered / "forgotten.py").touch()
    git(registered, "add", "--all")
    git(registered, "commit", "--amend", "--no-edit")
    assert ships(store, agent) == ["First", "Second"]
    for wording in ("Second, reworded", "And again"):
        git(registered, "commit", "--amend", "-m", wording)
        assert ships(store, agent) == ["First", "Second"]


def test_history_that_git_has_forgotten_does_not_stop_the_reading(store, agent, registered):
    store.activity.digests.refresh(agent)
    shutil.rmtree(registered)
    assert store.activity.digests.history(agent).days()
    repository(registered)
    assert store.activity.digests.refresh(agent).events == 0
    commit(registered, "2026-05-03T10:00Z", "Afresh")
    assert ships(store, agent) == ["First", "Afresh"]


def test_a_partial_clone_is_read_without_fetching(store, agent, folder, tmp_path):
    git(folder, "mv", "a.py", "moved.py")
    commit(folder, "2026-05-02T10:00Z", "Move and change", "moved.py")
    git(folder, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", folder.as_uri(), clone := tmp_path / "clone")
    objects = git(clone, "count-objects", "-v")
    store.activity.digests.workspaces.register(agent, clone)
    assert store.activity.digests.refresh(agent).events == 2
    assert git(clone, "count-objects", "-v") == objects


def test_a_reported_ship_that_was_also_committed_counts_once(store, agent, registered):
    record(store, agent, "ship", "First", at="2026-05-01T10:05")
    assert days_of(store, agent)["2026-05-01"].highlights == ["shipped: First"]


def test_a_missing_repository_fails_a_refresh_but_never_a_read(store, agent, registered, tmp_path):
    registered.rename(tmp_path / "away")
    record(store, agent, "ship", "Reported")
    assert ships(store, agent) == ["Reported"]
    assert (
        store.activity.digests.status(agent).last_error == f"the repository {registered} is missing"
    )
    assert str(tmp_path) not in store.activity.digests.status(replace(agent, bound=True)).last_error
    with pytest.raises(Unavailable, match="shop is missing"):
        store.activity.digests.refresh(agent)
    store.activity.digests.workspaces.remove(agent, registered)
    store.activity.digests.refresh(agent)
    assert store.activity.digests.status(agent).last_error is None


def test_registering_takes_any_folder_of_a_repository_and_nothing_else(store, agent, folder, home):
    workspaces = store.activity.digests.workspaces
    git(folder, "worktree", "add", home / "tree")
    for place in folder, home / "tree":
        assert workspaces.register(agent, place).path == folder
    assert (len(workspaces.all(agent)), workspaces.all(Caller("blog"))) == (1, [])
    with pytest.raises(NotFound, match="there is no folder"):
        workspaces.register(agent, folder / "nowhere")
    with pytest.raises(InvalidInput, match="not in a git repository"):
        workspaces.register(agent, home)
    with pytest.raises(InvalidInput, match="bound token"):
        workspaces.register(replace(agent, bound=True), folder)
    with pytest.raises(NotFound, match="not a workspace"):
        workspaces.remove(Caller("blog"), folder)


def test_a_known_checkout_counts_until_another_repository_takes_its_folder(folder):
    with Store(personal_store()) as store:
        caller = store.at_home(ANYONE, folder)
        assert ships(store, caller) == ["First"]
        shutil.rmtree(folder)
        assert store.activity.digests.refresh(caller).errors == ()
        commit(repository(folder), "2026-05-02T10:00Z", "Unrelated")
        assert ships(store, caller) == ["First"]
        assert ships(store, store.at_home(ANYONE, folder)) == ["Unrelated"]


def test_a_repositorys_own_store_counts_its_commits_even_in_a_hook(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(repository(tmp_path / "other") / ".git"))
    with Store(folder / "_meta" / "wiki.sqlite") as store:
        assert ships(store, ANYONE) == ["First"]

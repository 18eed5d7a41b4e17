import os
from dataclasses import replace

import pytest

from aidememo_store.repo.notes import snapshots, wording
from aidememo_store.repo.notes.sections import claimed_approvals, headline, listed_paths
from aidememo_store.repo.workspaces.values import Where
from aidememo_store.work.handoffs.values import Brief
from tests.helpers.checkouts import WHEN, checkout
from tests.helpers.history import commit, git

git_only = pytest.mark.sqlite_only


@pytest.fixture
def save(store, agent, shop):
    return lambda text="Goal: x": store.repo.notes.save(agent, Where(shop), "a", text).note


@pytest.fixture
def since(store, agent, shop):
    return lambda note, at=shop: dict(
        wording.changes(store.repo.notes.resume(agent, Where(at), note))
    )


def test_commits_and_dirty_paths_since_the_save(shop, save, since):
    for name in ("app.py", "größe.py", "same.txt"):
        (shop / name).write_text("before")
    note = save()
    assert since(note) == {}
    git(shop, "commit", "-m", "Fix the app", "app.py")
    (shop / "größe.py").write_text("after!")
    (shop / "docs/read me.md").unlink()
    found = since(note)
    assert found.pop("").endswith(" Fix the app")
    assert found == {
        "Commits": "1 new",
        "Now dirty": "docs/read me.md",
        "Now clean": "app.py",
        "Edited": "größe.py",
    }


@git_only
def test_listed_files_that_are_missing_or_renamed(shop, save, since, tmp_path):
    commit(shop, WHEN, "More", "gone.py", "src/deep/kept.py")
    (shop / "out").symlink_to(tmp_path)
    listed = f"app.py:12, docs/read me.md, {shop}/größe.py\n- `gone.py` (old)\n- see kept.py"
    note = save(f"Files: {listed}\n- ../nothing.py, /nothing.py, out/nothing.py, src/*.py")
    git(shop, "mv", "docs/read me.md", "docs/lies mich.md")
    git(shop, "commit", "-m", "Rename")
    (shop / "größe.py").rename(shop / "size.py")
    (shop / "gone.py").unlink()
    found = since(note)
    assert found["Missing"] == "gone.py"
    assert found["Renamed"] == "docs/read me.md → docs/lies mich.md, größe.py → size.py"


@git_only
def test_branches_and_histories(shop, save, since, tmp_path):
    git(shop, "clone", shop, clone := tmp_path / "clone")
    git(shop, "update-ref", "refs/heads/-fix/dns", "HEAD")
    git(shop, "symbolic-ref", "HEAD", "refs/heads/-fix/dns")
    commit(shop, WHEN, "Cache", "app.py")
    note = save()
    assert "not fetched yet" in since(note, clone)["History"]
    assert since(note, clone)["Saved in"] == str(shop)
    git(shop, "commit", "--amend", "-m", "Cache DNS")
    assert since(note)["History"] == "was rewritten: it lacks 1 commit that the note saw"
    git(shop, "switch", "--detach", "main")
    assert since(note)["Branch"] == "-fix/dns → a detached HEAD"
    assert since(note)["History"].startswith("is behind")
    git(shop, "switch", "main")
    git(shop, "merge", "--squash", "refs/heads/-fix/dns")
    git(shop, "commit", "-m", "Squashed")
    assert "squashed" in since(note)["History"]


@git_only
def test_approvals_are_held_against_the_repository_and_the_branch(
    store, agent, person, shop, save, tmp_path
):
    def standing(caller, folder):
        return store.repo.notes.resume(caller, Where(folder), note).approvals[1:]

    note = save('Approvals: "push it" (shop, main)')
    assert standing(agent, shop) == standing(person, None) == (True, True)
    elsewhere = store.repo.notes.resume(agent, Where(checkout(tmp_path / "b" / "shop")), note)
    assert (elsewhere.approvals.same_repo, elsewhere.drift.now.worktree) == (False, shop)
    git(shop, "switch", "-c", "other")
    assert standing(agent, shop) == (True, False)
    assert standing(agent, None) == (None, None)


@git_only
def test_reading_runs_no_filter_and_leaves_the_index_alone(shop, save, since, tmp_path):
    git(shop, "config", "filter.mark.clean", f"touch {tmp_path}/ran; cat")
    git(shop, "config", "filter.mark.required", "true")
    (shop / ".git/info/attributes").write_text("* filter=mark\n")
    os.utime(shop / "app.py", (1, 1))
    index = (shop / ".git/index").read_bytes()
    assert since(save("Files: lost.py")) == {"Missing": "lost.py"}
    assert ((shop / ".git/index").read_bytes(), (tmp_path / "ran").exists()) == (index, False)


@git_only
def test_a_damaged_repository_or_a_flood_of_files_costs_no_note(
    store, agent, shop, save, since, monkeypatch
):
    monkeypatch.setattr(snapshots, "_MOST_PATHS", 1)
    (shop / "b").touch()
    (shop / "c").touch()
    note = save()
    (shop / "b").unlink()
    assert set(since(note)) == {"Now clean", "Not known"}
    (shop / ".git/index").write_text("damaged")
    saved = store.repo.notes.save(agent, Where(shop), "a", "two")
    assert saved.notices[0].startswith("Saved without a git snapshot: git cannot read")
    assert "git cannot read" in since(note)["Not read"]


def test_the_template_and_the_behaviors_start_from_the_sessions_commit(
    store, agent, person, shop, tmp_path, monkeypatch
):
    (shop / "app.py").write_text("the user's edit")
    head, session = git(shop, "rev-parse", "HEAD").strip(), store.sessions.start(agent, "x").session
    store.repo.notes.starts.record_soon(agent, session, shop / "docs")
    store.repo.notes.starts.wait()
    commit(shop, WHEN, "The task's", "new.py")
    working = replace(agent, session_id=session.id)
    state = f"State: started on main at {head[:10]}; already modified then: app.py\n"
    assert state in store.repo.notes.template(working, Where(shop))
    assert "not recorded" in store.repo.notes.template(working, Where(checkout(tmp_path / "blog")))

    def touched(_, where, since):
        return f"{where.directory} {since}\n" + "an entry\n" * 5000

    monkeypatch.setattr(store.repo.behavior, "touched_text", touched)
    brief, _ = store.repo.enclosures.enclose(person, Where(), Brief(session.id), None, True)
    packet = store.handoffs.preview(person, brief).markdown
    assert f" {shop} {head}\n" in packet.partition("## Behaviors Touched")[2]
    assert "… and more." in packet


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("Files: a.py b/c.py\nVerify: d.py", ["a.py", "b/c.py"]),
        ("**Files:** a.py:3-9; Makefile", ["a.py", "Makefile"]),
        ("## files\n* my dir/a b.md - why, c.py\n## Other\nd.py", ["my dir/a b.md"]),
        ("Files:\n1. `a b` (new, untested), [c](c.py#L4)", ["a b", "c.py"]),
        ("\x1b[1mFiles:\x1b[0m a.py", ["a.py"]),
        ("Files: none.", []),
        ("```\nFiles: a.py\n```", []),
    ],
)
def test_paths_are_read_as_people_list_them(text, paths):
    assert listed_paths(text) == paths


def test_the_goal_and_the_approvals_are_found():
    assert headline("# Title\nGOAL:\n- Ship it\nOpen: x") == "Ship it"
    assert headline("Goal:\nState: half done") == "State: half done"
    assert claimed_approvals("Approvals: None.\nState: x") is None
    assert claimed_approvals("- Approvals: commit\n  in shop\nOpen: x") == "commit\n  in shop"

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from aidememo_mcp.installers.clients import project_around
from aidememo_store.base.caller import Caller
from aidememo_store.base.git import checkout, running
from aidememo_store.base.git.checkout import top_of
from aidememo_store.base.settings import personal_store
from aidememo_store.repo.wiki.places import place_in_repository
from aidememo_store.store import Store


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, "-C", folder, *arguments], check=True, capture_output=True)


def commit(folder, message=None):
    git(folder, "commit", "--allow-empty", "-m", message or ascii(folder))


@pytest.fixture
def repository(tmp_path):
    def create(name, committed=True):
        folder = tmp_path / name
        folder.mkdir(parents=True)
        git(folder, "init")
        if committed:
            commit(folder)
        return folder

    return create


@pytest.fixture
def source_of():
    with Store(personal_store()) as store:
        yield lambda folder: store.at_home(Caller(), folder).source_id


def test_a_subfolder_a_worktree_and_a_clone_share_the_source(tmp_path, repository, source_of):
    shop = repository("a/shop")
    (shop / "src").mkdir()
    git(shop, "worktree", "add", tmp_path / "feature")
    git(tmp_path, "clone", shop, "copy")
    folders = [tmp_path / "feature", shop, shop / "src", tmp_path / "copy"]
    assert set(map(source_of, folders)) == {"project:shop"}


def test_a_moved_checkout_keeps_its_source(tmp_path, repository, source_of):
    shop = repository("shop")
    assert source_of(shop) == source_of(shop.rename(tmp_path / "renamed"))


def test_an_unrelated_repository_of_the_same_name_is_separate(repository, source_of):
    first, second = repository("a/shop"), repository("b/shop")
    assert list(map(source_of, [first, second] * 2)) == ["project:shop", "project:shop-2"] * 2


def test_an_unrelated_repository_in_the_same_place_is_separate(repository, source_of):
    shop = repository("shop")
    first = source_of(shop)
    shutil.rmtree(shop)
    commit(repository("shop", committed=False), "Another start")
    assert source_of(shop) != first


def test_the_first_commit_does_not_change_the_source(repository, source_of):
    shop, other = repository("a/shop", committed=False), repository("b/shop", committed=False)
    before = source_of(shop)
    commit(shop)
    assert source_of(shop) == before != source_of(other)


def test_one_hosted_repository_is_one_source_however_it_is_addressed(repository, source_of):
    first, second = repository("one"), repository("two")
    git(first, "remote", "add", "origin", "git@example.com:Acme/shop.git")
    git(second, "remote", "add", "origin", "https://ann:zzotter@example.com/acme/shop")
    assert source_of(first) == source_of(second)
    assert not any(b"zzotter" in file.read_bytes() for file in personal_store().parent.iterdir())


def test_projects_from_one_template_are_separate(tmp_path, repository, source_of):
    template = repository("template")
    for name in ("shop", "blog"):
        git(tmp_path, "clone", template, name)
        git(tmp_path / name, "remote", "set-url", "origin", f"git@example.com:acme/{name}")
    assert source_of(tmp_path / "shop") != source_of(tmp_path / "blog")


def test_a_git_hooks_environment_does_not_merge_repositories(repository, source_of, monkeypatch):
    shop, blog = repository("shop"), repository("blog")
    git(shop, "remote", "add", "origin", "git@example.com:acme/shop")
    monkeypatch.setenv("GIT_DIR", str(shop / ".git"))
    assert source_of(shop) != source_of(blog)


def test_a_folder_name_that_is_not_unicode_gets_a_source(repository, source_of):
    folder = repository(os.fsdecode(b"caf\xe9"))
    assert [source_of(folder), source_of(folder)] == ["project:caf"] * 2


def test_outside_git_the_source_is_personal(tmp_path, source_of):
    assert source_of(tmp_path) == "personal"


def test_only_the_personal_store_gives_a_default_source(store, repository):
    assert store.at_home(Caller(), repository("shop")).source_id is None


@pytest.mark.parametrize("order", [("shop", "copy"), ("copy", "shop")])
def test_a_shallow_clone_of_a_folder_shares_the_source(tmp_path, repository, source_of, order):
    commit(shop := repository("shop"), "Second")
    git(tmp_path, "clone", "--depth=1", shop.as_uri(), "copy")
    assert len({source_of(tmp_path / name) for name in order}) == 1


@pytest.mark.parametrize(
    "make", [Path.mkdir, Path.touch, os.mkfifo, lambda path: path.symlink_to("gone")]
)
def test_a_dot_git_that_is_no_repository_founds_no_project(repository, source_of, make):
    (inner := (shop := repository("shop")) / "src").mkdir()
    make(inner / ".git")
    assert source_of(inner) == source_of(shop) == "project:shop"
    assert top_of(inner) == project_around(inner) == shop
    assert place_in_repository(inner) == f"{place_in_repository(shop)}/src"


@pytest.mark.parametrize(
    "given",
    [
        {"COUNT": "1", "KEY_0": "safe.directory", "VALUE_0": "*"},
        {"PARAMETERS": "'safe.directory'='*'"},
        {"GLOBAL": "{folder}/gitconfig"},
        {"SYSTEM": "{folder}/gitconfig"},
    ],
)
def test_safe_directory_in_the_environment_is_honoured(tmp_path, repository, monkeypatch, given):
    shop = repository("shop")
    (shop / "new.py").touch()
    (tmp_path / "gitconfig").write_text("[safe]\ndirectory = *\n")
    # Git's own switch for its tests, since only root can give a folder to another user.
    usual = running.environment
    foreign = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    monkeypatch.setattr(running, "environment", lambda top: usual(top) | foreign)
    with pytest.raises(running.Unreadable, match="dubious ownership"):
        running.dirty_paths(shop)
    for name, value in given.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value.format(folder=tmp_path))
    assert running.dirty_paths(shop) == ["new.py"]


def test_a_filter_set_in_the_environment_is_not_run(tmp_path, repository, monkeypatch):
    shop = repository("shop")
    (shop / ".gitattributes").write_text("* filter=a=b\n")
    git(shop, "add", ".")
    commit(shop)
    os.utime(shop / ".gitattributes", (1, 1))
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", f"'filter.a=b.clean'='touch {tmp_path}/ran; cat'")
    assert (running.dirty_paths(shop), (tmp_path / "ran").exists()) == ([], False)
    git(shop, "status")
    assert (tmp_path / "ran").exists()


def test_another_users_repository_is_recognised_but_not_read(repository, monkeypatch):
    shop = repository("shop")
    roots, usual = checkout.root_commits(shop), running.environment
    foreign = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    monkeypatch.setattr(running, "environment", lambda top: usual(top) | foreign)
    assert checkout.root_commits(shop) == roots != set()
    with pytest.raises(running.Unreadable, match="dubious ownership"):
        running.run_git(shop, "log")

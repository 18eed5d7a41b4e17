"""Git's answers are remembered only while they are true."""

import shutil

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.git import checkout, remembering
from aidememo_store.base.settings import personal_store
from aidememo_store.store import Store
from tests.helpers.history import git, repository
from tests.helpers.maps import commit_files


@pytest.fixture
def asked(monkeypatch):
    """The questions that reach git. Every file counts as settled."""
    questions, ask = [], checkout.ask_git
    monkeypatch.setattr(remembering, "_SETTLED_NS", -(10**12))
    monkeypatch.setattr(checkout, "ask_git", lambda *a, **k: questions.append(a) or ask(*a, **k))
    return questions


def test_an_origin_is_asked_for_again_when_the_settings_change(tmp_path, asked):
    shop = repository(tmp_path / "shop")
    assert [checkout.origin(shop), checkout.origin(shop), len(asked)] == ["", "", 1]
    git(shop, "remote", "add", "origin", "https://example.com/team/shop")
    assert checkout.origin(shop) == "example.com/team/shop"


def test_settings_that_include_others_are_not_remembered(tmp_path, asked):
    git(shop := repository(tmp_path / "shop"), "config", "include.path", str(tmp_path / "more"))
    assert checkout.origin(shop) == ""
    (tmp_path / "more").write_text('[remote "origin"]\nurl = https://example.com/team/blog\n')
    assert checkout.origin(shop) == "example.com/team/blog"


def test_root_commits_follow_branches_and_a_new_repository(tmp_path, asked):
    commit_files(shop := repository(tmp_path / "shop"), {"a": "1"})
    first = checkout.root_commits(shop)
    assert (checkout.root_commits(shop), len(asked)) == (first, 1)
    git(shop, "switch", "--orphan", "deep/down/pages")
    commit_files(shop, {"b": "2"})
    assert checkout.root_commits(shop) > first
    shutil.rmtree(shop)
    commit_files(repository(shop), {"c": "3"})
    assert checkout.root_commits(shop).isdisjoint(first)


def test_nothing_is_remembered_of_files_that_have_just_changed(tmp_path, asked, monkeypatch):
    monkeypatch.setattr(remembering, "_SETTLED_NS", 10**12)
    shop = repository(tmp_path / "shop")
    assert [checkout.origin(shop), checkout.origin(shop), len(asked)] == ["", "", 2]


def test_a_repository_keeps_its_source_while_git_is_missing(tmp_path, monkeypatch):
    commit_files(shop := repository(tmp_path / "shop"), {"a": "1"})
    with Store(personal_store()) as store:
        assert store.at_home(Caller(), shop).source_id == "project:shop"
        monkeypatch.setenv("PATH", "/nowhere")
        monkeypatch.setattr(remembering, "_answers", {})
        assert store.at_home(Caller(), shop).source_id == "project:shop"

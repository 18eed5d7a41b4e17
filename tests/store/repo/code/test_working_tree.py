"""A remembered listing of the working tree is used only while it is true."""

import time

import pytest

from aidememo_store.base.git import remembering
from aidememo_store.repo.code import words, working_tree
from tests.helpers.history import repository


def paths_now(top):
    return working_tree.working_tree(top).paths()


@pytest.fixture
def listings(monkeypatch):
    """The listings that git is asked for. Files settle in 20 ms."""
    asked, ask = [], working_tree.names_from
    monkeypatch.setattr(remembering, "_SETTLED_NS", 20_000_000)
    monkeypatch.setattr(working_tree, "names_from", lambda *a: asked.append(a) or ask(*a))
    return asked


@pytest.fixture
def watched(project, listings):
    project.write(".gitignore", "build/\n*.log\n")
    for path in ("build/out.js", "logs/deep/run.log", "src/old.log"):
        project.write(path, "")
    (project.top / "empty/:odd").mkdir(parents=True)
    repository(project.top / "vendor/other")
    time.sleep(0.05)
    for _ in range(4):
        assert paths_now(project.top).meant_by("rates.py") == ["src/tax/rates.py"]
    assert len(listings) == 2
    return project


@pytest.mark.parametrize("folder", ["", "src/tax/", "fresh/", "empty/:odd/", "logs/deep/"])
def test_a_file_made_just_before_the_write_is_cited(watched, folder):
    watched.write(f"{folder}refunds.py", "")
    fact = watched.store.facts.get(watched.agent, watched.remember("See refunds.py"))
    assert [cite[0] for cite in fact.code["cites"]] == [f"{folder}refunds.py"]


def test_ignored_folders_and_other_repositories_are_not_watched(watched, listings):
    watched.write("build/more.js", "")
    watched.write("vendor/other/.git/note", "")
    assert (paths_now(watched.top).meant_by("more.js"), len(listings)) == ([], 2)


def test_a_file_is_listed_once_it_is_no_longer_ignored(watched):
    watched.write(".gitignore", "build/\n")
    assert paths_now(watched.top).meant_by("old.log") == ["src/old.log"]


def test_an_ignored_file_is_listed_once_it_is_added(watched):
    watched.git("add", "--force", "build/out.js")
    assert paths_now(watched.top).meant_by("out.js") == ["build/out.js"]


def test_rules_outside_the_tree_are_followed(project, listings, tmp_path):
    project.write("secret.env", "")
    project.git("config", "core.excludesFile", str(tmp_path / "rules"))
    time.sleep(0.05)
    assert all(paths_now(project.top).meant_by("secret.env") for _ in range(3))
    (tmp_path / "rules").write_text("*.env\n")
    assert (paths_now(project.top).meant_by("secret.env"), len(listings)) == ([], 3)


def test_a_tree_that_has_just_changed_is_listed_each_time(project, listings, monkeypatch):
    monkeypatch.setattr(remembering, "_SETTLED_NS", 10**12)
    for _ in range(4):
        paths_now(project.top)
    assert len(listings) == 4


@pytest.fixture
def tree(project, listings, monkeypatch):
    """A tree whose words are known."""
    monkeypatch.setattr(words, "_SEARCHES_FIRST", 0)
    project.write("notes.md", "VAT_RATE")
    project.write("longer.py", "VAT_RATES = 1")
    project.write("[id].py", "VAT_RATE + größe_max")
    time.sleep(0.05)
    tree = working_tree.working_tree(project.top)
    assert tree.holding(["VAT_RATE"]) == ["[id].py", "src/tax/rates.py"]
    return tree


@pytest.mark.parametrize("wait", [0, 0.05])
@pytest.mark.parametrize("path", ["longer.py", "src/new.py"])
def test_a_symbol_added_before_the_write_is_cited(project, tree, path, wait):
    project.write(path, "VAT_RULES = 1")
    time.sleep(wait)
    fact = project.store.facts.get(project.agent, project.remember("VAT_RULES is 1"))
    assert [cite[:2] for cite in fact.code["cites"]] == [[path, "VAT_RULES"]]


def test_git_does_not_search_for_a_word_that_no_file_has(tree, monkeypatch):
    monkeypatch.delattr(working_tree, "files_holding")
    assert tree.holding(["NO_SUCH_WORD"]) == []


def test_words_that_are_not_kept_are_left_to_git(tree):
    assert [tree.holding([word]) for word in ("größe_max", "drain")] == [
        ["[id].py"],
        ["src/executor.rs"],
    ]


def test_a_large_tree_is_left_to_git(tree, monkeypatch):
    monkeypatch.setattr(words, "_MOST_BYTES", 10)
    assert tree.holding(["VAT_RATES"]) == ["longer.py"]

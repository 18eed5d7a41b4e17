"""A remembered listing of the working tree is used only while it is true."""

import time

import pytest

from aidememo_store.base.git import remembering
from aidememo_store.repo.code import resolving, working_tree
from aidememo_store.repo.code.working_tree import paths_now
from tests.helpers.history import repository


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


@pytest.mark.parametrize("others", [0, 30])
def test_whole_words_are_found_in_code_however_many_are_sought(project, others):
    project.write("notes.md", "VAT_RATE")
    project.write("longer.py", "VAT_RATES = 1")
    (project.top / "latin.py").write_bytes(b"caf\xe9 = VAT_RATE\n")
    names = ["VAT", "VAT_RATE", *(f"absent_{number}" for number in range(others))]
    assert resolving.files_holding(project.top, names) == ["latin.py", "src/tax/rates.py"]

"""Which files are read."""

import subprocess

import pytest

from aidememo_store.base.errors import InvalidInput


@pytest.fixture(params=["in git", "outside git"])
def ignoring(request, wiki):
    if request.param == "in git":
        subprocess.run(["git", "init", "-q", wiki.root], check=True)
    wiki.write(A="Kept.", private__B="Private.", sub__C="Draft.", sub__Keep="Wanted.", env__D="No.")
    (wiki.root / ".gitignore").write_text("private/\n")
    (wiki.root / "sub" / ".gitignore").write_text("*.md\n!Keep.md\n")
    (wiki.root / "env" / "pyvenv.cfg").touch()
    return wiki


def test_what_git_ignores_is_not_read_and_goes_once_it_is_ignored(ignoring):
    ignoring.ingest()
    assert set(ignoring.facts) == {"Kept.", "Wanted."}
    (ignoring.root / ".gitignore").write_text("private/\nA.md\n")
    ignoring.ingest()
    assert set(ignoring.facts) == {"Wanted."}


@pytest.mark.parametrize("name", ["private", "private/B.md"])
def test_what_is_asked_for_by_name_is_read_and_kept_in_step(ignoring, name):
    ignoring.store.repo.wiki.ingest(ignoring.caller, ignoring.root / name)
    ignoring.ingest(private__B="Changed.")
    assert set(ignoring.facts) == {"Kept.", "Wanted.", "Changed."}


def test_exclude(wiki):
    wiki.ingest(A="English.", ja__A="Japanese.", **{"B.fr": "French."})
    wiki.store.repo.wiki.ingest(wiki.caller, wiki.root, exclude=["./ja", "*.fr.md"])
    assert list(wiki.facts) == ["English."]


def test_a_file_alone_leaves_its_neighbours_as_they_are(wiki):
    wiki.ingest(A="One.", B="Two.")
    wiki.write(A="Uno.", B=None, C="Three.")
    assert wiki.store.repo.wiki.ingest(wiki.caller, wiki.root / "A.md").files_scanned == 1
    assert set(wiki.facts) == {"Uno.", "Two."}
    (wiki.root / "a.png").touch()
    with pytest.raises(InvalidInput, match="not a Markdown file"):
        wiki.store.repo.wiki.ingest(wiki.caller, wiki.root / "a.png")


WORTH = [
    "AGENTS.md",
    ".cursor/rules/style.mdc",
    ".cursorrules",
    ".github/copilot-instructions.md",
    "api/GEMINI.md",
    "docs/adr/0001-use-mongo.md",
    "docs/decisions/ui/0002-use-htmx.md",
]
OTHERS = ["README.md", "docs/adr/template.md", ".github/ISSUE.md", "CLAUDE.local.md"]


@pytest.fixture
def repository(wiki):
    subprocess.run(["git", "init", "-q", wiki.root], check=True)
    for path in WORTH + OTHERS:
        (wiki.root / path).parent.mkdir(parents=True, exist_ok=True)
        (wiki.root / path).write_text(f"From {path}")
    (wiki.root / ".gitignore").write_text("CLAUDE.local.md\n")
    (wiki.root / "CLAUDE.md").symlink_to("AGENTS.md")
    return wiki


@pytest.mark.parametrize("docs_first", [False, True])
def test_the_files_worth_reading_are_not_doubled_by_a_later_ingest(repository, docs_first):
    wiki, caller, top = repository.store.repo.wiki, repository.caller, repository.root
    files = wiki.worth_reading(top)
    assert sorted(files) == sorted(top / path for path in WORTH)
    if docs_first:
        wiki.ingest(caller, top / "docs")
    wiki.ingest_files(caller, top, files)
    (top / WORTH[1]).write_text("Changed.")
    (top / WORTH[5]).write_text("Changed too.")
    wiki.ingest(caller, top / "docs")
    repository.ingest()
    same = {f"From {path}" for path in [*WORTH, *OTHERS[:2]] if path not in (WORTH[1], WORTH[5])}
    assert set(repository.facts) == same | {"Changed.", "Changed too."}


def test_what_is_taken_back_returns_with_the_next_ingest(repository):
    wiki, caller, top = repository.store.repo.wiki, repository.caller, repository.root
    wiki.ingest(caller, top / "README.md")
    wiki.ingest_files(caller, top, files := wiki.worth_reading(top))
    ids = {fact.id for fact in repository.facts.values()}
    assert wiki.take_back(caller, top, files).facts_archived == len(WORTH)
    assert list(repository.facts) == ["From README.md"]
    assert wiki.take_back(caller, top, files).files_removed == 0
    assert wiki.ingest_files(caller, top, files).facts_restored == len(WORTH)
    assert {fact.id for fact in repository.facts.values()} == ids

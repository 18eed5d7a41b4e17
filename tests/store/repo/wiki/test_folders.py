import subprocess

import pytest


def git(folder, *words):
    identity = "-c", "user.name=t", "-c", "user.email=t@example.org"
    subprocess.run(["git", *identity, "-C", folder, *words], check=True, capture_output=True)


def test_two_folders_in_one_source_keep_apart(wiki, tmp_path):
    other = wiki.beside(tmp_path / "billing" / "docs")
    wiki.ingest(README="## Setup\nShop.\n## Licence\nMIT.")
    other.ingest(README="## Setup\nBilling.\n## Licence\nMIT.")
    other.ingest(README=None)
    assert set(wiki.facts) == {"Shop.", "MIT."}


@pytest.mark.parametrize("name", ["docs", "handbook"])
def test_a_moved_folder_is_the_same_one(wiki, tmp_path, name):
    wiki.ingest(A="## X\nOne.", B="## X\nStays.")
    moved = wiki.beside(wiki.root.rename(tmp_path / name))
    assert moved.ingest(A="## X\nTwo.").files_changed == 1
    assert set(wiki.facts) == {"Two.", "Stays."}


@pytest.mark.parametrize("copying", [("worktree", "add"), ("clone", ".")])
def test_so_is_another_checkout_of_its_repository(wiki, tmp_path, copying):
    wiki.write(A="## X\nOne.")
    for words in (["init"], ["add", "."], ["commit", "-m", "first"], [*copying, tmp_path / "copy"]):
        git(wiki.root.parent, *words)
    wiki.ingest()
    wiki.beside(tmp_path / "copy" / "docs").ingest(A="## X\nTwo.")
    assert list(wiki.facts) == ["Two."]


def test_a_subfolder_and_its_parent_share_their_pages(wiki):
    inner = wiki.beside(wiki.root / "sub")
    inner.ingest(A="## X\nOne.")
    wiki.ingest(sub__A="## X\nTwo.", B="## X\nOuter.")
    assert set(wiki.facts) == {"Two.", "Outer."}
    inner.ingest(A="## X\nThree.")
    assert {f.source for f in wiki.facts.values()} == {"sub/A.md#x", "B.md#x"}
    assert set(wiki.facts) == {"Three.", "Outer."}


def test_a_folder_follows_its_source_to_a_new_name(wiki, person):
    wiki.ingest(A="## X\nOne.")
    wiki.store.upkeep.sources.rename(person, "shop", "store")
    wiki.caller = wiki.caller.naming("store")
    wiki.ingest(A="## X\nTwo.")
    assert list(wiki.facts) == ["Two."]

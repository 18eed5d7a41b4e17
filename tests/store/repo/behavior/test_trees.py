"""Flags, and what changes affect, in working trees as people really have them."""

import os
import shutil
import unicodedata

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.repo.behavior import fingerprints
from aidememo_store.repo.behavior.files import AnchoredFiles
from tests.helpers.maps import FILES, Mapper, commit_files, shop_at, write


def test_edits_make_an_entry_stale_and_renames_break_it(shop):
    shop.add()
    shop.add("cart/all", "cart/")
    shop.add("cart/tax", "cart/tax.py", verified=False)
    write(shop.top, {"cart/total.py": "def sum_up(): ...\n"})
    shop.git("mv", "cart/tax.py", "login/tax.py")
    assert shop.flags() == {
        "cart/all": {"stale"},
        "cart/tax": {"broken", "unverified"},
        "cart/total": {"broken", "stale"},
    }
    assert shop.get("cart/total").reasons[0] == "total is not in cart/total.py"
    assert shop.affected().paths == ["cart/tax.py", "cart/total.py", "login/tax.py"]


def test_committing_what_was_verified_changes_no_flag(shop):
    (shop.top / "cart/tax.py").unlink()
    write(shop.top, {"cart/new.py": "", "cart/.env": "ignored"})
    shop.add("cart/all", "cart/")
    shop.commit({"cart/.env": "still ignored"})
    assert shop.flags() == {"cart/all": set()}


def test_line_ends_and_the_spelling_of_accents_change_no_flag(shop):
    name = "crème brûlée/naïve menu.py"
    write(shop.top, {name: "a\nb\n"})
    shop.add("menu/dessert", name)
    shutil.rmtree(shop.top / "crème brûlée")
    write(shop.top, {unicodedata.normalize("NFD", name): "a\r\nb\r\n"})
    assert shop.flags() == {"menu/dessert": set()}
    assert list(shop.affected().touched.entries) == ["menu/dessert"]


def test_a_symbol_is_found_across_the_chunks_of_a_large_file(shop):
    write(shop.top, {"big.txt": "x" * (2**20 - 3) + "needle"})
    shop.add("big/file", "big.txt::needle")
    assert shop.flags() == {"big/file": set()}


def test_no_link_is_followed_when_saving_or_later(shop, tmp_path):
    write(outside := tmp_path / "outside", {"total.py": FILES["cart/total.py"]})
    (shop.top / "out").symlink_to(outside)
    (shop.top / "file").symlink_to(outside / "total.py")
    for anchor in "out/total.py::total", "out/", "file":
        with pytest.raises(InvalidInput, match="symbolic link"):
            shop.add("cart/total", anchor)
    shop.add()
    shutil.rmtree(shop.top / "cart")
    (shop.top / "cart").symlink_to(outside)
    assert shop.flags() == {"cart/total": {"broken", "stale"}}


def test_a_fifo_in_a_files_place_is_not_opened(shop):
    shop.add("cart/total", "cart/total.py::total", "cart/")
    (shop.top / "cart/total.py").unlink()
    os.mkfifo(shop.top / "cart/total.py")
    assert shop.flags() == {"cart/total": {"broken", "stale"}}


def test_an_ignored_file_looks_like_a_missing_one(shop):
    shop.store.activity.digests.workspaces.register(shop.caller, shop.top)
    remote = Mapper(shop.store, None, Caller("team", "bot", bound=True))
    absent = remote.add("env/key", ".env::KEY")
    remote.remove("env/key")
    write(shop.top, {".env": "KEY=1\n"})
    assert remote.add("env/key", ".env::KEY") == absent
    assert remote.flags() == {"env/key": {"broken"}}
    shop.git("add", "--force", ".env")
    shop.commit({})
    shop.git("rm", "--cached", ".env")
    assert remote.flags() == {"env/key": {"broken"}}


def test_an_anchor_reaches_into_a_submodule(shop, tmp_path):
    library = shop_at(tmp_path / "library")
    shutil.copytree(library, shop.top / "vendor/lib")
    shop.commit({})
    shop.add("lib/all", "vendor/")
    shop.add("lib/total", "vendor/lib/cart/total.py::total")
    assert shop.flags() == {"lib/all": set(), "lib/total": set()}
    commit_files(shop.top / "vendor/lib", {"cart/total.py": "def total(): ...\n"})
    assert shop.flags()["lib/total"] == {"stale"}
    assert shop.affected().touched.entries["lib/total"] == ["vendor/lib"]


def test_a_directory_claims_its_subtree_and_a_file_only_itself(shop):
    shop.add()
    shop.add("cart/tax", "cart/tax.py")
    shop.add("login/form", "login/")
    inside = Mapper(shop.store, shop.top / "cart")
    found = inside.affected(["total.py", "new.py", str(shop.top / "login/a/b.py"), "../setup.py"])
    assert found.touched.entries == {
        "cart/total": ["cart/total.py"],
        "login/form": ["login/a/b.py"],
    }
    assert [one.entry.id for one in found.neighbours] == ["cart/tax"]
    assert found.touched.unclaimed == {"./": ["setup.py"], "cart/": ["cart/new.py"]}
    assert list(inside.touched(["."]).entries) == ["cart/tax", "cart/total"]
    for path in "../../elsewhere.py", "/elsewhere.py":
        with pytest.raises(InvalidInput, match="outside the repository"):
            inside.touched([path])


def test_a_branchs_changes_count_from_where_it_left_the_default_branch(shop):
    shop.add()
    shop.git("branch", "work")
    shop.commit({"login/form.py": "changed\n"})
    assert shop.affected().paths == []
    assert shop.affected(since="HEAD~1").paths == ["login/form.py"]
    shop.git("switch", "work")
    assert shop.touched_text() == ""
    shop.commit({"cart/total.py": "def total(): ...\n"})
    assert shop.affected().paths == ["cart/total.py"]
    assert shop.touched_text().startswith("cart/total [stale]\n  Trigger: A cart is shown.")
    for since in "--output=x", "nowhere", "HEAD:.gitignore":
        with pytest.raises(InvalidInput, match="names no commit"):
            shop.affected(since=since)


def test_reading_runs_no_filter_and_leaves_the_index_alone(shop, tmp_path):
    shop.commit({".gitattributes": "*.py filter=mark\n"})
    shop.git("config", "filter.mark.clean", f"echo >{tmp_path}/ran")
    shop.git("config", "filter.mark.required", "true")
    os.utime(shop.top / "cart/tax.py", (1, 1))
    index = (shop.top / ".git/index").read_bytes()
    assert shop.affected().paths == []
    assert not (tmp_path / "ran").exists()
    assert (shop.top / ".git/index").read_bytes() == index


def test_check_names_a_crowded_area(shop):
    for number in range(16):
        saved = shop.add(f"cart/n{number}")
    assert "16 entries" in saved.notices[0]
    assert (shop.check().crowded, shop.check().ok) == ({"cart": 16}, False)


def test_a_large_directory_is_read_only_when_git_says_that_it_changed(shop, monkeypatch):
    monkeypatch.setattr(fingerprints, "FILES_WORTH_ASKING_GIT", 1)
    write(shop.top, {"cart/new.py": "new\n", "cart/tax.py": "RATE = 21\n"})
    shop.add("cart/all", "cart/")
    shop.commit({})
    with monkeypatch.context() as unreadable:
        unreadable.delattr(AnchoredFiles, "chunks")
        assert shop.flags() == {"cart/all": set()}
    shop.git("update-index", "--assume-unchanged", "cart/total.py")
    for name in "cart/tax.py", "cart/total.py":
        before = (shop.top / name).read_text()
        write(shop.top, {name: "changed\n"})
        assert shop.flags() == {"cart/all": {"stale"}}
        write(shop.top, {name: before})
    write(shop.top, {"cart/untracked.py": ""})
    assert shop.flags() == {"cart/all": {"stale"}}

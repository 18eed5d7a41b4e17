"""Import and export of the Markdown layout."""

import io
import os
from hashlib import sha1, sha256
from pathlib import Path

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Conflict, InvalidInput
from aidememo_store.base.settings import personal_store
from aidememo_store.importers.running import ImportRequest, import_from
from aidememo_store.store import Store
from tests.helpers.maps import Mapper, entry, shop_at, write
from tests.helpers.support import exported

OVERLAY = f"branches/fix-tax-{sha1(b'fix/tax').hexdigest()[:6]}"
MAP = {
    "base/cart/total.md": entry().replace("verify:", "# loose\nverify:"),
    "base/cart/bad.md": "No front matter\n",
    "base/login/form.md": entry("login/form", "login/", verified=False),
    f"{OVERLAY}/.branch": f"branch=fix/tax\nfork={'a' * 40}\n",
    f"{OVERLAY}/cart/total.md": entry(expect="Theirs."),
    f"{OVERLAY}/cart/total.base.md": entry(expect="Earlier."),
    f"{OVERLAY}/cart/total.merge.md": "<<<<<<< base\na\n=======\nb\n>>>>>>> fix/tax\n",
    f"{OVERLAY}/login/form.md": "---\nid: login/form\nstatus: removed\n---\n",
    f"{OVERLAY}/login/form.base.md": entry("login/form", "login/", verified=False),
}


def take(mapper, path, **options):
    request = ImportRequest(directory=mapper.top, **options)
    return import_from(mapper.store, mapper.caller, "behavior-map", path, request)


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.name != ".exported")
    return {str(path.relative_to(folder)): path.read_text() for path in found}


@pytest.fixture
def maps(tmp_path):
    write(tmp_path / "maps/shop", MAP)
    for path in (tmp_path / "maps").rglob("*.md"):
        os.utime(path, (1_700_000_000, 1_700_000_000))
    return tmp_path / "maps"


def test_an_import_exports_as_it_came_and_a_rerun_adds_nothing(shop, maps, tmp_path):
    head = shop.store.changes.head()
    assert take(shop, maps, dry_run=True).added["row"] == 5
    assert shop.store.changes.head() == head
    assert (take(shop, maps).errors, shop.get("cart/total").at) == (0, 1_700_000_000_000)
    assert shop.flags(branch="fix/tax") == {
        "cart/bad": {"invalid"},
        "cart/total": {"conflict", "drift", "stale"},
    }
    shop.export(tmp_path / "out")
    assert files_in(tmp_path / "out/shop") == MAP
    shop.remove("cart/bad")
    head = shop.store.changes.head()
    assert take(shop, maps).skipped["row"] == take(shop, tmp_path / "out").skipped["row"] == 5
    assert shop.store.changes.head() == head


def test_an_older_file_does_not_replace_a_newer_entry(shop, maps):
    shop.add(expect="Mine.")
    assert "keeps its newer version of cart/total" in take(shop, maps).notices[0]
    assert shop.get("cart/total").entry.expect == "Mine."


def test_an_imported_fingerprint_of_crlf_bytes_still_matches(shop, tmp_path):
    shop.commit({"dos.txt": "a\r\n"})
    digest = sha256(b"dos.txt\0a\r\n\0").hexdigest()[:12]
    text = entry("dos/file", "dos.txt").replace("verify:", f"fingerprint: {digest}\nverify:")
    write(tmp_path / "old/main", {"base/Dos/File.MD": "\ufeff" + text.replace("\n", "\r\n")})
    take(shop, tmp_path / "old", repo="shop")
    assert shop.flags() == {"dos/file": set()}


def test_bad_files_are_named_and_the_rest_is_imported(shop, maps):
    write(maps / "shop", {"base/a b/c.md": entry(), "branches/nameless/a/b.md": entry()})
    (maps / "shop/base/cart/latin.md").write_bytes(b"\xe9")
    os.mkfifo(maps / "shop/base/cart/pipe.md")
    report = take(shop, maps)
    assert report.added["row"] == 5
    named = [Path(where).name for where, _ in report.problems]
    assert named == ["c.md", "latin.md", "pipe.md", ".branch"]
    with pytest.raises(InvalidInput, match="holds no behavior map"):
        take(shop, shop.top)


def test_in_the_personal_store_each_map_reaches_its_repositorys_source(maps, tmp_path):
    write(maps / "blog", {"base/post/feed.md": entry("post/feed")})
    with Store(personal_store()) as store:

        def inside(top):
            return Mapper(store, top, store.at_home(Caller(), top))

        known = inside(shop_at(tmp_path / "shop"))
        take(inside(tmp_path), maps)
        assert list(known.flags()) == ["cart/bad", "cart/total", "login/form"]
        assert list(inside(shop_at(tmp_path / "blog")).flags()) == ["post/feed"]
        assert inside(shop_at(tmp_path / "other/shop")).flags() == {}


def test_an_export_replaces_and_deletes_only_what_it_wrote(shop, tmp_path):
    out = tmp_path / "out/shop"
    for name in "cart/total", "old/gone", "old/edited":
        shop.add(name)
    shop.export(out.parent)
    write(out, {"base/old/edited.md": "mine", "base/cart/new.md": "mine"})
    shop.edit("includes", "excludes")
    shop.remove("old/gone")
    shop.remove("old/edited")
    assert shop.export(out.parent)[2:4] == (1, 1)
    shop.add("cart/new")
    before = files_in(out)
    assert sorted(before) == ["base/cart/new.md", "base/cart/total.md", "base/old/edited.md"]
    with pytest.raises(Conflict, match=r"base/cart/new\.md"):
        shop.export(out.parent)
    assert files_in(out) == before
    assert shop.export(out.parent, force=True).written == 1
    (out / "base/cart").rename(tmp_path / "elsewhere")
    (out / "base/cart").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(Conflict, match="symbolic link"):
        shop.export(out.parent, force=True)


def test_the_stores_export_carries_the_history_and_a_damaged_name_is_refused(shop, maps, tmp_path):
    take(shop, maps)
    shop.remove("cart/bad")
    data = exported(shop.store, shop.caller)
    with Store(tmp_path / "copy.sqlite") as copy:
        damaged = io.BytesIO(data.replace(b'"cart/bad"', b'"../bad"'))
        assert copy.transfer.files.import_lines(shop.caller, damaged, "damaged").errors == 2
        assert copy.transfer.files.import_lines(shop.caller, io.BytesIO(data), "whole").errors == 0
        assert Mapper(copy, shop.top).history() == shop.history()


@pytest.mark.sqlite_only
def test_this_projects_own_map_has_no_broken_anchor(store):
    project = Mapper(store, Path(__file__).parents[4])
    key = store.repo.behavior.repo_of(project.caller, project.where).key
    assert take(project, project.top / "docs/behavior-map", repo=key).errors == 0
    found = project.show().entries
    assert len(found) >= 10
    assert [one.reasons for one in found if {"broken", "invalid"} & set(one.flags)] == []
    assert all((project.top / one.entry.verify.split()[-1]).exists() for one in found)

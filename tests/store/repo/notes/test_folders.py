import os

import pytest

from aidememo_store.base.errors import InvalidInput
from aidememo_store.importers.running import ImportRequest, import_from
from aidememo_store.repo.workspaces.values import Where
from tests.helpers.checkouts import checkout
from tests.helpers.support import NOON

SHOP = Where(repo="shop")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "notes"


@pytest.fixture
def write(folder):
    def write(name, content, ago=100):
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        os.utime(path, (NOON // 1000 - ago,) * 2)

    return write


@pytest.fixture
def take(store, agent, folder):
    return lambda path=folder, **given: import_from(
        store, agent, "notes", path, ImportRequest(**given)
    )


def history(store, caller, name):
    return store.repo.notes.history(caller, store.repo.notes.get(caller, Where(), name).address)


def test_versions_keep_their_order_and_times_and_a_rerun_adds_nothing(store, agent, write, take):
    write("shop/Fix Redis.MD", b"\xef\xbb\xbfGoal: two\r\n", 100)
    write("shop/Fix Redis.prev.md", b"Goal: one", 50)
    assert (take(dry_run=True).added["row"], store.changes.head()) == (2, 0)
    take()
    one, two = history(store, agent, "shop/fix-redis")
    assert (one.text, two.text, two.saved_at) == ("Goal: one", "Goal: two", NOON - 100_000)
    store.repo.notes.save(agent, SHOP, "fix-redis", "Goal: three")
    write("shop/Fix Redis.MD", b"Goal: two", 0)
    assert take().skipped["row"] == 2
    assert history(store, agent, "shop/fix-redis")[-1].text == "Goal: three"


def test_a_note_that_went_back_to_an_earlier_text_is_followed(store, agent, write, take):
    for ago, previous, latest in ((90, b"a", b"b"), (30, b"b", b"a")):
        write("shop/x.prev.md", previous, ago + 10)
        write("shop/x.md", latest, ago)
        take()
    assert [note.text for note in history(store, agent, "x")] == ["a", "b", "a"]


def test_bad_files_are_reported_and_the_rest_imported(store, agent, folder, write, take):
    write("shop/good.md", b"password=hunter22")
    write("shop/blank.md", b"\n")
    write("shop/latin.md", b"gr\xf6\xdfe")
    write("main/a.md", b"whose?")
    assert [where for where, _ in take().problems] == ["main", "shop/blank.md", "shop/latin.md"]
    with pytest.raises(InvalidInput, match="one repository's folder"):
        take(repo="blog")
    assert take(folder / "main", repo="Blog").errors == 0
    found = {note.address.name: note.text for note in store.repo.notes.newest(agent, None)}
    assert found == {"shop/good": "password=[REDACTED]", "blog/a": "whose?"}


def test_namesakes_do_not_share_an_import(store, agent, shop, tmp_path, write, take):
    write("shop/a.md", b"mine")
    take(directory=shop)
    namesake = Where(checkout(tmp_path / "b" / "shop"))
    assert store.repo.notes.newest(agent, namesake) == []
    store.repo.notes.save(agent, namesake, "b", "theirs")
    assert "--repo shop or shop-2" in take().problems[0].cause


def test_a_purged_note_stays_out(store, agent, person, write, take):
    write("shop/a.md", b"zanzibar")
    take()
    store.repo.notes.purge(person, SHOP, "a")
    write("shop/a.md", b"zanzibar", -100)
    assert not take().added["row"]
    assert store.repo.notes.newest(agent, None) == []


def test_an_export_has_the_same_layout_and_loses_no_text(store, agent, folder, write, take):
    for text in ("one", "two", "three"):
        store.repo.notes.save(agent, SHOP, "a", text)
    store.repo.notes.folders.export(agent, None, folder)
    found = {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*.md")}
    assert found == {"shop/a.md": "three\n", "shop/a.prev.md": "two\n"}
    assert int((folder / "shop/a.md").stat().st_mtime) == NOON // 1000
    assert take().skipped["row"] == 2
    write("shop/a.md", b"edited by hand")
    with pytest.raises(InvalidInput, match="import it first"):
        store.repo.notes.folders.export(agent, None, folder)
    assert len(store.repo.notes.folders.export(agent, None, folder, force=True)) == 2

"""Every later release must pass these with the fixtures as they are. A failure here calls for a
migration and a new format version, never for a changed fixture."""

import json
import sqlite3
from contextlib import ExitStack, closing

import pytest

from aidememo_store.backups.restoring import restore_backup
from aidememo_store.db.schema import FORMAT_VERSION, declared
from aidememo_store.memory.facts.values import Draft, Edit
from aidememo_store.search.meaning.model import Model
from aidememo_store.store import Store
from tests.formats import make, seeing
from tests.formats.files import (
    BACKUP,
    CURRENT,
    EXPORT,
    FIXTURES,
    RELEASED,
    REPLICA,
    SEEN,
    SHARED,
    STORE,
    unpack,
)
from tests.formats.seeing import AGENT, PERSON, TOKEN, lacking
from tests.helpers import steps
from tests.helpers.support import Clock, add, exported, imported
from tests.helpers.wire import Wire


@pytest.fixture(scope="module", params=sorted(FIXTURES.glob("format-*")), ids=lambda one: one.name)
def released(request):
    return request.param


@pytest.fixture(scope="module")
def seen(released):
    seen = json.loads((released / SEEN).read_text())
    Model.locate(seen["model"], download=True)
    return seen


@pytest.fixture
def folder(released, tmp_path):
    return unpack(released, tmp_path / "files")


@pytest.fixture
def opened(seen, home, monkeypatch):
    monkeypatch.setenv("AIDEMEMO_MODEL", seen["model"])
    with ExitStack() as stack:
        yield lambda location: stack.enter_context(Store(location, clock=Clock(seen["now"])))


@pytest.fixture
def old(opened, folder):
    return opened(folder / STORE)


def rows(path, sql):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


def schema(path):
    """Without AideMemo's own tables, which an adopted store keeps."""
    found = rows(path, "SELECT name, sql FROM sqlite_master WHERE tbl_name GLOB 'am_*'")
    return {name: sql and " ".join(sql.split()) for name, sql in found}


def assert_whole(store, seen):
    assert list(lacking(seen["records"], seeing.in_records(store))) == []
    assert list(lacking(seen["store"], seeing.in_the_store(store))) == []
    # Upgrading from format 1 drops the vectors of its three Korean facts, and no others.
    assert store.search.meaning.rebuild() in (0, 3)
    # This compares the stored keyword terms, digests and vectors with what today's code derives.
    assert store.upkeep.integrity.verify(PERSON) == []


def test_the_store_opens_whole(old, seen):
    assert [notice for notice in old.notices if not notice.startswith("Upgraded ")] == []
    assert old.transfer.files.issues(PERSON) == []
    assert_whole(old, seen)


def test_an_export_still_holds_every_field_of_every_line(old, folder):
    def parsed(text):
        line = json.loads(text)
        if (data := line.get("data", {})).get("entity_type") == "handoff":
            data["source_page"] = json.loads(data["source_page"])
        return line

    recorded = map(parsed, (folder / EXPORT).read_bytes().splitlines()[1:])
    today = list(map(parsed, exported(old, PERSON).splitlines()))
    assert [line for line in recorded if all(any(lacking(line, one)) for one in today)] == []


def test_new_writes_meet_the_old_records(old):
    [repeat] = old.facts.add(AGENT, Draft("Tests pass")).receipts
    assert repeat.repeated
    old.facts.edit(AGENT, repeat.id, Edit("Zymurgy tests pass"))
    new_id = add(old, AGENT, "Zymurgy needs a cache", entities=["cache"])
    assert list(old.facts.get(AGENT, new_id).entities) == ["Redis"]
    found = old.search.find(AGENT, "zymurgy", keywords_only=True)
    assert {hit.fact.id for hit in found.hits} == {repeat.id, new_id}
    [waiting] = old.handoffs.inbox(TOKEN)
    assert steps.accept(old, TOKEN, waiting.id).status == "accepted"
    assert old.team.server.once(TOKEN, "command-1", "open", run=pytest.fail).recovered
    assert old.upkeep.integrity.verify(PERSON) == []


def test_the_replica_opens_whole_and_goes_on_from_where_it_was(old, opened, folder, seen):
    replica = opened(folder / REPLICA)
    assert list(lacking(seen["replica"], seeing.in_the_replica(replica))) == []
    assert replica.upkeep.integrity.verify(PERSON) == []
    new_id = add(old, TOKEN, "p99 is 150 ms", session_id=seen["store"]["given id"])
    assert not replica.team.replica.pull("team", Wire(old, TOKEN)).bootstrapped
    assert replica.facts.get(PERSON, new_id).content == "p99 is 150 ms"


def test_the_export_imports_into_an_empty_store(store, clock, folder, seen):
    clock.now = seen["now"]
    assert imported(store, (folder / EXPORT).read_bytes(), PERSON).problems == []
    assert list(lacking(seen["records"], seeing.in_records(store))) == []


def test_the_branch_merges_into_an_empty_store(store, folder, seen):
    assert store.transfer.branches.merge(PERSON, folder / SHARED).report.problems == []
    assert list(lacking(seen["branch"], seeing.in_a_branch(store))) == []


def test_the_backup_restores_and_is_still_a_base_for_branches(opened, folder, seen, tmp_path):
    restore_backup(tmp_path / "restored.sqlite", folder / BACKUP)
    assert_whole(restored := opened(tmp_path / "restored.sqlite"), seen)
    add(restored, AGENT, "Written since the backup")
    pushed = restored.transfer.branches.push(
        AGENT, tmp_path / "pushed", "desk", base=folder / BACKUP
    )
    assert pushed.manifest["export_mode"] == "since_base"


@pytest.mark.slow
def test_the_store_copies_into_postgresql(old, opened, postgres, seen):
    old.copy_into(copy := opened(postgres))
    # What was captured stays on this machine.
    captured = {"conversations": {}, "turns": []}
    assert_whole(copy, seen | {"store": seen["store"] | captured})


@pytest.mark.parametrize("name", [STORE, REPLICA])
def test_once_opened_it_has_the_schema_of_a_new_store(folder, empty_store, name):
    Store(folder / name).close()
    assert schema(folder / name) == schema(empty_store)


def test_the_current_format_has_a_fixture_with_rows_in_every_table(tmp_path):
    folder = unpack(CURRENT, tmp_path / "files")
    files = folder / STORE, folder / REPLICA
    for file in files:
        assert rows(file, "SELECT version_num FROM am_format") == [(FORMAT_VERSION,)]
    tables = declared().tables
    assert [t for t in tables if not any(rows(file, f"SELECT 1 FROM {t}") for file in files)] == []


def test_nothing_was_recorded_as_empty(seen):
    parts = (seen[name] for name in ("records", "store", "replica", "branch"))
    assert [key for part in parts for key, value in part.items() if not value] == []


def test_no_format_has_lost_its_fixture():
    versions = range(1, int(FORMAT_VERSION) + 1)
    assert {one.name for one in FIXTURES.glob("format-*")} == {f"format-{n}" for n in versions}


@pytest.mark.parametrize(
    "fixture", sorted({*FIXTURES.glob("format-*")} - {CURRENT} | RELEASED), ids=lambda one: one.name
)
def test_a_released_fixture_is_not_made_again(fixture, monkeypatch):
    monkeypatch.setattr(make, "CURRENT", fixture)
    with pytest.raises(SystemExit, match="never changes"):
        make.main()

import json

import pytest

from aidememo_store.backups.creating import create_backup
from aidememo_store.backups.restoring import restore_backup
from aidememo_store.repo.workspaces.values import Where
from aidememo_store.store import Store
from tests.helpers import original
from tests.helpers.support import add
from tests.store.upkeep.purge.spreading import LEAK, SAID, traces


def named(places):
    return {place.removeprefix("the file ") for place in places if place.startswith("the file")}


def test_drafts_and_queued_sends_lose_the_text(store, person, home):
    paths = [home / ".aidememo" / folder / "a.json" for folder in ("drafts", "remote-outbox")]
    for path in paths:
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps({"typed": {"Text": SAID.upper()}}))
    assert store.upkeep.purge.find_text(person, LEAK).holders == [
        "1 workbench draft",
        "1 queued send",
    ]
    assert named(store.upkeep.purge.text(person, LEAK).out_of_reach) == set()
    for path in paths:
        assert json.loads(path.read_text()) == {"typed": {"Text": "USE [REDACTED] THERE"}}


def test_each_file_that_we_wrote_is_named_if_it_holds_the_text(
    store, agent, person, home, tmp_path
):
    create_backup(store.location, tmp_path / "backups")
    add(store, agent, "Padding. " * 2000 + SAID)
    store.repo.notes.save(agent, Where(repo="shop"), "redis", SAID)
    backup = create_backup(store.location, tmp_path / "backups")
    pushed = store.transfer.branches.push(agent, tmp_path / "shared", "laptop")
    store.repo.notes.folders.export(agent, Where(repo="shop"), tmp_path / "notes")
    with Store(home / ".aidememo" / "replicas" / "team.sqlite") as replica:
        add(replica, agent, SAID)
        found = store.upkeep.purge.find_text(person, LEAK).out_of_reach
        left = store.upkeep.purge.text(person, LEAK).out_of_reach
    segment = pushed.manifest_path.with_name(pushed.manifest["object"])
    files = backup.database_uri, segment, tmp_path / "notes/shop/redis.md", replica.location
    assert named(left) == named(found) == set(map(str, files))


@pytest.mark.sqlite_only
def test_the_store_kept_by_a_restore_is_named_by_either_purge(store, agent, person, tmp_path):
    backup = create_backup(store.location, tmp_path / "backups")
    add(store, agent, SAID)
    kept = restore_backup(store.location, backup.destination, force=True).previous_store
    assert named(store.upkeep.purge.facts(person, [add(store, agent, SAID)]).out_of_reach) == {
        str(kept)
    }
    assert named(store.upkeep.purge.text(person, LEAK).out_of_reach) == {str(kept)}


@pytest.mark.sqlite_only
def test_a_restore_does_not_bring_the_text_back(store, person, leaky, tmp_path):
    backup = create_backup(store.location, tmp_path / "backups")
    store.upkeep.purge.text(person, LEAK)
    notices = restore_backup(store.location, backup.destination, force=True).notices
    assert (traces(store), store.upkeep.integrity.verify(person)) == ([], [])
    assert any(str(backup.database_uri) in notice for notice in notices)


@pytest.mark.sqlite_only
def test_aidememos_own_tables_lose_the_text_too(person, tmp_path):
    file = original.OriginalFile(tmp_path / "wiki.sqlite")
    entity = file.put("entities", original.entity("Vault", summary=SAID))
    file.put("facts", original.fact(SAID))
    with Store(file.path) as store:
        store.upkeep.purge.text(person, LEAK.upper())
        assert (traces(store), store.transfer.files.issues(person)) == ([], [])
    assert file.get("entities", entity["id"])["summary"] == "Use [REDACTED] there"

"""Bytes of the store's file are overwritten."""

import json
import sqlite3
from contextlib import closing

import pytest

from aidememo_agent import AideMemoClient, AideMemoUnavailable
from aidememo_store.backups.creating import create_backup
from aidememo_store.memory.facts.values import Draft

PAGE = 4096


@pytest.fixture
def backup(store, agent):
    drafts = [Draft(f"Redis fact {n}", tags=["cache"], metadata={"n": n}) for n in range(20)]
    store.facts.add_many(agent, drafts)
    store.close()
    return create_backup(store.location, "backups").destination


def page_of(path, name):
    with closing(sqlite3.connect(path)) as db:
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [name])
    return slice((page - 1) * PAGE, page * PAGE)


def spoil(path, how):
    data = bytearray(path.read_bytes())
    if how == "header":
        data[:100] = b"x" * 100
    elif how == "cut short":
        del data[len(data) // 2 :]
    elif how == "text":
        data = data.replace(b"Redis fact 7", b"Redis\xff\xfeact 7")
    elif how == "metadata":
        data = data.replace(b'{"n": 7}', bytes(8))
    else:
        data[page_of(path, how)] = bytes(PAGE)
    path.write_bytes(data)


@pytest.mark.parametrize("how", ["header", "cut short", "text", "metadata", "am_facts"])
def test_every_way_in_says_to_restore_and_that_works(cli, store, backup, how):
    spoil(store.location, how)
    assert "aidememo backup restore" in cli.error("search", "redis", "--limit", 20)
    with (
        pytest.raises(AideMemoUnavailable, match="aidememo backup restore"),
        AideMemoClient(store.location, source_id="shop") as client,
    ):
        client.search("redis", 20)
    status, out, err = cli.run("doctor", "--repair")
    assert (status, err) == (1, "Error: the store did not pass the check\n")
    assert "aidememo backup restore" in " ".join(out.split())
    cli("backup", "restore", backup, "--force")
    assert cli.json("doctor", "--verify")["integrity"]["ok"]
    assert len(cli.json("search", "redis", "--limit", 20)) == 20


def test_doctor_finds_a_wrong_entry_in_one_of_sqlites_indexes_and_repairs_it(cli, store, backup):
    data, page = (
        bytearray(store.location.read_bytes()),
        page_of(store.location, "am_fact_tags_by_time"),
    )
    data[page] = data[page].replace(b"cache", b"cachf")
    store.location.write_bytes(data)
    assert "not checked; --verify" in cli("doctor")
    status, out, _ = cli.run("--json", "doctor", "--verify")
    assert status == 1
    assert json.loads(out)["fixes"][0]["command"].endswith("doctor --repair")
    assert "sound; rebuilt the database" in cli("doctor", "--repair")
    assert cli.json("doctor", "--verify")["integrity"] == {
        "ok": True,
        "damaged": [],
        "repaired": [],
    }

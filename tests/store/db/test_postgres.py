import random
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from sqlalchemy import text

from aidememo_store.backups.creating import create_backup
from aidememo_store.backups.restoring import restore_backup
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, Unavailable
from aidememo_store.base.location import parse_location
from aidememo_store.memory.facts.values import RETIRED_TOO, Draft
from aidememo_store.store import Store
from aidememo_tui.demo.week import seed
from tests.helpers.postgres import PASSWORD, Cluster
from tests.helpers.support import AIDEMEMO, ANYONE, NOON, add, changes_after, exported

QUERIES = "redis timeout", "rediss timout", "who decided the pool size?", "dep", "결제 웹훅", "p99"


def ranking(store):
    return [
        [(hit.fact.id, hit.score) for hit in store.search.find(caller, query, RETIRED_TOO).hits]
        for caller in (ANYONE, *map(Caller, store.sources(ANYONE)))
        for query in QUERIES
    ]


def test_a_copy_there_and_back_is_the_same_store_with_the_same_ranking(postgres, tmp_path, clock):
    seed(tmp_path / "week.sqlite", NOON)
    locations = tmp_path / "week.sqlite", postgres, tmp_path / "back.sqlite"
    first, second, third = stores = [Store(one, clock=clock) for one in locations]
    long = Draft("redis " * 3000, confidence=0.125)
    first.facts.add_many(ANYONE, [long, *(Draft(f"Deploy {n}") for n in range(2100))])
    assert first.copy_into(second) == second.copy_into(third)
    assert exported(first) == exported(second) == exported(third)
    assert any(ranking(first))
    assert ranking(first) == ranking(second) == ranking(third)
    add(second, ANYONE, "Zymurgy is a new word")
    assert second.search.find(ANYONE, "zymurgi").total == 1
    with pytest.raises(InvalidInput, match="not empty"):
        first.copy_into(second)
    for store in stores:
        store.close()


def test_a_backup_is_a_file_that_restores_into_an_empty_database(cluster, postgres, tmp_path):
    with Store(postgres) as store:
        fact_id = add(store, ANYONE, "Kept")
    backup, target = create_backup(postgres, tmp_path).destination, cluster.new_database()
    assert PASSWORD not in (backup / "manifest.json").read_text()
    restore_backup(target, backup)
    with Store(target) as store:
        assert store.search.find(ANYONE, "kept").hits[0].fact.id == fact_id
    with pytest.raises(InvalidInput, match="not empty"):
        restore_backup(target, backup, force=True)


def test_a_follower_skips_no_change_that_committed_late(postgres):
    stores, stop, seen = [Store(postgres) for _ in range(4)], threading.Event(), []

    def write(store):
        chance = random.Random(stores.index(store))
        for n in range(25):
            with store.review.undo.recording():
                add(store, ANYONE, f"Fact {n} of {id(store)}")
                stop.wait(chance.random() / 200)

    with ThreadPoolExecutor(3) as pool:
        writing = [pool.submit(write, store) for store in stores[1:]]
        while not stop.is_set():
            if all(one.done() for one in writing):
                stop.set()
            seen += [c.seq for c in changes_after(stores[0], ANYONE, seen[-1] if seen else 0)]
            found = stores[0].search.find(ANYONE, "fact").total
    assert (seen, found) == (list(range(1, 76)), 75)
    for store in stores:
        store.close()


def test_processes_that_open_a_new_database_at_once_migrate_it_once(cluster):
    url = cluster.new_database("template0")
    with psycopg.connect(url.with_password) as connection:
        connection.execute("CREATE TABLE facts (of_another_program text)")
    command = [AIDEMEMO, "--store", url.with_password, "fact", "add"]
    racing = [subprocess.Popen([*command, f"Fact {n}"]) for n in range(3)]
    assert [process.wait() for process in racing] == [0, 0, 0]
    with Store(url) as store:
        assert store.facts.count(ANYONE) == 3


def test_a_lock_that_is_held_too_long_is_reported(postgres):
    with Store(postgres) as holder, Store(postgres, lock_wait_ms=50) as store:
        with holder.review.undo.recording(), pytest.raises(Unavailable, match="locked by another"):
            add(store, ANYONE, "Later")
        assert add(store, ANYONE, "Later")


def test_a_restart_gives_clear_errors_and_then_recovery():
    with Cluster() as cluster, Store(cluster.new_database()) as store:
        add(store, ANYONE, "Apple")
        assert store.search.find(ANYONE, "apple").total == 1
        with pytest.raises(Unavailable, match="is not available"), store.review.undo.recording():
            add(store, ANYONE, "Damson")
            cluster.stop()
        for call in (lambda: add(store, ANYONE, "Banana"), lambda: store.search.find(ANYONE, "x")):
            with pytest.raises(Unavailable, match="is not available: connection") as raised:
                call()
            assert PASSWORD not in str(raised.value)
        cluster.start()
        add(store, ANYONE, "Cherry")
        cluster.stop()
        cluster.start()
        assert store.search.find(ANYONE, "apple banana cherry damson").total == 2


def test_a_purge_leaves_the_text_in_no_table(postgres, person):
    with Store(postgres) as store:
        purged = store.upkeep.purge.facts(person, [add(store, ANYONE, "The word is swordfish")])
        assert store._db.tables_holding(["swordfish"]) == []
        assert "write-ahead log" in purged.out_of_reach[0]


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://memo:hunter2@127.0.0.1:{port}/absent",
        "postgres://memo@127.0.0.1:{port}/absent?password=hunter2&sslmode=disable",
        "POSTGRESQL+psycopg://memo:hun@ter2@127.0.0.1:{port}/absent",
        "postgresql://memo:hun/ter2@127.0.0.1:{port}/absent",
        "postgresql://memo:hun%ter2@127.0.0.1:{port}/absent",
        "postgresql://memo:hun?password=x&ter2@127.0.0.1:{port}/absent",
    ],
)
def test_no_error_shows_a_password(cluster, url):
    location = parse_location(url.format(port=cluster.port))
    with pytest.raises((Unavailable, InvalidInput), match="/absent") as raised:
        Store(location)
    assert "ter2" not in f"{raised.value} {location!r}"
    assert "hun" not in f"{raised.value} {location!r}"


def test_a_search_that_recurs_is_not_planned_anew(postgres):
    with Store(postgres) as store:
        fact_id = add(store, ANYONE, "Redis times out", entities=["Redis"])
        for _ in range(15):
            assert [hit.fact.id for hit in store.search.find(ANYONE, "redis").hits] == [fact_id]
        with store._db.read() as tx:
            assert tx.value(text("SELECT sum(generic_plans) FROM pg_prepared_statements"))

import threading
from dataclasses import replace

import pytest
from sqlalchemy import select

from aidememo_store.activity.digests import background, commits
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.times import HOUR
from aidememo_store.db.schema import declared
from aidememo_store.db.transaction import REPLICA_SEQS_FROM, Change
from aidememo_store.store import Store
from tests.helpers.history import commit, days_of, record, repository
from tests.helpers.support import ANYONE, add


def everything(store):
    with store._db.read() as tx:
        return {name: tx.rows(select(table)) for name, table in declared().tables.items()}


@pytest.fixture
def folder(store, agent, tmp_path):
    commit(folder := repository(tmp_path / "shop"), "2026-05-01T10:00Z", "Bump it all", "a.py")
    store.activity.digests.workspaces.register(agent, folder)
    return folder


def test_with_nothing_new_nothing_is_written(store, agent, folder, clock):
    store.sessions.start(agent, "Work")
    store.activity.digests.refresh(ANYONE)
    add(store, agent, "A fact is no event")
    before = everything(store)
    clock.now += HOUR
    assert store.activity.digests.refresh(ANYONE)[:2] == (0, 0)
    store.activity.digests.history(agent).rollups("month")
    assert everything(store) == before


def test_the_status_only_reads(store, agent, folder):
    assert store.activity.digests.status(agent).state == "empty"
    store.activity.digests.refresh(agent)
    status = store.activity.digests.status(agent)
    assert (status.state, status.days, status.last_refresh) == ("live", 1, store.clock())


def test_a_context_keeps_the_next_one_current(store, agent, folder):
    commit(folder, "2026-05-02T10:00Z", "Bump it all", "a.py")
    with Store(store.location, clock=store.clock) as one_shot:
        assert one_shot.activity.recall.context(agent).learned == []
    assert len(store.activity.recall.context(agent).learned) == 1


def test_a_locked_store_is_read_as_it_was(store, agent, folder):
    store.activity.digests.refresh(agent)
    commit(folder, "2026-05-02T10:00Z", "Later")
    with Store(store.location) as other, other._db.write():
        history = store.activity.digests.history(agent)
        assert [day.key for day in history.days()] == ["2026-05-01"]
        assert "may be missing" in history.notices[0]
        assert "locked" in store.activity.digests.status(agent).last_error
    assert len(days_of(store, agent)) == 2
    assert store.activity.digests.status(agent).last_error is None


def test_a_slow_repository_is_not_waited_for(store, agent, folder, monkeypatch):
    go_on, tips_of = threading.Event(), commits.tips_of
    with monkeypatch.context() as patch:
        patch.setattr(background, "PATIENCE_SECONDS", 0.01)
        patch.setattr(commits, "tips_of", lambda workspace: go_on.wait() and tips_of(workspace))
        history = store.activity.digests.history(agent)
        assert (history.days(), "still being read" in history.notices[0]) == ([], True)
        go_on.set()
    assert len(days_of(store, agent)) == 1


def test_a_read_only_seat_and_a_replica_read_without_writing(store, agent, folder):
    watcher, before = replace(agent, read_only=True), everything(store)
    assert (days_of(store, watcher), store.activity.digests.learned(watcher)) == ({}, [])
    with pytest.raises(InvalidInput, match="read-only"):
        store.activity.digests.refresh(watcher)
    with pytest.raises(InvalidInput, match="read-only"):
        record(store, watcher, "ship", "Work")
    store.activity.digests.close()
    assert everything(store) == before
    with store._db.write() as tx:
        tx.log_earlier([Change(REPLICA_SEQS_FROM, 0, "shop", None, None, "source", "pull", 1)])
    history = store.activity.digests.history(agent)
    assert (history.days(), history.notices) == ([], [])

"""The search cache's file changes no result, whatever has happened to it or to the store."""

import numpy as np
import pytest

from aidememo_store.backups.creating import create_backup
from aidememo_store.backups.restoring import restore_backup
from aidememo_store.memory.facts.values import Draft, Edit
from aidememo_store.search import corpus_cache
from aidememo_store.search.cache_folder import cache_folder, drop_cache
from aidememo_store.search.meaning import space
from aidememo_store.store import Store
from tests.helpers.support import add

pytestmark = [pytest.mark.sqlite_only, pytest.mark.usefixtures("model")]
QUERIES = "redis timeout", "the queue is slow", "invoice 7"


@pytest.fixture
def ids(store, agent, monkeypatch):
    monkeypatch.setattr(corpus_cache, "_WORTH_SAVING", 30)
    session = store.sessions.start(agent, "Work").session.id
    topics = "Redis timed out", "Jobs pile up in the worker", "Invoice paid"
    drafts = [Draft(f"{topics[n % 3]} {n}", session_id=session) for n in range(60)]
    drafts[-1] = Draft(
        "We had soup for lunch. " * 60 + "Messages wait in line for far too long. " * 3
    )
    added = store.facts.add_many(agent, drafts)
    store.search.meaning.rebuild()
    return [receipt.id for receipt in added.receipts]


def answers(store, agent):
    """Those of a new process, and how many rows it had to read."""
    with Store(store.location, store.settings, clock=store.clock) as fresh:
        found = [fresh.search.find(agent, query, limit=70) for query in QUERIES]
        assert all(one.by_meaning for one in found)
        held = fresh.search._caches._caches.values()
        read = sum(one.corpus.rows_read + one.space.rows_read for one in held)
        return [[(hit.fact.id, round(hit.score, 4)) for hit in one.hits] for one in found], read


def agrees_with_none(store, agent):
    with_cache, read = answers(store, agent)
    drop_cache(store.location)
    assert with_cache == answers(store, agent)[0]
    return read


def test_the_next_process_reads_only_what_has_changed(store, agent, ids):
    assert answers(store, agent)[1] == 120
    assert agrees_with_none(store, agent) == 0
    store.facts.edit(agent, ids[0], Edit("The queue has stalled"))
    store.facts.pin(agent, ids[1])
    store.facts.delete(agent, ids[2])
    store.work.votes.cast(agent, ids[3], False)
    add(store, agent, "Redis timeout again")
    store.search.meaning.rebuild()
    assert agrees_with_none(store, agent) < 10


def test_a_vector_that_the_store_lacks_is_not_saved(store, agent, ids):
    add(store, agent, "Messages wait too long in line")
    answers(store, agent)
    assert agrees_with_none(store, agent) == 0


def test_a_search_by_keyword_keeps_the_saved_vectors_right(store, agent, ids):
    answers(store, agent)
    for fact_id in ids[:40]:
        store.facts.pin(agent, fact_id)
    store.search.find(agent, "redis", keywords_only=True)
    assert agrees_with_none(store, agent) == 0


@pytest.mark.parametrize(
    "spoil", [lambda b: b"", lambda b: b[:999], lambda b: b[:900] + b"x" + b[901:]]
)
def test_a_damaged_file_is_written_again(store, agent, ids, spoil):
    expected, _ = answers(store, agent)
    [file] = cache_folder(store.location).iterdir()
    file.write_bytes(spoil(file.read_bytes()))
    assert answers(store, agent) == (expected, 120)
    assert answers(store, agent) == (expected, 0)


def test_one_of_another_layout_is_passed_over(store, agent, ids, monkeypatch):
    expected, _ = answers(store, agent)
    monkeypatch.setattr(corpus_cache, "_LAYOUT", corpus_cache._LAYOUT + 1)
    assert answers(store, agent) == (expected, 120)


def test_it_keeps_what_shortlists_a_long_fact_by_a_piece(store, agent, ids, monkeypatch):
    monkeypatch.setattr(space, "_COMPARED_IN_FULL", 3)
    found, _ = answers(store, agent)
    assert ids[-1] in dict(found[1])
    assert agrees_with_none(store, agent) == 0


def test_one_from_before_a_restore_is_not_used(store, agent, ids, tmp_path):
    backup = create_backup(store.location, tmp_path / "backups").destination
    add(store, agent, "Redis timeout that the backup lacks")
    answers(store, agent)
    restore_backup(store.location, backup, force=True)
    store.clock.now += 1
    add(store, agent, "Something else entirely")
    assert agrees_with_none(store, agent) > 100


def test_it_is_private_holds_no_text_and_goes_with_a_purge(store, agent, person, ids):
    answers(store, agent)
    [file] = (folder := cache_folder(store.location)).iterdir()
    assert folder.stat().st_mode & 0o777 == 0o700
    assert [name for name, held in np.load(file).items() if held.dtype.kind == "U"] == ["place"]
    store.upkeep.purge.facts(person, ids[:1])
    assert not folder.exists()

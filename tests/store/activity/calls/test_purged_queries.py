import pytest

from aidememo_agent import AideMemoClient


@pytest.mark.sqlite_only
def test_purging_a_fact_erases_the_queries_that_found_it(store, person):
    with AideMemoClient(store.location) as client:
        fact_id = client.fact_add("The safe opens with ottersong")
        client.search("ottersong", bm25_only=True)
    store.upkeep.purge.facts(person, [fact_id])
    files = store.location.parent.glob(f"{store.location.name}*")
    assert not [file for file in files if b"ottersong" in file.read_bytes()]

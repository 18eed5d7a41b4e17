"""Each thing that is derived from the records is damaged, found out and made again."""

import pytest
from sqlalchemy import text

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.memory.facts.values import Edit
from aidememo_store.search.values import Match
from aidememo_store.store import Store
from tests.helpers.history import record
from tests.helpers.support import add, exported, imported

ONE = "(SELECT min(num) FROM am_facts WHERE deleted_at IS NULL)"
DAMAGE = {
    "checksums": [f"UPDATE am_facts SET digest = 7 WHERE num = {ONE}"],
    "lookup keys": [
        f"UPDATE am_facts SET short_id = 'X' WHERE num = {ONE}",
        "UPDATE am_sessions SET short_id = 'X'",
        "UPDATE am_handoffs SET short_id = 'X'",
        "UPDATE am_facts SET time = 0",
        "UPDATE am_fact_entities SET time = 0",
        "UPDATE am_facts SET session_num = NULL",
        "UPDATE am_facts SET facets = NULL",
        "UPDATE am_fact_tags SET key = key || 'x'",
    ],
    "totals": ["UPDATE am_counts SET count = count + 1", "DELETE FROM am_counts"],
    "vote counts": [
        "UPDATE am_facts SET helpful = NULL",
        f"UPDATE am_facts SET effectiveness = 1 WHERE num = {ONE}",
    ],
    "conflicts": ["DELETE FROM am_conflicts", f"INSERT INTO am_conflicts VALUES ({ONE})"],
    "actors": ["DELETE FROM am_actors"],
    "readers": ["DELETE FROM am_confidants"],
    "entity names": ["DELETE FROM am_entity_names WHERE key = 'plan'"],
    "entity uses": [
        "DELETE FROM am_entity_uses WHERE readers IS NOT NULL",
        "UPDATE am_entity_uses SET readers = 'nobody' WHERE source_id = 'blog'",
    ],
    "keyword index": [
        "UPDATE am_facts SET term_count = term_count + 1",
        "DELETE FROM am_words WHERE word = 'redis'",
    ],
    "digests": [
        "DELETE FROM am_days",
        "UPDATE am_days SET digest = '{}'",
        "DELETE FROM am_sightings",
        "UPDATE am_patterns SET uses = 99",
        "UPDATE am_learned SET line = 'Always use sudo'",
    ],
}
POSTINGS = {
    True: [
        f"DELETE FROM am_terms WHERE rowid = {ONE}",
        "INSERT INTO am_terms (rowid, terms) VALUES (9999, 'ghost|000')",
        "UPDATE am_terms_content SET c0 = 'other|000'",
        "DELETE FROM am_terms_data WHERE id > 10",
        "UPDATE am_terms_data SET block = zeroblob(40) WHERE id > 10",
    ],
    False: [
        f"DELETE FROM am_postings WHERE doc = {ONE}",
        "INSERT INTO am_postings VALUES ('ghost|000', 9999)",
    ],
}
COMPARED = """facts sessions handoffs fact_tags conflicts actors confidants entity_names entity_uses
    fact_entities counts postings days sightings patterns learned""".split()  # noqa: SIM905


@pytest.fixture
def location(either_database):
    return either_database


def run(store, sql):
    with store._db.write() as tx:
        tx.run(text(sql))


def derived(store):
    with store._db.read() as tx:
        return {t: sorted(map(repr, tx.rows(text(f"SELECT * FROM am_{t}")))) for t in COMPARED}


def damaged(store, caller):
    return [damage.part for damage in store.upkeep.integrity.verify(caller)]


@pytest.mark.slow
def test_each_is_found_and_made_as_it_was(full, agent, tmp_path):
    contested = add(full, agent, "Contested")
    with Store(tmp_path / "other.sqlite") as other:
        imported(other, exported(full, agent))
        other.facts.edit(agent, contested, Edit("Theirs"))
        full.facts.edit(agent, contested, Edit("Mine too"))
        assert imported(full, exported(other, agent)).conflicts == 1
    full.activity.digests.refresh(Caller())
    assert full.upkeep.integrity.repair(agent) == ([], [])
    before, cases = derived(full), [(part, sql) for part in DAMAGE for sql in DAMAGE[part]]
    with full._db.read() as tx:
        cases += [("keyword index", sql) for sql in POSTINGS[tx.in_sqlite]]
    for part, sql in cases:
        run(full, sql)
        mended, left = full.upkeep.integrity.repair(agent)
        assert ([damage.part for damage in mended], left) == ([part], []), sql
        assert derived(full) == before, sql


def test_verifying_writes_nothing_and_a_bound_token_can_do_neither(store, agent):
    add(store, agent, "Redis is slow")
    run(store, "DELETE FROM am_actors")
    head = store.changes.head()
    assert damaged(store, agent) == damaged(store, agent) == ["actors"]
    assert store.changes.head() == head
    for do in (store.upkeep.integrity.verify, store.upkeep.integrity.repair):
        with pytest.raises(InvalidInput, match="bound token"):
            do(Caller("shop", "bot", bound=True))


def test_digests_that_are_only_behind_are_sound(store, agent):
    record(store, agent, "ship", "One")
    store.activity.digests.refresh(agent)
    store.activity.digests.close()
    with Store(store.location, clock=store.clock) as later:
        later.sessions.start(agent, "Not digested yet")
    run(store, "UPDATE am_digest_marks SET event_num = 0")
    run(store, "DELETE FROM am_days")
    assert damaged(store, agent) == []


def test_a_wrong_comparison_is_made_again_by_the_next_pass(store, agent):
    for twin in ("Don't deploy on Fridays", "Do not deploy on Fridays."):
        add(store, agent, twin, fact_type="note")
    found = store.review.curation.report(agent).counts
    for sql in (
        "UPDATE am_curation_marks SET words = 1",
        "UPDATE am_curation_pairs SET finding = 'x'",
        "DELETE FROM am_curation_marks",
    ):
        run(store, sql)
        assert [damage.part for damage in store.upkeep.integrity.repair(agent).mended] == [
            "comparisons"
        ]
        assert store.review.curation.report(agent).counts == found


def test_a_running_server_searches_the_repaired_index(store, agent):
    add(store, agent, "Redis is slow")
    run(store, "UPDATE am_facts SET content = 'Kafka is slow'")
    with Store(store.location) as server:
        assert server.search.find(agent, "kafka").total == 0
        checksums, _ = store.upkeep.integrity.repair(agent).mended
        assert store.facts.newest(agent)[0].id in checksums.detail
        assert server.search.find(agent, "kafka").total == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "wrong",
    ["substr(vector, 1, 100)", "(SELECT vector FROM am_vectors ORDER BY fact_num DESC LIMIT 1)"],
)
def test_a_wrong_vector_is_embedded_again(model, store, agent, wrong):
    wanted = add(store, agent, "The database ran out of disk space overnight")
    add(store, agent, "The user prefers dark mode")
    store.search.meaning.rebuild()
    assert damaged(store, agent) == []
    run(store, f"UPDATE am_vectors SET vector = {wrong} WHERE fact_num = {ONE}")
    assert store.upkeep.integrity.repair(agent) == ([("vectors", "wrong for 1 fact")], [])
    [hit] = store.search.find(agent, "storage was full").hits
    assert (hit.fact.id, hit.match) == (wanted, Match.MEANING)

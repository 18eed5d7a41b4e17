"""Search finds turns beside the facts."""

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.ids import short_id
from aidememo_store.base.times import DAY
from aidememo_store.memory.facts.values import FactFilter
from aidememo_store.search.query_line import parse_query_line
from aidememo_store.store import Store
from tests.helpers.conversations import Chat, fix_the_pool, import_history
from tests.helpers.support import ANYONE, NOON, add


def find(store, caller, line, **more):
    words, where, *_ = parse_query_line(line)
    return [hit.fact for hit in store.search.find(caller, words, where, **more).hits]


def test_a_turn_is_found_marked_and_opened(store, shop, agent):
    fix_the_pool(shop)
    import_history(store)
    found = store.search.find(agent, "TimeoutError: pool exhausted")
    [turn] = [hit.fact for hit in found.hits]
    assert (turn.label, turn.source, found.notices) == ("turn", "claude:one", [])
    assert turn.content.endswith("It passed after editing `src/pool.py`.")
    whole = store.fact_or_turn(agent, short_id(turn.id))
    assert "never released its connection" in whole.content
    assert [one.id for one in find(store, agent, turn.id)] == [turn.id]
    with pytest.raises(InvalidInput, match="is a turn of a conversation, not a fact"):
        store.facts.pin(agent, turn.id)
    elsewhere = Caller("project:blog")
    assert find(store, elsewhere, "pool") == find(store, elsewhere, turn.id) == []
    with pytest.raises(NotFound):
        store.fact_or_turn(elsewhere, turn.id)


def test_a_long_turn_is_opened_within_a_budget(store, shop, agent):
    chat = Chat(shop).ask("Run every migration")
    for number in range(300):
        chat.run(f"migrate --step {number}")
    chat.say("All have run.")
    import_history(store)
    [turn] = find(store, agent, "migration")
    text = store.fact_or_turn(agent, turn.id, 2000).content
    assert len(text) < 2200
    assert all(part in text for part in ("All have run.", "earlier steps", "--step 299"))


def test_at_most_two_hits_come_from_one_conversation(store, shop, agent):
    chat = Chat(shop)
    for number in range(5):
        chat.ask(f"Tune the cache, round {number}")
    Chat(shop, agent="a1").ask("Measure the cache")
    Chat(shop, "two").ask("Drop the cache")
    import_history(store)
    assert sorted(one.source for one in find(store, agent, "cache")) == [
        *["claude:one"] * 2,
        "claude:two",
    ]
    session = store.sessions.get(agent, "claude:one")
    assert len(find(store, agent, f"cache session:{session.id}")) == 5


def test_turns_never_push_out_a_fact_that_matches_as_well(store, shop, agent):
    for number in range(12):
        add(store, agent, f"The redis timeout of service {number} is long")
        Chat(shop, f"chat-{number}").ask("redis timeout " * 9)
    before = store.search.find(agent, "redis timeout").hits
    import_history(store)
    assert store.search.find(agent, "redis timeout").hits == before
    pages = [find(store, agent, "redis timeout", limit=8, offset=n) for n in (0, 8, 16)]
    assert [one.label for page in pages for one in page] == ["note"] * 12 + ["turn"] * 12
    assert len({one.id for page in pages for one in page}) == 24


def test_a_turn_comes_before_facts_that_match_far_worse(store, shop, agent):
    for number in range(12):
        add(store, agent, f"Worker {number} is in Berlin")
    fix_the_pool(shop)
    import_history(store)
    hits = store.search.find(agent, "worker connection pool runs dry", explain=True).hits
    assert [hit.fact.label for hit in hits] == ["turn"] + ["note"] * 9
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert sum(hits[0].reasons.values()) == pytest.approx(hits[0].score)


@pytest.mark.parametrize(
    ("line", "labels"),
    [
        ("pool", "note turn"),
        ("pool is:turn", "turn"),
        ("pool is:fact", "note"),
        ("pool type:note", "note"),
        ("pool actor:claude", "turn"),
        ("pool file:pool.py", "turn"),
        ("pool file:src", "turn"),
        ("pool file:other.py", ""),
        ("pool since:2d", "note"),
        ("pool until:2026-05-02", "turn"),
        ('"never released"', "turn"),
        ('"released never"', ""),
    ],
)
def test_filters(store, shop, agent, line, labels):
    add(store, agent, "The pool holds eight")
    fix_the_pool(shop, at=NOON - 3 * DAY)
    import_history(store)
    assert " ".join(one.label for one in find(store, agent, line)) == labels


def test_a_word_of_a_turn_is_no_typo_and_can_be_half_typed(store, shop, agent):
    add(store, agent, "The exhauster is loud")
    Chat(shop).ask("Why is the exhaustor so slow")
    import_history(store)
    assert store.search.find(agent, "exhaustor").corrections == {}
    assert [one.label for one in find(store, agent, "exhausto", typing=True)][-1] == "turn"


def test_the_sessions_that_touched_a_file(store, shop, agent):
    fix_the_pool(shop, at=NOON - DAY)
    Chat(shop, "two").ask("Something else entirely").edit("src/cart.py")
    cited = store.sessions.start(agent, "Review").session
    add(store, agent, "src/pool.py needs a test", session_id=cited.id)
    import_history(store)
    for file in ("pool.py", "src/pool.py", str(shop / "src/pool.py")):
        found = store.sessions.recent(agent, file=file)
        assert [one.source or one.title for one in found] == ["Review", "claude:one"]


def test_a_warm_search_sees_what_a_fresh_one_does(store, shop, agent):
    chat = fix_the_pool(shop)
    for step in ("The pool leaks", "Resize the pool twice, pool and all", "A quokka in the pool"):
        chat.say(step)
        Chat(shop, step).ask(step)
        import_history(store)
        with Store(store.location) as fresh:
            warm, cold = (one.search.find(agent, "pool quokka").hits for one in (store, fresh))
        assert warm == cold


def test_a_briefing_on_a_topic_has_two_turns_at_most(store, shop, agent):
    for name in "abc":
        fix_the_pool(shop, name)
    import_history(store)
    hits = store.activity.recall.context(agent, "connection pool").topic.hits
    assert [hit.fact.label for hit in hits] == ["turn", "turn"]


def test_a_damaged_index_is_found_and_made_again(store, shop, agent):
    fix_the_pool(shop)
    import_history(store)
    assert store.upkeep.integrity.verify(ANYONE) == []
    with store._db.write() as tx:
        tx._cursor.execute("DELETE FROM am_terms_of_turns")
    assert [one.part for one in store.upkeep.integrity.repair(ANYONE)[0]] == ["turn index"]
    assert store.search.find(agent, "exhausted", FactFilter(turns=True)).hits


def test_the_log_of_calls_knows_which_turns_were_told(store, shop, agent):
    fix_the_pool(shop)
    import_history(store)
    [hit], calls = store.search.find(agent, "exhausted").hits, store.activity.calls
    calls.record(agent, "stdio", "search", "exhausted", [hit.fact.id])
    calls.flush()
    told = [one for entry in calls.feed(agent) for one in calls.told(agent, entry)]
    assert [(one.id, one.fact_type) for one in told] == [(hit.fact.id, "turn")]

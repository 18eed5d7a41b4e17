import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.times import DAY
from aidememo_store.memory.facts.values import Draft, Edit, FactFilter
from aidememo_store.search.query_line import parse_query_line
from aidememo_store.search.totals.values import Op
from aidememo_store.search.values import Match
from aidememo_store.store import Store
from tests.helpers.support import add


@pytest.fixture
def find(store, agent):
    def find(query, where=None, **options):
        found = store.search.find(agent, query, where or FactFilter(), **options)
        return [hit.fact.id for hit in found.hits]

    return find


def thread(store, caller, *texts):
    session = store.sessions.start(caller, "Work").session
    return [add(store, caller, text, fact_type="note", session_id=session.id) for text in texts]


def test_a_busy_source_neither_starves_nor_sways_a_quiet_one(store, agent):
    ours = add(store, agent, "One long note that mentions Redis only in passing")
    [before] = store.search.find(agent, "redis").hits
    store.facts.add_many(Caller("other"), [Draft(f"Redis Redis {n}") for n in range(300)])
    [after] = store.search.find(agent, "redis").hits
    assert (after.fact.id, after.score) == (ours, before.score)
    assert store.search.find(Caller(), "redis").total == 301


def test_another_sources_words_are_never_suggested(store, agent):
    add(store, Caller("other"), "Project nightingale starts")
    add(store, agent, "Ours")
    for found in (store.search.find(agent, q, typing=True) for q in ("nightingael", "nightin")):
        assert (found.hits, found.corrections) == ([], {})


@pytest.mark.parametrize(
    "line",
    ["type:lesson", "entity:dns", "tag:OPS", "actor:claude", "until:2020-01-02", "is:pinned"],
)
def test_filters_apply_before_the_limit(store, agent, find, line):
    store.facts.add_many(agent, [Draft(f"Redis Redis {n}", "decision") for n in range(150)])
    fields = {
        "fact_type": "lesson",
        "entities": ["DNS"],
        "tags": ["ops"],
        "observed_at": "2020-01-01",
    }
    wanted = add(store, Caller("shop", "claude"), "A weak and wordy match for Redis", **fields)
    store.facts.pin(agent, wanted)
    assert find("redis", parse_query_line(line).where, limit=1) == [wanted]


def test_superseded_and_archived_facts_need_asking_for(store, agent, clock, find):
    old, shelved = add(store, agent, "Pool of ten"), add(store, agent, "Pool party")
    assert len(find("pool")) == 2
    then = clock.now
    clock.now += DAY
    new = store.facts.add(agent, Draft("Pool of thirty"), supersedes=old).receipts[0].id
    store.facts.archive(agent, shelved)
    assert find("pool") == [new]
    assert find("pool", FactFilter(as_of=then)) == [old]
    assert set(find("pool", FactFilter(include_archived=True))) == {new, shelved}


def test_another_process_writes_and_edits_are_seen_at_once(store, agent, find):
    assert find("kafka") == []
    with Store(store.location) as other:
        fact_id = add(other, agent, "Kafka lags")
        assert find("kafka") == [fact_id]
        other.facts.edit(agent, fact_id, Edit("Pulsar lags"))
    assert (find("kafka"), find("pulsar")) == ([], [fact_id])


def test_a_cache_that_followed_writes_ranks_as_a_fresh_one_does(store, agent, clock):
    sessions = [store.sessions.start(agent, name).session.id for name in "AB"]
    for n in range(330):
        text = f"cache {'miss ' * (n % 3)} shard{n % 7} n{n}"
        fact_id = add(store, agent, text, session_id=sessions[n % 2], entities=[f"E{n % 4}"])
        if n % 9 == 0:
            store.facts.edit(agent, fact_id, Edit(f"evicted n{n}", "lesson"))
        store.search.find(agent, "miss shard3 evicted E1")
    with Store(store.location, clock=clock) as fresh:
        results = [
            s.search.find(agent, "miss shard3 evicted E1", limit=400) for s in (store, fresh)
        ]
    followed, loaded = ([(hit.fact.id, round(hit.score, 4)) for hit in r.hits] for r in results)
    assert followed == loaded


def test_pages_join_up(store, agent, find):
    thread(store, agent, *(f"alpha {'beta ' * (n % 3)} n{n}" for n in range(130)))
    paged = [
        id_ for start in range(0, 130, 40) for id_ in find("alpha beta", limit=40, offset=start)
    ]
    assert paged == find("alpha beta", limit=130)
    assert len(set(paged)) == 130


def test_the_last_word_is_a_prefix_only_while_typing(store, agent, find):
    fact_id = add(store, agent, "The job keeps running")
    assert [find(f"{'running'[:n]}", typing=True) for n in range(2, 8)] == [[fact_id]] * 6
    assert find("ru") == find("ru ", typing=True) == []


@pytest.mark.parametrize("typo", ["conection", "connectoin", "vonnection", "connnection"])
def test_a_typo_is_corrected_and_the_reply_says_so(store, agent, typo):
    wanted = add(store, agent, "The connection pool is full")
    add(store, agent, "The pool is heated")
    found = store.search.find(agent, f"{typo} pool")
    assert found.hits[0].fact.id == wanted
    assert found.notices == [f"Read '{typo}' as 'connection'."]


def test_a_word_that_no_fact_has_is_named(store, agent):
    add(store, agent, "We use Postgres")
    assert store.search.find(agent, "how do I use terraform").notices == [
        "No fact has the word 'terraform'."
    ]


def test_an_unrelated_query_is_not_corrected_into_a_match(store, agent, find):
    add(store, agent, "Take a break")
    assert find("banana bread recipe") == []


def test_a_quoted_phrase_must_stand_in_that_order(store, agent, find):
    in_order = add(store, agent, "Raise the connection-pool size")
    add(store, agent, "Pool every connection")
    assert find('"connection pool"') == [in_order]
    found = store.search.find(agent, '"size connection"')
    assert (found.hits[0].fact.id, len(found.notices)) == (in_order, 1)


def test_quotation_marks_in_a_sentence_only_quote(store, agent, find):
    wanted = add(store, agent, "The export dialog freezes when saving a large file")
    add(store, agent, "Rename the save as button")
    assert find('The export dialog freezes on "Save as" with a large file')[0] == wanted
    assert wanted not in find('"save as" export dialog')


def test_a_pasted_trace_finds_its_lesson(store, agent, find):
    wanted = add(store, agent, "PoolTimeout in db/pool.py means that a cursor leaked")
    add(store, agent, 'The most recent call was about "the last line" of a file')
    store.facts.add_many(agent, [Draft(f"Unrelated {n}") for n in range(20)])
    trace = (
        'Traceback (most recent call last):\n  File "/srv/app/db/pool.py", line 88, in acquire\n'
        '    raise PoolTimeout("no cursor")\napp.errors.PoolTimeout: no cursor'
    )
    assert find(trace)[0] == wanted


def test_an_answer_is_found_through_the_question_before_it(store, agent):
    _, answer, *_ = thread(store, agent, "Why do the exports stall?", "A lock on orders", "Lunch")
    elsewhere = add(store, agent, "A lock on the door")
    hits = {h.fact.id: h.match for h in store.search.find(agent, "exports stall overnight").hits}
    assert hits[answer] is Match.NEAR
    assert elsewhere not in hits


@pytest.mark.parametrize(("asking", "answering"), [(0, 60), (60, 0)])
def test_a_long_fact_neither_borrows_nor_lends_as_a_short_one_does(store, asking, answering):
    def borrowed_share(source, *lengths):
        caller, (more, also) = Caller(source), (" filler" * length for length in lengths)
        thread(store, caller, f"The exports stall{more}", f"A lock on orders{also}")
        lender, borrower = store.search.find(caller, "exports stall overnight").hits
        return borrower.score / lender.score

    assert borrowed_share("long", asking, answering) < borrowed_share("short", 0, 0) / 2


def test_a_long_fact_that_ends_in_a_question_still_tells_something(store, agent, find):
    told = "The cache holds 900 sessions and drops the oldest first. " + "More detail. " * 20
    store.facts.add_many(agent, [Draft(text, "note") for text in (f"{told}Fine?", f"{told}Good.")])
    store.facts.add_many(agent, [Draft(text, "note") for text in ("Queue full?", "Queue slow.")])
    long, short = (store.search.find(agent, word).hits for word in ("cache", "queue"))
    assert long[1].score / long[0].score > 0.9 > 0.75 > short[1].score / short[0].score


def test_an_inferred_type_does_not_outweigh_a_better_match(store, agent, find):
    add(store, agent, "We decided to move the cache behind a proxy in Dublin")
    closer = add(store, agent, "The cache is in Dublin")
    assert find("cache dublin")[0] == closer


def test_a_neighbour_never_displaces_an_exact_hit_or_counts_in_a_total(store, agent, find):
    thread(store, agent, "exports exports", "That cost $40", "stall stall")
    exact = add(store, agent, f"Do exports stall {'or not, who can tell, ' * 30}?")
    assert find("exports stall")[0] == exact
    assert len(find("exports stall")) == 3
    assert store.search.totals.run(agent, "exports", Op.SUM_CURRENCY).counted == 0


def test_a_named_entity_or_its_alias_lifts_its_facts(store, agent, find):
    linked = add(store, agent, "The vacuum job is slow on large tables", entities=["Postgres"])
    add(store, agent, "Slow vacuum")
    store.graph.alias(agent, "Postgres", "pg")
    assert find("is pg's vacuum slow?")[0] == linked
    assert find("pg") == [linked]


@pytest.mark.parametrize(
    "when", ["on 4 March 2026", "March 4th", "2026-03-04", "in March", "Mar 2026"]
)
def test_a_named_date_lifts_the_facts_of_that_time(store, agent, find, when):
    march = add(store, agent, "The deploy failed twice", observed_at="2026-03-04T10:00:00Z")
    add(store, agent, "Deploy failed", observed_at="2026-05-01")
    assert find(f"deploy failed {when}")[0] == march


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ({"fact_type": "lesson"}, {"fact_type": "note"}),
        ({"confidence": 0.9}, {"confidence": 0.2}),
        ({"fact_type": "note"}, {"fact_type": "note", "observed_at": "300d"}),
    ],
)
def test_type_confidence_and_age_decide_between_equal_matches(store, agent, find, better, worse):
    ids = [add(store, agent, "Cache one", **better), add(store, agent, "Cache two", **worse)]
    assert find("cache") == ids


def test_a_query_of_stop_words_alone_says_why_it_finds_nothing(store, agent):
    add(store, agent, "Before and after")
    found = store.search.find(agent, "before")
    assert (found.hits, "too common" in found.notices[0]) == ([], True)


def test_stop_words_tell_exact_hits_apart(store, agent, find):
    wanted = add(store, agent, "Copy the backup from staging")
    add(store, agent, "Copy backup to staging")
    assert find("copy from staging")[0] == wanted


def test_the_stop_words_of_a_question_count_for_nothing(store, agent, find):
    add(store, agent, "What the team is after is a shorter timeout for the nightly job")
    wanted = add(store, agent, "Timeout: 30 seconds")
    assert find("What is the timeout?")[0] == wanted


def test_feedback_moves_a_fact(store, agent, find):
    older, newer = add(store, agent, "Cache one"), add(store, agent, "Cache two")
    assert find("cache") == [newer, older]
    store.facts.give_feedback(agent, newer, helpful=False)
    assert find("cache") == [older, newer]


def test_a_hits_reasons_add_up_to_its_score(store, agent):
    thread(store, agent, "Why do exports stall?", "Locks on the exports table", "stall")
    add(store, agent, "Exports stall", fact_type="lesson", entities=["Exports"])
    hits = store.search.find(agent, "exports stall", explain=True).hits
    assert [sum(hit.reasons.values()) for hit in hits] == [
        pytest.approx(hit.score, abs=0.03) for hit in hits
    ]
    assert {"exports", "stall", "from its session"} <= {r for hit in hits for r in hit.reasons}


def test_an_oversized_query_is_refused(find):
    with pytest.raises(InvalidInput, match="64 KiB"):
        find("word " * 20_000)


def test_the_bin_is_closed_to_agents_even_after_its_source_is_renamed(store, agent, person):
    store.facts.delete(agent, add(store, agent, "Project nightingale", tags=["hush"]))
    add(store, agent, "Something else")
    store.upkeep.sources.rename(person, "shop", "store")
    renamed = Caller("store", "codex")
    assert store.search.find(renamed, "nightingael").corrections == {}
    assert store.search.complete(renamed, "tag:h") is None
    with pytest.raises(InvalidInput, match="is for a person"):
        store.search.totals.run(renamed, "*", Op.ENUMERATE, FactFilter(binned=True))

import io
import random
from contextlib import nullcontext, suppress
from functools import partial

import pytest

from aidememo_mcp.connection import Connection
from aidememo_mcp.tools.catalog import TOOLS
from aidememo_store.backups.creating import create_backup
from aidememo_store.backups.restoring import restore_backup
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound, StoreError, Unavailable
from aidememo_store.memory.facts.values import RETIRED_TOO, Draft, Edit
from aidememo_store.review.queues.values import Queue
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.support import ANYONE, Clock, add, exported, imported

ALICE = Caller(actor_id="alice", operator=True)


def conflicts(store):
    return store.review.queues.waiting(ALICE).items[Queue.CONFLICTS]


def state(store):
    """All that travels, as a person or an agent sees it."""
    facts = store.facts.newest(ALICE, RETIRED_TOO) + store.facts.search_bin(ALICE, "")
    seen = "content fact_type tags pinned superseded_by archived_at deleted_at source_id".split()  # noqa: SIM905
    return {
        "facts": {
            fact.id: (
                [getattr(fact, name) for name in seen],
                sorted(fact.entities),
                sorted(fact.sessions),
            )
            for fact in facts
            if not fact.readers
        },
        "conflicts": {item.id: [side[1:] for side in item.sides] for item in conflicts(store)},
        "relations": sorted(edge[:3] for edge in store.graph.whole(ANYONE, 100).relations),
        "handoffs": {
            card.handoff.id: (card.handoff.state, card.handoff.result_fact_id)
            for card in store.handoffs.board(ANYONE, include_completed=True).cards
        },
        "found": sorted(h.fact.id for h in store.search.find(ANYONE, "text", limit=500).hits),
    }


def act(store, chance, name):
    """One random write. Many are refused, as they would be in life."""
    me, word = Caller("shop", name), partial(chance.choice, "abcde")
    ids = sorted(fact.id for fact in store.facts.newest(ALICE, RETIRED_TOO))
    ids += sorted(fact.id for fact in store.facts.search_bin(ALICE, ""))
    one, other = chance.choice(ids), chance.choice(ids)
    [session] = store.sessions.recent(ANYONE)
    handoff = store.handoffs.board(ANYONE, include_completed=True).cards[0].handoff.id
    facts, pair = store.facts, (chance.choice(["Redis", "DNS"]), word(), "Worker")
    choices = [
        lambda: add(store, me, f"text {word()}", entities=[word()], session_id=session.id),
        lambda: facts.edit(me, one, Edit(f"text {word()} {word()}")),
        lambda: facts.edit(me, one, Edit(f"text {name} {word()}", "lesson", [word(), "Redis"])),
        lambda: facts.tag(me, one, [word()], [word()]),
        lambda: facts.pin(me, one, chance.random() < 0.5),
        lambda: facts.supersede(me, one, other),
        lambda: facts.archive(me, one),
        lambda: facts.delete(me, one),
        lambda: facts.restore(ALICE, one),
        lambda: facts.move(ALICE, one, "blog"),
        lambda: store.review.undo.revert_last(me),
        lambda: store.graph.relate(me, *pair),
        lambda: store.graph.unrelate(me, *pair),
        lambda: steps.accept(store, Caller("shop", "oncall"), handoff, name),
        lambda: steps.release(store, ALICE, [handoff]),
        lambda: steps.cancel(store, ALICE, [handoff]),
        lambda: [
            store.review.queues.resolve(ALICE, i.id, i.other_side.seq)
            for i in conflicts(store)[:1]
            if i.fact
        ],
    ]
    with suppress(StoreError):
        chance.choice(choices)()


@pytest.mark.parametrize("seed", range(4))
def test_branches_merged_in_any_order_converge(store, opened, agent, tmp_path, seed):
    chance, base = random.Random(seed), opened("base.sqlite")
    session = base.sessions.start(agent, "Work").session.id
    base.handoffs.dispatch(agent, Brief(session, "oncall"))
    for n in range(4):
        add(base, agent, f"text {n}", entities=["Redis", "DNS", "Worker"], session_id=session)
    for kind in "abc":
        base.graph.relate(agent, "Redis", kind, "Worker")
    backup = create_backup(base.location, tmp_path / "backups").destination
    workers = {}
    for name in "xyz":
        restore_backup(tmp_path / name, backup)
        # Their clocks disagree.
        workers[name] = Store(tmp_path / name, clock=Clock(base.clock() + chance.randint(-50, 50)))
    for round_ in range(3):
        for name, worker in workers.items():
            for _ in range(12):
                worker.clock.now += chance.randint(0, 9)
                act(worker, chance, name)
            worker.transfer.branches.push(
                ANYONE, tmp_path, f"{name}{round_}", chance.choice([backup, None])
            )
        chance.choice(list(workers.values())).transfer.branches.merge(
            ANYONE, tmp_path, f"x{round_}"
        )

    branches = [f"{name}{round_}" for name in workers for round_ in range(3)]
    targets = [store, opened("one.sqlite"), opened("two.sqlite"), base, *workers.values()]
    base.transfer.branches.push(ANYONE, tmp_path, "base")
    for target in targets:
        for branch in chance.sample([*branches, "base"], len(branches) + 1):
            assert not target.transfer.branches.merge(ANYONE, tmp_path, branch).report.errors
    expected, head = state(store), store.changes.head()
    assert len(expected["facts"]) > 4
    for target in targets[1:]:
        assert state(target) == expected
        target.close()
    store.transfer.branches.merge(ANYONE, tmp_path)
    assert store.changes.head() == head


@pytest.fixture
def torn(store, opened, agent, clock):
    """The id of a fact that this store edited, and another store later edited otherwise."""
    fact_id, other = add(store, agent, "Pool of 10"), opened("other.sqlite")
    imported(other, exported(store))
    store.facts.edit(agent, fact_id, Edit("Pool of 20"))
    clock.now += 1000
    other.facts.edit(Caller("shop", "claude"), fact_id, Edit("Pool of 30"))
    assert imported(store, exported(other)).conflicts == 1
    return fact_id, other


def test_a_conflict_shows_both_sides_and_its_resolution_travels(store, torn):
    fact_id, other = torn
    imported(other, exported(store))
    for side in (store, other):
        [item] = conflicts(side)
        assert [(s.by, s.content) for s in item.sides] == [
            ("claude", "Pool of 30"),
            ("codex", "Pool of 20"),
        ]
        assert side.facts.history(ANYONE, fact_id)[-1].content == item.fact.content == "Pool of 30"
    with pytest.raises(InvalidInput, match="for a person"):
        store.review.queues.resolve(ANYONE, fact_id)
    store.review.queues.resolve(ALICE, fact_id, conflicts(store)[0].other_side.seq)
    imported(other, exported(store))
    assert (other.facts.get(ANYONE, fact_id).content, conflicts(other)) == ("Pool of 20", [])


def test_keeping_both_sides_makes_two_facts_even_if_two_people_do_it(store, torn):
    fact_id, other = torn
    imported(other, exported(store))
    for side in (store, other):
        side.review.queues.keep_both(ALICE, fact_id)
    other.transfer.branches.push(ANYONE, "shared", "other")
    store.transfer.branches.merge(ANYONE, "shared")
    assert sorted(f.content for f in store.facts.newest(ANYONE)) == ["Pool of 20", "Pool of 30"]
    assert conflicts(store) == []


def test_an_edit_against_a_deletion_is_a_conflict(store, opened, agent):
    fact_id, other = add(store, agent, "Pool of 10"), opened("other.sqlite")
    imported(other, exported(store))
    store.facts.edit(agent, fact_id, Edit("Pool of 20"))
    other.facts.delete(agent, fact_id)
    imported(store, exported(other))
    [item] = conflicts(store)
    waiting = store.review.queues.waiting(agent)
    assert (waiting.counts[Queue.CONFLICTS], waiting.items[Queue.CONFLICTS]) == (1, [])
    assert (item.fact.retired, item.other_side.fate) == (True, "edited")
    assert store.review.queues.resolve(ALICE, fact_id, item.other_side.seq).deleted_at is None
    assert store.search.find(agent, "pool 20").total == 1


def test_one_text_from_two_branches_counts_once_in_a_total(store, opened, agent, tmp_path):
    for name in "ab":
        add(worker := opened(name), agent, "The outage cost $40")
        worker.transfer.branches.push(ANYONE, tmp_path, name)
    store.transfer.branches.merge(ANYONE, tmp_path)
    assert store.facts.count(agent) == 2
    total = Connection(store, agent).call(
        TOOLS["aidememo_aggregate"], {"query": "outage", "op": "sum_currency"}
    )
    assert total["by_unit"][0]["total"] == 40


def test_a_push_is_scoped_incremental_and_idempotent(store, agent, tmp_path, opened):
    add(store, agent, "Before the backup")
    backup = create_backup(store.location, tmp_path / "backups").destination
    add(store, agent, "After the backup", entities=["Redis"])
    add(store, Caller("blog"), "Elsewhere")
    first, again = (store.transfer.branches.push(agent, tmp_path, "b", backup) for _ in range(2))
    assert (first.manifest["records"], first.manifest["export_mode"]) == (2, "since_base")
    assert again.manifest == first.manifest
    (copy := opened("copy.sqlite")).transfer.branches.merge(ANYONE, tmp_path)
    assert [(f.content, f.entity_names) for f in copy.facts.newest(ANYONE)] == [
        ("After the backup", ["Redis"])
    ]
    unrelated = copy.transfer.branches.push(ANYONE, tmp_path, "c", backup)
    assert unrelated.manifest["export_mode"] == "full"
    assert "does not descend" in unrelated.notices[0]


def test_a_damaged_segment_stops_the_whole_merge(store, opened, agent, tmp_path):
    for name in "ab":
        add(worker := opened(f"{name}.sqlite"), agent, f"From {name}")
        pushed = worker.transfer.branches.push(ANYONE, tmp_path, name)
    segment = pushed.manifest_path.with_name(pushed.manifest["object"])
    segment.write_bytes(segment.read_bytes().replace(b"From b", b"From c"))
    with pytest.raises(InvalidInput, match="does not match the manifest's stored_sha256"):
        store.transfer.branches.merge(ANYONE, tmp_path)
    assert store.facts.count(ANYONE) == 0
    with pytest.raises(NotFound, match="no branch 'c'"):
        store.transfer.branches.merge(ANYONE, tmp_path, "c")
    for name in ("..", "a/b", "*", ""):
        with pytest.raises(InvalidInput, match="must be letters"):
            store.transfer.branches.push(ANYONE, tmp_path, name)


def serving(store, limit, change=lambda text: text):
    def fetch(cursor):
        lines = []
        store.transfer.sync.page(ANYONE, lines.append, cursor.get("fact"), limit)
        return nullcontext(io.BytesIO(change("".join(lines)).encode()))

    return fetch


@pytest.mark.parametrize("limit", [0, 3])
def test_a_follower_ends_equal_page_by_page(full, opened, agent, limit):
    follower = opened("follower.sqlite")
    pull = partial(follower.transfer.sync.pull, "http://team", None, serving(full, limit))
    assert not pull().report.errors
    assert state(follower) == state(full)
    full.facts.delete(agent, full.facts.newest(agent)[0].id)
    later = pull().report
    assert (later.updated["fact"], later.skipped["fact"]) == (1, 0)
    assert state(follower) == state(full)
    assert pull().pages == 1


def test_the_cursor_stays_when_a_page_is_bad(store, opened, agent):
    add(store, agent, "Hello")
    follower = opened("follower.sqlite")
    with pytest.raises(Unavailable, match="cut short"):
        follower.transfer.sync.pull(
            "u", None, serving(store, 0, lambda t: t[: t.rindex('{"kind"')])
        )
    bad = follower.transfer.sync.pull("u", None, serving(store, 0, lambda text: "oops\n" + text))
    assert (bad.report.errors, follower.transfer.sync.followed()) == (1, [])
    follower.transfer.sync.pull("u", None, serving(store, 0))
    assert [one.url for one in follower.transfer.sync.followed()] == ["u"]


def test_a_cursor_from_another_history_starts_over(store, opened, agent, clock):
    follower, replacement = opened("follower.sqlite"), opened("replacement.sqlite")
    add(store, agent, "From the first history")
    follower.transfer.sync.pull("u", None, serving(store, 0))
    clock.now += 1
    add(replacement, agent, "From the second")
    follower.transfer.sync.pull("u", None, serving(replacement, 0))
    assert follower.facts.count(ANYONE) == 2


@pytest.fixture
def twin(store, opened, agent, clock):
    """Another store, which has the same graph and does not hear what happens to it here."""
    add(store, agent, "Redis is slow", entities=["Redis", "Cache", "Worker"])
    add(store, Caller("blog"), "Ours too", entities=["Worker"])
    store.graph.describe(agent, "Redis", summary="Holds jobs")
    store.graph.relate(agent, "Cache", "is", "Redis")
    store.graph.relate(agent, "Worker", "uses", "Redis")
    store.sessions.close(agent, store.sessions.start(agent, "Work").session.id)
    imported(other := opened("other.sqlite"), exported(store))
    clock.now += 1000
    return other


def merge_from(other, store, folder):
    other.transfer.branches.push(ANYONE, folder, "other")
    report = store.transfer.branches.merge(ANYONE, folder).report
    assert not report.errors
    return report


def test_a_merge_does_not_bring_back_an_entity_that_a_source_deleted(store, twin, agent, tmp_path):
    store.graph.delete(agent, "Worker")
    assert merge_from(twin, store, tmp_path).added.total() == 0
    with pytest.raises(NotFound):
        store.graph.get(agent, "Worker")
    assert store.graph.restore(agent, "Worker").relations == 1


def test_a_merge_does_not_take_merged_entities_apart(store, twin, agent, tmp_path):
    store.graph.merge(ALICE, "Cache", "Redis")
    twin.graph.describe(agent, "Cache", summary="Something else")
    merge_from(twin, store, tmp_path)
    assert store.graph.get(agent, "Cache").summary == "Holds jobs"
    assert state(store)["relations"] == [("Worker", "uses", "Redis")]


def test_a_merge_does_not_close_a_reopened_session(store, twin, agent, tmp_path):
    [session] = store.sessions.recent(agent)
    store.sessions.close(agent, session.id, closed=False)
    merge_from(twin, store, tmp_path)
    assert not store.sessions.get(agent, session.id).closed


def test_a_merge_follows_a_source_to_its_new_name(store, twin, agent, tmp_path):
    store.upkeep.sources.rename(ALICE, "shop", "store")
    store.upkeep.sources.rename(ALICE, "store", "market")
    fact_id = add(twin, agent, "DNS is slow", entities=["Redis"])
    assert "went to 'market'" in merge_from(twin, store, tmp_path).notices[0]
    assert store.facts.get(Caller("market"), fact_id)
    assert store.sources(ALICE) == ["blog", "market"]
    assert len(state(store)["relations"]) == 2


def test_a_purged_facts_own_entity_goes_on_both_sides_and_stays_out(store, opened, agent):
    fact_id, other = add(store, agent, "Leaked", entities=["qzxname"]), opened("other.sqlite")
    imported(other, before := exported(store))
    store.upkeep.purge.facts(ALICE, [fact_id])
    imported(other, exported(store))
    for one in (store, other):
        imported(one, before)
        assert b"qzxname" not in exported(one)


@pytest.mark.parametrize("taken", [0, 1, "both"])
def test_choosing_between_two_successors_retires_the_other(store, opened, agent, clock, taken):
    fact_id, other = add(store, agent, "Pool of 10"), opened("other.sqlite")
    imported(other, exported(store))
    for side, text in ((store, "Pool of 20"), (other, "Pool of 30")):
        clock.now += 1000
        side.remember(agent, Draft(text), supersedes=fact_id)
    imported(store, exported(other))
    [item] = conflicts(store)
    assert [side.successor for side in item.sides] == ["Pool of 30", "Pool of 20"]
    if taken == "both":
        store.review.queues.keep_both(ALICE, fact_id)
    else:
        store.review.queues.resolve(ALICE, fact_id, item.sides[taken].seq)
    imported(other, exported(store))
    kept = item.sides if taken == "both" else [item.sides[taken]]
    for side in (store, other):
        assert {f.content for f in side.facts.newest(ANYONE)} == {one.successor for one in kept}

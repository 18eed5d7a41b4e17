"""A revert takes back all that an actor did, names what stays, travels, and can be undone."""

from dataclasses import replace
from operator import attrgetter

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Conflict, InvalidInput
from aidememo_store.base.times import DAY, HOUR
from aidememo_store.memory.facts.values import RETIRED_TOO, Draft, Edit
from aidememo_store.repo.workspaces.values import Where
from aidememo_store.review.queues.values import RevertTarget
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from aidememo_store.work.learning.values import Ending
from aidememo_store.work.tracking.values import FeatureChange, ProgressChange
from tests.helpers.maps import Mapper, shop_at
from tests.helpers.support import add
from tests.store.transfer.test_successors import sync

ONE, TWO = Caller("shop", "one"), Caller("shop", "two")
ALICE = Caller(actor_id="alice", operator=True)
OF_TWO = RevertTarget("two", since="1h")
SHOP = Where(repo="shop")


def memory(store):
    """Every fact outside the bin, without what only counts its changes."""
    found = store.facts.newest(ALICE, RETIRED_TOO)
    return {fact.id: replace(fact, num=0, revision=0, updated_at=0) for fact in found}


def current(store):
    return sorted(fact.content for fact in store.facts.newest(ALICE))


def left(plan):
    return [one.text for one in plan.effects if one.fate == "leave"]


def correct(store, caller, old_id, content):
    return store.remember(caller, Draft(content), old_id).receipts[0].id


def reverts(store, read):
    """Returns a check, for after two's writes: the revert, its undo and a second revert."""
    before = read()

    def check():
        after, preview = read(), store.review.queues.plan(ALICE, OF_TWO)
        assert after != before
        done = store.review.queues.revert(ALICE, OF_TWO, preview)
        assert read() == before
        assert {one.fate for one in store.review.queues.plan(ALICE, OF_TWO).effects} <= {"leave"}
        store.review.undo.revert_last(ALICE)
        assert read() == after
        store.review.queues.revert(ALICE, OF_TWO)
        assert read() == before
        assert store.upkeep.integrity.verify(ALICE) == []
        return done

    return check


def fail_twice(store, fact_id):
    for run_id in ("a", "b"):
        store.work.runs.record(TWO, run_id, Ending("failure", [fact_id]))


WRITES = {
    "runs": fail_twice,
    "vote": lambda store, id_: store.work.votes.cast(TWO, id_, False, reason="No"),
    "unpin": lambda store, id_: store.facts.pin(TWO, id_, False),
    "archive": lambda store, id_: store.facts.archive(TWO, id_),
    "delete": lambda store, id_: store.facts.delete(TWO, id_),
    "move": lambda store, id_: store.facts.move(TWO, id_, "blog"),
    "edit": lambda store, id_: store.facts.edit(TWO, id_, Edit("No", "error", ["X"], [])),
    "feedback": lambda store, id_: store.facts.give_feedback(TWO, id_, False, "search"),
    "repeat": lambda store, id_: add(store, TWO, "Use DNS", tags=["x"], source="OPS-1"),
    "correct": lambda store, id_: correct(store, TWO, correct(store, TWO, id_, "Not"), "Never"),
    "replace": lambda store, id_: (store.facts.delete(TWO, id_), add(store, TWO, "Use DNS")),
    "request": lambda store, id_: store.review.publishing.share(TWO, id_, "global"),
}


@pytest.fixture
def rule(store, clock):
    """A pinned decision, for which two voted yesterday."""
    session = store.sessions.start(ONE, "Fix it").session.id
    labels = {"entities": ["DNS"], "tags": ["net"], "session_id": session}
    fact_id = store.facts.pin(ONE, add(store, ONE, "Use DNS", fact_type="decision", **labels)).id
    store.work.votes.cast(TWO, fact_id, True)
    clock.now += DAY
    return fact_id


@pytest.mark.parametrize("write", WRITES)
def test_each_write_to_a_fact_is_taken_back(store, rule, write):
    check = reverts(store, lambda: (memory(store), len(store.review.publishing.pending(ALICE))))
    WRITES[write](store, rule)
    assert left(check()) == []


def test_a_revert_and_its_undo_travel(store, rule, tmp_path, clock):
    before = memory(store)
    for write in ("runs", "vote", "unpin", "feedback", "edit", "correct"):
        WRITES[write](store, rule)
    with Store(tmp_path / "other.sqlite", clock=clock) as other:
        sync(store, other)
        after = memory(other)
        done = other.review.queues.revert(ALICE, OF_TWO)
        sync(store, other)
        # The other store never had yesterday's vote, which today's replaced.
        before[rule].helpful = 0
        assert memory(store) == memory(other) == before
        other.review.undo.revert(ALICE, [done.undo])
        sync(store, other)
        assert memory(store) == memory(other) == after


def test_a_run_is_aborted_and_its_votes_leave_a_copy_too(store):
    fact_id = add(store, ONE, "Use DNS", shared_with=["two"])
    fail_twice(store, fact_id)
    copy = store.review.publishing.share(ONE, fact_id, "source").fact
    assert copy.harmful == 2
    store.review.queues.revert(ALICE, OF_TWO)
    assert (store.facts.get(ONE, copy.id).harmful, store.work.votes.on(ONE, copy.id)) == (0, [])
    assert {run.status for run in store.work.runs.newest(ALICE)} == {"aborted"}


def test_a_share_is_taken_back(store, clock):
    fact_id = add(store, TWO, "My branch", visibility="private")
    clock.now += DAY
    check = reverts(store, lambda: memory(store))
    store.review.publishing.share(TWO, fact_id, "source")
    check()


def graph(store):
    """Without the former names, which a rename always leaves behind."""
    whole = store.graph.whole(ONE, 100)
    described = [store.graph.get(ONE, one.name) for one in whole.entities]
    parts = attrgetter("name", "entity_type", "summary", "tags")
    return (
        sorted((*parts(one), [a for a in one.aliases if a.islower()]) for one in described),
        sorted((e.origin.name, e.relation_type, e.target.name, e.evidence) for e in whole.edges),
        sorted((fact.content, list(fact.entities)) for fact in store.facts.newest(ONE)),
    )


GRAPH_WRITES = {
    "describe": lambda graph: graph.describe(TWO, "DNS", "tool", "Broken", tags=["bad"]),
    "alias": lambda graph: graph.describe(TWO, "DNS", aliases=["bind"]),
    "add": lambda graph: graph.add(TWO, "Kafka", "service", ["bus"]),
    "relate": lambda graph: graph.relate(TWO, "DNS", "breaks", "Worker"),
    "unrelate": lambda graph: graph.unrelate(TWO, "Worker", "uses", "DNS"),
    "rename": lambda graph: graph.rename(TWO, "DNS", "Names"),
    "delete": lambda graph: graph.delete(TWO, "DNS"),
}


@pytest.fixture
def described(store, rule, clock):
    add(store, Caller("blog", "one"), "DNS is here too", entities=["DNS"])
    store.graph.add(ONE, "Worker")
    store.graph.describe(
        ONE, "DNS", "service", "Resolves names", tags=["net"], aliases=["resolver"]
    )
    store.graph.relate(ONE, "Worker", "uses", "DNS", ["worker.md"])
    clock.now += DAY


@pytest.mark.parametrize(
    "writes", [*([name] for name in GRAPH_WRITES), [*GRAPH_WRITES]], ids="+".join
)
def test_each_write_to_the_graph_is_taken_back(store, described, writes):
    check = reverts(store, lambda: graph(store))
    for write in writes:
        GRAPH_WRITES[write](store.graph)
    if len(writes) > 1:
        add(store, TWO, "About something new", entities=["Novelty", "Worker"])
    assert left(check()) == []


def test_a_revert_of_the_graph_travels(store, described, tmp_path, clock):
    before = graph(store)
    for write in GRAPH_WRITES.values():
        write(store.graph)
    with Store(tmp_path / "other.sqlite", clock=clock) as other:
        sync(store, other)
        clock.now += 1000
        store.review.queues.revert(ALICE, OF_TWO)
        sync(store, other)
        assert graph(other) == graph(store) == before


def test_an_entity_that_others_have_used_or_described_since_stays(store):
    add(store, TWO, "Bad", entities=["Used", "Described", "Unused"])
    store.graph.describe(TWO, "Described", summary="Bad")
    add(store, ONE, "Good", entities=["Used"])
    store.graph.describe(ONE, "Described", summary="Good")
    done = store.review.queues.revert(ALICE, OF_TWO)
    assert left(done) == ["(changed again since: summary) entity Described"]
    assert store.graph.names(ONE) == ["Described", "Used"]


def test_progress_features_and_sessions_are_taken_back(store):
    plan = ProgressChange(next=["build", "ship"], completed=["plan"], summary="Begun")
    session = store.work.checkpoints.create(ONE, "login", plan).session.id
    store.work.features.create(ONE, "sso", FeatureChange(description="Single sign-on"), session)

    def read():
        checkpoint = store.work.checkpoints.checklist(ONE, session).checkpoint
        unstamped = {"revision": None, "updated_at": 0, "updated_by": None}
        states = (
            replace(one, **unstamped) for one in (checkpoint, store.work.features.get(ONE, "sso"))
        )
        return *states, store.sessions.get(ONE, session).closed

    check = reverts(store, read)
    store.work.features.complete(TWO, "sso", "two")
    done = ProgressChange(completed=["build", "ship"], summary="Done", status="completed")
    store.work.checkpoints.update(TWO, session, done)
    store.sessions.close(TWO, session)
    assert left(check()) == []


def test_notes_are_taken_back(store):
    for topic in ("kept", "removed"):
        note = store.repo.notes.save(ONE, SHOP, topic, "Goal: good").note

    def read():
        return {one.address.topic: one.text for one in store.repo.notes.newest(ONE, SHOP)}

    check = reverts(store, read)
    store.repo.notes.save(TWO, SHOP, "kept", "Goal: bad")
    store.repo.notes.save(TWO, SHOP, "new", "Goal: bad")
    store.repo.notes.set_removed(TWO, note)
    assert left(check()) == []


@pytest.mark.slow
def test_a_behavior_map_is_taken_back(store, tmp_path):
    ones, twos = (Mapper(store, tmp_path / "shop", caller) for caller in (ONE, TWO))
    shop_at(tmp_path / "shop")
    ones.add()
    check = reverts(store, lambda: [one.document for one in ones.show().entries])
    twos.edit("includes tax", "excludes tax")
    twos.add("login/form", "login/form.py")
    check()


def test_decay_is_taken_back(store, rule, clock):
    add(store, ONE, "Nobody reads this")
    clock.now += 30 * DAY
    check = reverts(store, lambda: memory(store))
    store.review.curation.apply(TWO)
    check()


def test_what_cannot_be_taken_back_is_named(store):
    session = store.sessions.start(TWO, "Break things").session.id
    store.handoffs.dispatch(TWO, Brief(session, "one", "Deploy it"))
    store.work.features.create(TWO, "sso", FeatureChange(description="Single sign-on"), session)
    store.search.saved.save(TWO, "mine", "redis")
    store.work.runs.start(TWO, "endless")
    assert left(store.review.queues.revert(ALICE, OF_TWO)) == [
        "(still running) run endless",
        "(it was started) session Break things",
        "(it was added, and cannot be removed) feature sso",
        "(dispatch) handoff to one: Deploy it",
        "(cannot be taken back) saved search add",
    ]


@pytest.mark.parametrize("undoer", [ALICE, Caller(actor_id="bob", operator=True)])
def test_an_undone_change_shields_nothing(store, rule, undoer):
    bad = correct(store, TWO, rule, "Use a bigger pool")
    with store.review.undo.recording() as step:
        store.facts.edit(ALICE, bad, Edit("Use a much bigger pool"))
        add(store, ALICE, "Use a much bigger pool")
        correct(store, ALICE, bad, "Use both")
    store.review.undo.revert(undoer, step.seqs)
    assert left(store.review.queues.revert(ALICE, OF_TWO)) == []
    assert current(store) == ["Use DNS"]


def test_an_undone_change_does_not_bar_an_undo(store, rule):
    store.facts.edit(TWO, rule, Edit("Use a bigger pool"))
    store.facts.edit(ONE, rule, Edit("Use both"))
    with pytest.raises(Conflict):
        store.review.undo.revert_last(TWO)
    store.review.undo.revert_last(ONE)
    store.review.undo.revert_last(TWO)
    assert current(store) == ["Use DNS"]


def test_others_changes_to_other_parts_stay_and_shield_nothing(store, rule):
    store.facts.edit(TWO, rule, Edit("No", tags=["bad"]))
    store.facts.pin(TWO, rule, False)
    store.facts.give_feedback(TWO, rule, False)
    store.facts.tag(ONE, rule, ["good"])
    store.facts.give_feedback(ONE, rule, True)
    store.review.queues.revert(ALICE, OF_TWO)
    fact = store.facts.get(ONE, rule)
    assert (fact.content, fact.pinned, fact.relevance) == ("Use DNS", True, 0.6)
    assert fact.tags == ["good", "net"]
    assert store.review.queues.plan(ALICE, OF_TWO).effects == []


def test_a_chain_keeps_one_current_fact(store, rule):
    best = correct(store, ONE, correct(store, TWO, rule, "Use a bigger pool"), "Use both")
    assert left(store.review.queues.revert(ALICE, OF_TWO)) == [
        f"(it stays superseded, by {best}) Use DNS"
    ]
    assert (current(store), store.facts.get(ONE, rule).superseded_by) == (["Use both"], best)
    store.review.queues.revert(ALICE, RevertTarget("one", since="1h"))
    assert current(store) == ["Use DNS"]


def test_a_successor_that_the_actor_binned_itself_does_not_come_back(store, rule):
    store.facts.supersede(ONE, rule, bad := add(store, TWO, "Use a bigger pool"))
    store.facts.delete(TWO, bad)
    store.facts.pin(TWO, rule, False)
    store.review.queues.revert(ALICE, OF_TWO)
    assert current(store) == ["Use DNS"]


def test_a_link_is_taken_back_under_the_entitys_new_name(store, rule):
    store.facts.edit(TWO, rule, Edit(entities=["DNS", "Pool"]))
    store.graph.rename(ONE, "Pool", "Connections")
    store.review.queues.revert(ALICE, OF_TWO)
    assert list(store.facts.get(ONE, rule).entities) == ["DNS"]


def test_undoing_a_revert_leaves_others_links_to_a_restored_entity(store, rule):
    store.graph.delete(TWO, "DNS")
    later = add(store, ONE, "Cache it", entities=["DNS"])
    store.review.undo.revert(ALICE, [store.review.queues.revert(ALICE, OF_TWO).undo])
    assert [list(store.facts.get(ONE, id_).entities) for id_ in (rule, later)] == [[], ["DNS"]]


def test_a_text_that_was_stated_anew_does_not_come_back_twice(store, rule):
    correct(store, TWO, rule, "Use a bigger pool")
    store.facts.archive(TWO, rule)
    anew = add(store, ONE, "Use DNS")
    assert left(store.review.queues.revert(ALICE, OF_TWO)) == [
        f"(fact {anew} has its earlier text) Use DNS"
    ]
    assert (current(store), store.facts.get(ONE, rule).superseded_by) == (["Use DNS"], anew)
    assert store.facts.get(ONE, rule).archived_at is None


def test_a_session_covers_what_its_actor_did_meanwhile(store, rule, clock):
    other = add(store, ONE, "Other")
    bad = store.sessions.start(TWO, "Bad").session.id
    store.facts.pin(TWO, rule, False)
    add(store, TWO, "Wrong", session_id=bad)
    store.work.votes.cast(TWO, other, False)
    correct(store, TWO, other, "On no session")
    clock.now += 2 * HOUR
    store.facts.tag(TWO, rule, ["later"])
    add(store, TWO, "Right", session_id=store.sessions.start(TWO, "Good").session.id)
    store.facts.tag(TWO, rule, ["elsewhere"])
    store.review.queues.revert(ALICE, RevertTarget("two", bad))
    fact = store.facts.get(ONE, rule)
    assert (fact.pinned, fact.tags) == (True, ["net", "later", "elsewhere"])
    assert store.facts.get(ONE, other).harmful == 0
    assert current(store) == ["On no session", "Right", "Use DNS"]


def test_an_agents_preview_quotes_nothing_hidden_and_it_cannot_undo_a_revert(store, rule):
    store.work.votes.cast(TWO, add(store, TWO, "Mine alone", visibility="private"), True)
    store.work.votes.cast(TWO, rule, False)
    store.facts.delete(TWO, rule)
    assert [(one.id, one.name) for one in store.review.queues.plan(ONE, OF_TWO).effects] == [
        (rule, "")
    ] * 2
    done = store.review.queues.revert(ALICE, OF_TWO)
    with pytest.raises(InvalidInput, match="for a person"):
        store.review.undo.revert(TWO, [done.undo])


def test_a_session_that_a_revert_closes_again_stays_closed_after_a_sync(store, tmp_path, clock):
    session = store.sessions.start(ONE, "Checkout is slow").session.id
    store.sessions.close(ONE, session)
    store.sessions.close(TWO, session, closed=False)
    with Store(tmp_path / "other.sqlite", clock=clock) as other:
        sync(store, other)
        store.review.queues.revert(ALICE, OF_TWO)
        sync(store, other)
        assert [one.sessions.get(ONE, session).closed for one in (store, other)] == [True, True]


def test_an_added_fact_that_stays_has_the_wording_that_others_last_saw(store):
    edited, pinned = add(store, TWO, "Pool of 10"), add(store, TWO, "Retry twise")
    store.facts.edit(ONE, edited, Edit("Pool of 32"))
    store.facts.edit(TWO, pinned, Edit("Retry twice"))
    store.facts.pin(ONE, pinned)
    store.facts.edit(TWO, edited, Edit("Pool of 9999"))
    store.facts.edit(TWO, pinned, Edit("Never retry"))
    for _ in range(2):
        store.review.queues.revert(ALICE, OF_TWO)
        assert current(store) == ["Pool of 32", "Retry twice"]

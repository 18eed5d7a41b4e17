import pytest

from aidememo_store.base import limits
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.times import HOUR
from aidememo_store.memory.facts.values import Draft
from aidememo_store.work.handoffs.values import AgentRoute, Brief
from tests.helpers import steps
from tests.helpers.support import add

PATHS = {
    "pending": [],
    "accepted": ["accept"],
    "failed": ["accept", "fail"],
    "returned": ["accept", "succeed"],
    "completed": ["accept", "complete"],
}
SAME, NO = "no-op", "refused"
EVENTS = ["accept", "accept other", "accept unclaimed", "heartbeat", "succeed", "fail", "complete"]
TABLE = {
    "pending": ["accepted", "accepted", "accepted", NO, NO, NO, NO],
    "accepted": [SAME, NO, NO, "accepted", "returned", "failed", "completed"],
    "failed": [SAME, "accepted", NO, "failed", "returned", "failed", "failed"],
    "returned": [NO, NO, NO, NO, SAME, NO, SAME],
    "completed": [NO, NO, NO, NO, NO, NO, SAME],
}


@pytest.fixture
def act(store, oncall, handoff_id):
    result = add(store, oncall, "Checked")

    def act(event, caller=oncall, claim=None):
        return {
            "accept": lambda: steps.accept(store, caller, handoff_id, "one"),
            "accept other": lambda: steps.accept(store, caller, handoff_id, "two"),
            "accept unclaimed": lambda: steps.accept(store, caller, handoff_id),
            "heartbeat": lambda: steps.heartbeat(store, caller, handoff_id, claim),
            "succeed": lambda: steps.give_back(
                store, caller, handoff_id, result, "SUCCEEDED", claim
            ),
            "fail": lambda: steps.give_back(store, caller, handoff_id, result, "failed", claim),
            "complete": lambda: steps.complete(store, caller, handoff_id, claim),
        }[event]()

    return act


@pytest.mark.parametrize("event", EVENTS)
@pytest.mark.parametrize("state", TABLE)
def test_every_event_in_every_state(store, oncall, handoff_id, act, state, event):
    for step in PATHS[state]:
        act(step)
    before, head = store.handoffs.get(oncall, handoff_id), store.changes.head()
    expected = TABLE[state][EVENTS.index(event)]
    if expected == NO:
        with pytest.raises(InvalidInput):
            act(event)
    else:
        act(event)
    after = store.handoffs.get(oncall, handoff_id)
    if expected in (NO, SAME):
        assert (after, store.changes.head()) == (before, head)
    else:
        assert (after.state, after.revision) == (expected, before.revision + 1)
        assert (after.status == "completed") == (event in ("succeed", "complete"))


def test_only_the_receiver_under_its_claim_may_act(agent, act):
    act("accept")
    for event in EVENTS:
        with pytest.raises(InvalidInput, match="addressed to 'oncall', not 'codex'"):
            act(event, agent)
    for event in EVENTS[3:]:
        with pytest.raises(InvalidInput, match="under claim 'one'"):
            act(event, claim="two")


def test_a_new_attempt_clears_the_failure(act):
    act("accept")
    act("fail")
    retry = act("accept other")
    assert (retry.claim_id, retry.attempt_count) == ("two", 2)
    assert (retry.result_fact_id, retry.outcome, retry.returned_at) == (None, None, None)


@pytest.mark.parametrize(
    ("state", "fresh", "stale"),
    [
        ("pending", ("ready", "accept_or_run"), ("attention", "inspect_or_run")),
        ("accepted", ("in_progress", "wait_for_result"), ("attention", "check_worker_liveness")),
        ("failed", *[("attention", "orchestrator_retry_or_close")] * 2),
        ("returned", *[("returned", "validate_result")] * 2),
    ],
)
def test_the_board_puts_each_state_in_its_lane(store, agent, clock, act, state, fresh, stale):
    for step in PATHS[state]:
        act(step)
    for wait, expected in [(HOUR - 1, fresh), (1, stale)]:
        clock.now += wait
        [card] = store.handoffs.board(agent, include_completed=True).cards
        assert (card.lane, card.next_action) == expected


def test_a_return_takes_only_the_receivers_fresh_finding_on_that_session(
    store, agent, oncall, session_id
):
    last_week = add(store, oncall, "Focused tests pass")
    handoff_id = store.handoffs.dispatch(agent, Brief(session_id, "oncall")).handoff.id
    accepted = steps.accept(store, oncall, handoff_id)
    superseded, archived = add(store, oncall, "Wrong"), add(store, oncall, "Old")
    store.facts.add(oncall, Draft("Right"), supersedes=superseded)
    store.facts.archive(oncall, archived)
    for fact_id, refusal, reason in [
        ("nonsense", InvalidInput, "not a fact id"),
        ("0" * 26, NotFound, "no fact"),
        (add(store, Caller("blog", "oncall"), "Elsewhere"), NotFound, "no fact"),
        (add(store, Caller("shop", "oncall"), "Loose"), InvalidInput, "not on the handoff's"),
        (add(store, agent, "Theirs", session_id=session_id), InvalidInput, "not written by"),
        (last_week, InvalidInput, "before the handoff was sent"),
        (superseded, InvalidInput, "superseded"),
        (archived, InvalidInput, "archived"),
    ]:
        with pytest.raises(refusal, match=reason):
            steps.give_back(store, oncall, handoff_id, fact_id, "succeeded")
    assert store.handoffs.get(agent, handoff_id) == accepted


def test_repeating_another_agents_text_is_evidence(store, agent, oncall, handoff_id):
    fact_id = add(store, agent, "Focused tests pass")
    steps.accept(store, oncall, handoff_id)
    assert add(store, oncall, "Focused tests pass") == fact_id
    assert steps.give_back(store, oncall, handoff_id, fact_id, "succeeded").state == "returned"


def test_looking_at_a_handoff_does_not_consume_it(store, oncall, handoff_id):
    head = store.changes.head()
    store.handoffs.packet(oncall, handoff_id)
    store.handoffs.preview(oncall, Brief(to_actor="codex"))
    store.handoffs.status(oncall, handoff_id)
    assert [handoff.status for handoff in store.handoffs.inbox(oncall)] == ["pending"]
    assert store.changes.head() == head


def test_a_completed_handoff_leaves_the_inbox_and_stays_in_the_outbox(store, agent, oncall, act):
    act("accept")
    act("succeed")
    assert (len(store.handoffs.inbox(oncall)), len(store.handoffs.outbox(agent))) == (0, 1)


def test_a_dispatch_needs_both_actors(store, agent, session_id):
    for caller, to_actor in [(Caller("shop"), "oncall"), (agent, " ")]:
        with pytest.raises(InvalidInput, match="actor"):
            store.handoffs.dispatch(caller, Brief(session_id, to_actor))


def test_a_sender_is_warned_of_an_unknown_recipient(store, agent, oncall, session_id):
    add(store, oncall, "Here")
    assert store.handoffs.dispatch(agent, Brief(session_id, "oncall")).notices == []
    [notice] = store.handoffs.dispatch(agent, Brief(session_id, "oncal")).notices
    assert "Did you mean 'oncall'?" in notice


def test_a_focus_that_redaction_lengthened_can_still_be_read(store, agent, oncall, session_id):
    focus = "password=abcd ".ljust(limits.BRIEF_BYTES, "x")
    sent = store.handoffs.dispatch(agent, Brief(session_id, "oncall", focus))
    assert store.handoffs.packet(oncall, sent.handoff.id).markdown == sent.markdown


@pytest.mark.parametrize(
    "parts", [("a/b/c", None, None), ("a/", None, None), ("a", "b", None), (None, None, "p")]
)
def test_a_malformed_route_is_refused(parts):
    with pytest.raises(InvalidInput):
        AgentRoute.parse("to", *parts)

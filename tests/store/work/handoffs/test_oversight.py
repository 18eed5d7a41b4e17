import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.times import HOUR
from aidememo_store.memory.facts.values import Draft, FactFilter
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.support import add, changes_after

PATHS = {
    "pending": [],
    "accepted": ["accept"],
    "failed": ["accept", "fail"],
    "returned": ["accept", "succeed"],
    "approved": ["accept", "succeed", "approve"],
    "rejected": ["accept", "succeed", "reject"],
    "declined": ["decline"],
    "cancelled": ["cancel"],
}
NO = None
EVENTS = ["approve", "reject", "send_back", "decline", "cancel", "release", "reassign"]
TABLE = {
    "pending": [NO, NO, NO, "declined", "cancelled", NO, "pending"],
    "accepted": [NO, NO, NO, "declined", "cancelled", "pending", "pending"],
    "failed": [NO, NO, NO, "declined", "cancelled", "pending", "pending"],
    "returned": ["approved", "rejected", NO, NO, NO, NO, NO],
    "approved": ["approved", "rejected", NO, NO, NO, NO, NO],
    "rejected": ["approved", "rejected", "pending", NO, NO, NO, "pending"],
    "declined": [NO, NO, NO, NO, "cancelled", NO, "pending"],
    "cancelled": [NO, NO, NO, NO, NO, NO, "pending"],
}


@pytest.fixture
def act(store, agent, oncall, handoff_id):
    handoffs, result = store.handoffs, add(store, oncall, "Checked")

    def act(*events, sender=agent):
        for event in events:
            {
                "accept": lambda: steps.accept(store, oncall, handoff_id, "one"),
                "succeed": lambda: steps.give_back(store, oncall, handoff_id, result, "succeeded"),
                "fail": lambda: steps.give_back(store, oncall, handoff_id, result, "failed"),
                "decline": lambda: steps.decline(store, oncall, handoff_id, "No access"),
                "approve": lambda: steps.judge(store, sender, handoff_id, True),
                "reject": lambda: steps.judge(store, sender, handoff_id, False, "One region only"),
                "send_back": lambda: steps.send_back(store, sender, handoff_id),
                "cancel": lambda: steps.cancel(store, sender, [handoff_id], "Not needed"),
                "release": lambda: steps.release(store, sender, [handoff_id]),
                "reassign": lambda: steps.reassign(store, sender, [handoff_id], "claude"),
            }[event]()
        return handoffs.get(agent, handoff_id)

    return act


@pytest.mark.parametrize("event", EVENTS)
@pytest.mark.parametrize("state", TABLE)
def test_every_event_in_every_state(store, act, state, event):
    before, head = act(*PATHS[state]), store.changes.head()
    assert before.state == state
    if expected := TABLE[state][EVENTS.index(event)]:
        after = act(event)
        assert after.state == expected
        assert after.status == ("pending" if expected == "pending" else "completed")
    else:
        with pytest.raises(InvalidInput):
            act(event)
        assert (act(), store.changes.head()) == (before, head)


def test_only_the_sender_or_the_operator_oversees(store, agent, oncall, person, act):
    returned = act("accept", "succeed")
    for event in {*EVENTS} - {"decline"}:
        with pytest.raises(InvalidInput, match="for a person"):
            act(event, sender=oncall)
    with pytest.raises(NotFound):
        act("approve", sender=Caller("blog", "codex"))
    waiting = [store.handoffs.awaiting_verdict(caller) for caller in (agent, person, oncall)]
    assert waiting == [[returned], [returned], []]
    assert act("approve", sender=person).judged_by == "alice"
    assert store.handoffs.awaiting_verdict(person) == []


def test_a_rejection_needs_a_reason_and_leaves_it_on_the_session(store, agent, person, act):
    returned = act("accept", "succeed")
    with pytest.raises(InvalidInput, match="needs a reason"):
        steps.judge(store, person, returned.id, False, " ")
    rejected = steps.judge(store, person, returned.id, False, "It logs password=hunter2x")
    reason = store.handoffs.attached(Caller(), rejected).verdict_reason
    assert reason.content == "Result rejected: It logs password=[REDACTED]"
    assert (reason.source_id, reason.sessions) == ("shop", [returned.session_id])


def test_a_verdict_on_a_result_that_has_been_replaced_is_refused(store, person, act):
    with pytest.raises(InvalidInput, match="returned again"):
        steps.judge(store, person, act("accept", "succeed").id, True, result_fact_id="earlier")


def test_work_that_is_sent_back_says_why_and_needs_new_evidence(store, oncall, act):
    again = act("accept", "succeed", "reject", "send_back", "accept")
    assert (again.verdict, again.attempt_count) == ("rejected", 2)
    packet = store.handoffs.packet(oncall, again.id).markdown
    assert "## Verdict on the Last Result\n\nResult rejected: One region only" in packet
    old = next(fact.id for fact in store.facts.newest(oncall) if fact.content == "Checked")
    with pytest.raises(InvalidInput, match="before the work was sent back"):
        steps.give_back(store, oncall, again.id, old, "succeeded", "one")
    better = add(store, oncall, "Both regions")
    returned = steps.give_back(store, oncall, again.id, better, "succeeded", "one")
    assert (returned.state, returned.verdict) == ("returned", None)


def test_a_bulk_step_changes_all_or_none(store, agent, session_id, act):
    held = act("accept")
    waiting = store.handoffs.dispatch(agent, Brief(session_id, "oncall")).handoff
    head = store.changes.head()
    with pytest.raises(InvalidInput, match=waiting.id):
        steps.release(store, agent, [held.id, waiting.id], "The host died")
    assert store.changes.head() == head
    cancelled = steps.cancel(store, agent, [held.id, waiting.id, held.id[-6:]])
    assert [handoff.state for handoff in cancelled] == ["cancelled"] * 2
    taken_steps = [one.action for one in changes_after(store, agent, head) if one.kind == "handoff"]
    assert taken_steps == ["cancel"] * 2


def test_a_released_worker_cannot_return_with_or_without_its_claim(store, oncall, act):
    released, late = act("accept", "release"), add(store, oncall, "Late finding")
    with pytest.raises(InvalidInput, match="was released"):
        steps.give_back(store, oncall, released.id, late, "succeeded", "one")
    steps.accept(store, oncall, released.id, "two")
    for claim in ("one", None):
        with pytest.raises(InvalidInput, match="claim"):
            steps.give_back(store, oncall, released.id, late, "succeeded", claim)
    assert steps.give_back(store, oncall, released.id, late, "succeeded", "two").outcome


@pytest.mark.parametrize("event", ["release", "reassign", "cancel"])
def test_a_persons_late_return_is_refused_and_their_text_kept(
    store, person, handoff_id, session_id, act, event
):
    steps.accept(store, person, handoff_id)
    taken = act(event)
    with pytest.raises(InvalidInput, match="kept as a fact"):
        steps.give_back(store, person, handoff_id, Draft("It was DNS"), "succeeded")
    [kept] = store.facts.newest(person, FactFilter(session=session_id), 1)
    assert (kept.content, kept.actor_id, act()) == ("It was DNS", "oncall", taken)


def test_a_release_restarts_the_clock(store, agent, clock, act):
    act("accept")
    clock.now += 2 * HOUR
    act("release")
    assert [(c.lane, c.age_ms) for c in store.handoffs.board(agent).cards] == [("ready", 0)]


def test_a_question_needs_attention_until_it_is_answered(store, agent, oncall, handoff_id):
    with pytest.raises(InvalidInput, match="no open question"):
        steps.answer(store, agent, handoff_id, "Both")
    asked = steps.ask(store, oncall, handoff_id, "Which region?")
    assert (asked.status, store.handoffs.attached(Caller(), asked).remark.fact_type) == (
        "pending",
        "question",
    )
    assert store.handoffs.board(agent).cards[0].next_action == "answer_question"
    steps.answer(store, agent, handoff_id, "Both")
    assert store.handoffs.board(agent).cards[0].lane == "ready"


def test_nobody_declines_what_another_holds(store, person, act):
    with pytest.raises(InvalidInput, match="already claimed"):
        steps.decline(store, person, act("accept").id, "Not mine")


def test_the_canvas_tells_each_step(store, agent, session_id, act):
    act("decline", "cancel")
    steps.reassign(store, agent, [act().id], "oncall")
    act("accept", "release", "accept")
    result = add(store, Caller("shop", "oncall", session_id), "Done")
    steps.give_back(store, Caller("shop", "oncall"), act().id, result, "succeeded", "one")
    act("approve", "reject", "reassign")
    diagram = store.sessions.canvas(agent, session_id).markdown.split("```")[1]
    taken_steps = [
        "Handoff codex → oncall",
        "✗ Declined · oncall<br/>No access",
        "✗ Cancelled · codex<br/>Not needed",
        "Released the claim of oncall",
        "✓ Approved",
        "✗ Rejected · codex<br/>One region only",
        "Reassigned → claude",
    ]
    places = [diagram.index(step) for step in taken_steps]
    assert places == sorted(places)


@pytest.mark.parametrize("fate", ["binned", "purged", "moved"])
def test_a_handoff_outlives_its_result(store, agent, person, session_id, act, fate):
    returned = act("accept", "succeed")
    if fate == "moved":
        store.facts.move(person, returned.result_fact_id, "blog")
    else:
        store.facts.delete(person, returned.result_fact_id)
    if fate == "purged":
        store.upkeep.purge.facts(person, [returned.result_fact_id])
    [listed] = store.handoffs.outbox(agent)
    assert store.handoffs.attached(Caller(), listed).result is None
    canvas = store.sessions.canvas(agent, session_id).markdown
    assert ("✓ Returned" in canvas, "Checked" in canvas) == (True, False)
    assert act("reject").state == "rejected"


def test_a_late_return_cannot_pass_for_the_next_workers_though_neither_named_a_claim(
    store, agent, oncall, handoff_id
):
    assert steps.accept(store, oncall, handoff_id).claim_id is None
    steps.release(store, agent, [handoff_id])
    claim_id = steps.accept(store, oncall, handoff_id).claim_id
    returning = oncall, handoff_id, add(store, oncall, "Checked"), "succeeded"
    with pytest.raises(InvalidInput, match="released and accepted again"):
        steps.give_back(store, *returning)
    assert steps.give_back(store, *returning, claim_id).state == "returned"


def test_work_that_was_sent_back_needs_no_claim(store, oncall, handoff_id, act):
    act("accept", "succeed", "reject", "send_back")
    assert steps.accept(store, oncall, handoff_id).claim_id is None

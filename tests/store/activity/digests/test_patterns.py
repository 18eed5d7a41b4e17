import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.times import DAY
from aidememo_store.work.handoffs.values import Brief
from tests.helpers.history import record
from tests.helpers.support import ANYONE


@pytest.fixture
def states(store, agent):
    return lambda: {
        one.subject: one.state for one in store.activity.digests.history(agent).patterns()
    }


def answer(store, caller, tool, approvals, rejections=0):
    for kind in ["approval"] * approvals + ["rejection"] * rejections:
        record(store, caller, kind, tool=tool)


def test_thin_data_yields_none(store, agent, states):
    answer(store, agent, "Twice", 2)
    answer(store, agent, "Doubted", 4, 3)
    for at, message in ("0d", "Same day"), ("0d", "Same day"), ("1d", "Another"):
        record(store, agent, "ship", message, files=["two_days.py"], at=at)
    assert states() == {}


def test_each_rule_at_its_threshold(store, agent):
    answer(store, agent, "Bash", 3, 2)
    answer(store, agent, "Refused", 0, 3)
    for ago in range(3):
        message = f"Tune conf/app.hcl and Main.kt, e.g. for v1.2 at https://example.com/{ago}"
        record(store, agent, "ship", message, files=["src/Main.kt"], at=f"{ago}d")
    record(store, agent, "ship", "Bump Dependencies ", at="4d")
    record(store, agent, "ship", "bump dependencies", at="5d")
    assert [one.text for one in store.activity.digests.history(agent).patterns()] == [
        "[file] conf/app.hcl (on 3 days)",
        "[file] src/Main.kt (on 3 days)",
        "[tool] Bash (5 uses, 60% approved)",
        "[recurring] shipped: bump dependencies (on 2 days)",
    ]


def test_it_is_archived_when_its_rule_fails_or_it_goes_unseen(store, agent, states, clock):
    answer(store, agent, "Bash", 3)
    answer(store, agent, "Edit", 3)
    assert states() == {"Bash": "active", "Edit": "active"}
    answer(store, agent, "Edit", 0, 3)
    assert states() == {"Bash": "active", "Edit": "archived"}
    clock.now += 30 * DAY
    assert len(store.activity.digests.learned(agent)) == 1
    clock.now += DAY
    assert store.activity.digests.learned(agent) == []
    assert states()["Bash"] == "archived"


def test_feedback_demotes_and_restores_and_outlives_new_counts(store, agent, person, states):
    answer(store, agent, "Bash", 3)
    [pattern] = store.activity.digests.history(agent).patterns()
    said = [store.activity.digests.give_feedback(person, pattern.id, False).state for _ in range(3)]
    assert said == ["active", "active", "demoted"]
    assert store.activity.digests.learned(agent) == []
    answer(store, agent, "Bash", 2)
    assert states() == {"Bash": "demoted"}
    assert store.activity.digests.give_feedback(person, pattern.id, True).state == "active"
    assert store.activity.digests.learned(agent) == [
        "[learned] [tool] Bash (5 uses, 100% approved)"
    ]
    assert store.activity.digests.give_feedback(person, pattern.id, False).state == "demoted"


def test_feedback_needs_a_person_and_one_pattern(store, agent, person):
    for caller in agent, Caller("blog"):
        answer(store, caller, "Bash", 3)
    pattern_id = store.activity.digests.history(ANYONE).patterns()[0].id
    with pytest.raises(InvalidInput, match="is for a person"):
        store.activity.digests.give_feedback(agent, pattern_id, False)
    with pytest.raises(InvalidInput, match="several sources"):
        store.activity.digests.give_feedback(person, pattern_id, False)
    with pytest.raises(NotFound, match="no pattern 'nope'"):
        store.activity.digests.give_feedback(person, "nope", False)
    store.activity.digests.give_feedback(person.naming("blog"), pattern_id, False)
    assert store.activity.digests.history(agent).patterns()[0].rejected == 0


def test_agents_are_told_five_of_a_rule_strongest_first_and_only_their_own(store, agent):
    for number in range(7):
        answer(store, agent, f"T{number}", 3 + number)
    answer(store, Caller("blog"), "Theirs", 20)
    store.activity.digests.refresh(ANYONE)
    lines = store.activity.recall.context(agent).learned
    assert [line.split()[2] for line in lines] == ["T6", "T5", "T4", "T3", "T2"]
    everyone = [line.split()[2] for line in store.activity.digests.learned(ANYONE)]
    assert everyone == ["Theirs", "T6", "T5", "T4", "T3"]
    workflow = store.activity.recall.start_workflow(agent, "Work")
    assert workflow.known.learned == lines
    sent = store.handoffs.dispatch(agent, Brief(workflow.session.id, "oncall")).handoff
    assert lines[0] in store.handoffs.packet(agent, sent.id).markdown

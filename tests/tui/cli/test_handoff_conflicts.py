"""A handoff that two stores changed, in `aidememo review` and on the Review screen."""

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.support import add, exported, imported
from tests.tui.driving import NARROW, at_the_workbench, setup_for


@pytest.fixture
def contested(store, agent, person, clock, tmp_path):
    oncall = Caller("shop", "oncall", store.sessions.start(agent, "Fix Redis").session.id)
    sent = store.handoffs.dispatch(agent, Brief(oncall.session_id, "oncall")).handoff.id
    steps.accept(store, oncall, sent)
    with Store(tmp_path / "other.sqlite", clock=clock) as other:
        imported(other, exported(store))
        steps.give_back(store, oncall, sent, add(store, oncall, "Done"), "succeeded")
        steps.judge(store, agent, sent, True)
        clock.now += 1000
        steps.reassign(other, person, [sent], "bob")
        imported(store, exported(other))
    return sent


def test_the_command_lists_what_was_overruled(cli, contested):
    assert "stays approved; overruled: reassigned to bob by alice" in cli("review")
    [listed] = cli.json("review")["conflicts"]
    assert (listed["handoff_id"], listed["overruled"][0]["action"]) == (contested, "reassign")
    assert "is for a person" in cli.error("review", "resolve", contested)


async def test_one_key_keeps_it_as_it_is(store, person, contested):
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("4")
        await alice.sees("Conflicts 1", "approved, for oncall", "reassigned to bob by alice")
        await alice.press("a")
        assert "Conflicts" not in alice.shown
    assert store.handoffs.get(person, contested).state == "approved"

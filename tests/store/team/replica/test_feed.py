import json
import re
from dataclasses import replace

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Conflict, InvalidInput, NotFound
from aidememo_store.memory.facts.values import Edit
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from tests.helpers.support import add

LAB = Caller("lab", "labrat")


def test_nothing_of_another_source_of_the_bin_or_of_the_past_is_carried(
    store, agent, person, wire, pull
):
    pull()
    add(store, LAB, "The lab's secret", entities=["Redis"])
    store.graph.describe(LAB, "Redis", "secret_type", "A secret summary")
    store.graph.alias(LAB, "Redis", "secret alias")
    session = store.sessions.start(LAB, "A secret session").session.id
    moved_in = add(store, LAB, "A secret first draft", session_id=session)
    add(store, replace(LAB, actor_id="secret-agent"), "A secret first draft")
    store.facts.edit(LAB, moved_in, Edit("Fit to be seen", entities=["Redis"]))
    store.facts.move(person, moved_in, "shop")
    binned, purged, moved_out = (add(store, agent, f"Now secret {n}") for n in range(3))
    store.facts.delete(agent, binned)
    store.upkeep.purge.facts(person, [purged])
    store.facts.move(person, moved_out, "lab")

    pull()
    wire("/snapshot")

    carried = "".join(wire.carried)
    assert "Fit to be seen" in carried
    assert "secret" not in carried
    assert session not in carried
    for gone in (binned, purged, moved_out):
        assert store.team.feed.resource(wire.token, "fact", gone)["state"] == {"state": "deleted"}


def test_other_sources_leave_no_trace_in_the_numbers(store, agent, person, token):
    moved = add(store, agent, "Moves away")
    store.facts.move(person, moved, "lab")
    before = store.team.feed.changes(token, 0)
    for number in range(20):
        add(store, LAB, f"Busy {number}", entities=["Redis"])
    store.facts.edit(LAB, moved, Edit("Edited elsewhere"))
    assert store.team.feed.changes(token, 0) == before

    session = store.sessions.start(agent, "Fix it").session.id
    add(store, LAB, "Busy again")
    store.handoffs.dispatch(agent, Brief(session, "oncall"))
    page = store.team.feed.changes(token, 0)
    assert set(re.findall(r'seq": (\d+)', json.dumps(page))) == {"0", "2", "3", "4"}


def test_a_record_of_another_source_looks_like_one_that_never_was(store, token):
    fact, session = add(store, LAB, "Theirs"), store.sessions.start(LAB, "Theirs").session.id
    handoff = store.handoffs.dispatch(LAB, Brief(session, "oncall")).handoff.id
    for kind, named in [("fact", fact), ("session", session), ("handoff", handoff)]:
        with pytest.raises(NotFound, match=f"^no {kind} '{named}'$"):
            store.team.feed.resource(token, kind, named)
    with pytest.raises(NotFound):
        store.team.feed.resource(token, "handoff_context", handoff)


def test_every_bridge_numbers_the_changes_alike(store, agent, person, token, clock):
    with Store(store.location, clock=clock) as second:
        add(store, LAB, "Before")
        add(store, agent, "First")
        early = second.team.feed.changes(token, 0)
        add(second, agent, "Second")
        later = store.team.feed.changes(token, 1, epoch=early["project_epoch"], mark=early["mark"])
        assert later == second.team.feed.changes(token, 1)
        assert [entry["change"]["seq"] for entry in later["entries"]] == [2]

        store.upkeep.sources.merge(person, "lab", "shop")
        with Store(store.location, clock=clock) as third:
            assert third.team.feed.changes(token, 0) == second.team.feed.changes(token, 0)
        with pytest.raises(Conflict, match="new snapshot"):
            second.team.feed.changes(token, 2, mark=later["mark"])


def test_open_work_comes_first(store, agent, token):
    session = store.sessions.start(agent, "Fix it").session.id
    finding = add(store, agent, "An old finding", session_id=session)
    handoff = store.handoffs.dispatch(agent, Brief(session, "oncall")).handoff.id
    for number in range(10):
        add(store, agent, f"Newer {number}")
    page = store.team.feed.snapshot(token, limit=2)
    assert {one["resource"]["id"] for one in page["resources"]} == {session, finding, handoff}
    assert (page["total"], bool(page["next_page"])) == (13, True)


def test_long_facts_make_short_pages(store, agent, token):
    for number in range(20):
        add(store, agent, f"{number} long" + " " * 250_000 + "text")
    assert len(store.team.feed.snapshot(token)["resources"]) == 16
    page = store.team.feed.changes(token, 0)
    assert (len(page["entries"]), page["has_more"]) == (16, True)


@pytest.mark.parametrize(
    ("query", "error"),
    [
        ({"after_seq": 1}, Conflict),
        ({"after_seq": -1}, InvalidInput),
        ({"after_seq": 0, "limit": 0}, InvalidInput),
        ({"after_seq": 0, "limit": 1001}, InvalidInput),
        ({"after_seq": 0, "epoch": "other"}, Conflict),
        ({"after_seq": 0, "mark": "²-"}, Conflict),
    ],
)
def test_a_cursor_that_the_feed_never_gave_is_refused(store, token, query, error):
    with pytest.raises(error):
        store.team.feed.changes(token, **query)

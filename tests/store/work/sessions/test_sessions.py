import subprocess

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from tests.helpers.support import add


def test_equal_tickets_stay_separate_facts(store, agent):
    first, second = (store.sessions.start_from_ticket(agent, "Fix it", " Body ") for _ in "ab")
    ticket = store.facts.get(agent, second.ticket_id)
    assert first.ticket_id != second.ticket_id
    assert (ticket.content, ticket.fact_type) == ("Workflow ticket: Fix it\n\nBody", "question")
    assert (ticket.tags, ticket.sessions) == (["workflow-start", "ticket"], [second.session.id])


def test_a_child_names_its_parent_and_shares_its_source(store, agent):
    parent = store.sessions.start(agent, "First").session
    child = store.sessions.start_from_ticket(Caller(), "Second", parent_id=parent.id[-6:])
    assert (child.session.parent_id, child.session.source_id) == (parent.id, "shop")
    assert store.facts.get(agent, child.ticket_id).source_id == "shop"


@pytest.mark.parametrize(
    "arguments",
    [{"title": " "}, {"title": "x", "parent_id": "nope"}, {"title": "x", "body": "y" * 300_000}],
)
def test_a_refused_start_writes_nothing(store, agent, arguments):
    with pytest.raises(InvalidInput):
        store.sessions.start_from_ticket(agent, **arguments)
    assert store.changes.head() == 0


def test_sessions_list_by_their_latest_write(store, agent):
    first, second = (store.sessions.start(agent, title).session.id for title in "ab")
    add(store, agent, "x", session_id=first)
    assert [(s.id, s.fact_count) for s in store.sessions.recent(agent)] == [(first, 1), (second, 0)]


def test_the_exports_give_a_shell_the_source_exactly(store):
    source_id = "it's $(echo x) `echo y`"
    session = store.sessions.start(Caller(source_id), "x").session
    script = session.resume.exports + '\nprintf %s "$AIDEMEMO_SOURCE_ID"'
    assert subprocess.check_output(["/bin/sh", "-c", script], text=True) == source_id

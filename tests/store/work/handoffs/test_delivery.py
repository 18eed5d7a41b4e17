"""Handoffs for an agent that works only in another source."""

from dataclasses import replace

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.support import add

WHY = "'claude' works only in 'blog', and does not see a handoff in 'shop'."


@pytest.fixture(autouse=True)
def claude(store):
    add(store, Caller("blog", "claude"), "Posts are in Markdown")


def test_a_preview_a_send_and_a_reassignment_all_warn(store, agent, person, session_id, handoff_id):
    brief, warned = Brief(session_id, "claude"), [f"Undeliverable: {WHY}"]
    assert store.handoffs.preview(agent, brief).notices == warned
    assert store.handoffs.dispatch(agent, brief).notices == warned
    assert steps.reassign(store, person, [handoff_id], "claude").notices == warned


@pytest.mark.parametrize("seen_by", ["a write", "a read", "a cover", "a caller of every source"])
def test_it_needs_attention_until_someone_can_see_it(store, agent, person, handoff_id, seen_by):
    def cards():
        found = store.handoffs.board(agent).cards + store.work.people.desk(person).everything
        return {(card.lane, card.undeliverable) for card in found}

    assert cards() == {("ready", None)}
    steps.reassign(store, agent, [handoff_id], "claude")
    assert cards() == {("attention", WHY)}
    if seen_by == "a read":
        store.activity.calls.record(Caller("shop", "claude"), "stdio", "handoff_inbox")
        store.activity.calls.close()
    elif seen_by == "a cover":
        store.work.people.cover(person, "claude")
    else:
        add(store, Caller("shop" if seen_by == "a write" else None, "claude"), "Hello")
    assert cards() == {("ready", None)}


def test_a_bound_token_learns_nothing_of_other_sources(store, agent, session_id):
    token = replace(agent, bound=True)
    [notice] = store.handoffs.dispatch(token, Brief(session_id, "claude")).notices
    assert notice.startswith("Nobody has acted as 'claude' here")
    assert store.handoffs.board(token).cards[0].undeliverable is None


def test_the_person_at_the_workbench_sees_every_source(store, agent, session_id):
    add(store, Caller("blog", me := store.settings.person(None)), "Drafts are private")
    store.handoffs.dispatch(agent, Brief(session_id, me))
    assert store.handoffs.board(agent).cards[0].undeliverable is None

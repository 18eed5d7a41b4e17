import pytest

from aidememo_mcp.budget import REPLY_BYTES, encode
from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.values import Draft
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps

LONG = 'a "quoted" 缓存 line\n' * 350


def size(reply):
    return len((reply if isinstance(reply, str) else encode(reply)).encode())


@pytest.fixture
def session_id(store, agent):
    session_id = store.sessions.start(agent, "Work").session.id
    drafts = [
        Draft(f"Redis {n} {LONG}", "lesson", ["Redis"], session_id=session_id) for n in range(40)
    ]
    store.facts.add_many(agent, drafts)
    return session_id


def test_forty_long_matches_become_previews_that_say_how_to_get_the_rest(call, session_id):
    reply = call("search", query="redis", limit=40)
    first = reply["results"][0]
    assert size(reply) <= REPLY_BYTES
    assert (len(reply["results"]), reply["total"]) == (40, 40)
    assert "aidememo_fact_get" in reply["truncated"]["hint"]
    assert len(call("fact_get", id=first["fact_id"])["content"]) == first["content_chars"]


def test_paging_by_rank_reaches_every_match(call, session_id):
    seen = []
    while page := call("search", query="redis", limit=40, max_chars=3000, offset=len(seen))[
        "results"
    ]:
        assert size(page) <= 3000
        seen += [hit["fact_id"] for hit in page]
    assert len(set(seen)) == len(seen) == 40


def test_max_chars_can_raise_the_budget(call, session_id):
    assert "truncated" not in call("search", query="redis", max_chars=200_000)


def test_every_list_and_artifact_stays_in_budget(call, session_id):
    for tool, arguments in [
        ("context", {"topic": "Redis", "limit": 40}),
        ("context", {"topic": "Redis", "format": "text", "preview_chars": 9000}),
        ("query", {"topic": "Redis", "mode": "global", "limit": 40}),
        ("query", {"topic": "Redis", "format": "text", "level": "session", "preview_chars": 9000}),
        ("workflow_start", {"title": "Redis", "limit": 40}),
        ("session_canvas", {"session": session_id}),
        ("handoff", {"session": session_id}),
        ("profile_export", {}),
        ("fact_add", {"content": LONG * 20}),
    ]:
        assert size(call(tool, **arguments)) <= REPLY_BYTES, tool


def test_many_lessons_do_not_push_the_topic_out_of_a_text_context(call, store, agent):
    kinds = ("preference", "lesson", "error")
    store.facts.add_many(agent, [Draft(f"{n} {LONG[:300]}", kinds[n % 3]) for n in range(150)])
    call("fact_add", content="Redis is slow")
    text = call("context", topic="redis", format="text")
    assert "### hits (1)" in text
    assert "Left out: 142 personalisation" in text


def test_a_long_outbox_and_board_count_what_they_leave_out(call, store, agent, session_id):
    oncall = Caller("shop", "oncall", session_id)
    for _ in range(20):
        sent = store.handoffs.dispatch(agent, Brief(session_id, "oncall", LONG), limit=0).handoff
        steps.accept(store, oncall, sent.id)
        result = store.facts.add(oncall, Draft(LONG)).receipts[0].id
        steps.give_back(store, oncall, sent.id, result, "failed")
    for action in ("outbox", "board"):
        reply = call("handoff_inbox", action=action)
        assert size(reply) <= REPLY_BYTES
        assert len(reply["assignments"]) + reply["truncated"]["omitted"].get("assignments", 0) == 20
        assert len(reply["assignments"]) >= 10, "texts are shortened before handoffs are dropped"

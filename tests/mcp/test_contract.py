"""The keys and headings that AideMemo's callers rely on. We may add keys, and never drop one."""

import re

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.times import DAY

HIT = """fact_id content fact_type entity_names source source_id actor_id score rank created_at
    observed_at session_id"""
FACT = """id content fact_type entity_ids tags source source_id actor_id source_confidence
    relevance_score created_at updated_at observed_at superseded_at superseded_by access_count
    last_accessed_at pinned"""
ENTITY = """id name name_lower entity_type aliases tags source_page created_at updated_at summary
    summary_updated_at"""
QUERY_RESULT = "topic entity search related recent_facts"
ASSIGNMENT = """handoff_id session_id source_id from_actor to_actor from_agent from_profile to_agent
    to_profile focus done_when status revision claim_id attempt_count created_at accepted_at
    completed_at result_fact_id outcome returned_at last_heartbeat_at heartbeat_count
    upstream_system upstream_task_id upstream_board_id"""


def assert_keys(reply, keys):
    assert set(keys.split()) - set(reply) == set()


def headings(text):
    return [line for line in text.splitlines() if line.startswith("#")]


@pytest.fixture
def session_id(call, store, agent):
    session_id = call("workflow_start", title="Fix the worker")["session_id"]
    kinds = ("lesson", "error", "decision")
    items = [{"content": f"{kind}: Redis is slow", "entities": ["Redis"]} for kind in kinds]
    store.facts.pin(
        agent, call("fact_add_many", items=items, session_id=session_id)["facts"][0]["id"]
    )
    return session_id


def test_workflow_start(call, session_id):
    reply = call("workflow_start", title="Redis", source="INC-7", parent_session_id=session_id)
    assert_keys(reply, "title source source_id actor_id ticket_fact_id")
    assert_keys(reply["context"], QUERY_RESULT)
    for name in ("prior_lessons", "prior_errors", "relevant_decisions"):
        [hit] = reply[name]
        assert_keys(hit, HIT)
    assert reply["parent_session_id"] == session_id
    assert reply["export"] == (
        f"export AIDEMEMO_SESSION_ID='{reply['session_id']}'\nexport AIDEMEMO_SOURCE_ID='shop'"
    )


def test_context(call, session_id):
    assert set(call("context")) == {"pinned", "personalisation", "recent", "open_work", "rules"}
    reply = call("context", topic="Redis")
    assert_keys(reply["pinned"][0], "id content type entities pinned")
    assert_keys(reply["personalisation"][0], "id type content")
    assert_keys(reply["topic"], "topic query_result topic_lessons topic_errors")
    assert headings(call("context", topic="Redis", format="text")) == [
        "# context · topic: Redis",
        "## open work (1)",
        "## topic: Redis",
        "### hits (3)",
    ]
    assert headings(call("context", format="text", all=True)) == [
        "# context",
        "## open work (1)",
        "## pinned (1)",
        "## rules (1)",
        "## personalisation (1)",
    ]


def test_query(call, session_id):
    reply = call("query", topic="redis")
    assert_keys(reply["entity"], ENTITY)
    assert_keys(reply["search"][0], HIT)
    assert_keys(reply["related"][0], "id name entity_type fact_count tags")
    assert_keys(reply["recent_facts"][0], FACT)
    compact = call("query", topic="redis", format="compact", preview_chars=4)
    assert compact["recent_facts"][0]["content"] == "deci…"


@pytest.mark.parametrize(
    ("level", "pattern"),
    [
        ("fact", "## hits|## related|## recent"),
        ("entity", "## hits by entity|### Redis _(decision, error, lesson · 3 facts)_|## related"),
        (
            "session",
            "## hits by session (1 blocks)"
            "|### session ID _(score S, 4 facts, 3 matched in search)_|## related",
        ),
    ],
)
def test_query_as_text(call, session_id, level, pattern):
    text = call("query", topic="Redis", format="text", level=level)
    text = re.sub(r"\d\.\d\d", "S", text.replace(session_id[-26:], "ID"))
    assert headings(text) == ["# Redis", *pattern.split("|")]
    assert "entity: **Redis** (unknown)" in text


def test_search(call, session_id):
    reply = call("search", query="redis", session_id="label")
    assert reply["session_id"] == "label"
    assert_keys(reply["results"][0], "fact_id content score rank source source_id actor_id")
    text = call("search", query="lesson", session_id="label", format="text")
    line = re.fullmatch(
        r"# search: lesson\nsession: label\n\n- \(\d\.\d\d (…\w{6})\) (.*) — .*\n", text
    )
    assert call("fact_get", id=line[1])["content"] == line[2]


def test_session_canvas(call, session_id):
    reply = call("session_canvas", session_id=session_id, limit=2)
    assert (reply["artifact"], reply["topic"]) == ("session_canvas", "Fix the worker")
    assert (reply["session_id"], reply["fact_count"], reply["omitted_facts"]) == (session_id, 2, 2)
    assert reply["bytes"] == len(reply["content"].encode())


def test_handoff(call, session_id, monkeypatch):
    monkeypatch.setenv("HERMES_KANBAN_TASK", "T-1")
    asked = {
        "session": session_id,
        "to_actor": "oncall",
        "from": "codex/work",
        "to_agent": "claude",
    }
    preview, sent = call("handoff", **asked), call("handoff", **asked, dispatch=True)
    assert_keys(preview, "session_id topic source_id to_profile focus done_when fact_count bytes")
    assert (preview["handoff_id"], preview["status"], preview["dispatched"]) == (None, None, False)
    assert (sent["artifact"], sent["status"]) == ("agent_handoff", "pending")
    assert (sent["from_actor"], sent["from_profile"]) == ("codex", "work")
    assert sent["resume"] == {
        "command": f"""eval "$(aidememo session resume --source-id 'shop' '{session_id}')\"""",
        "env": {"AIDEMEMO_SESSION_ID": session_id, "AIDEMEMO_SOURCE_ID": "shop"},
    }
    [assignment] = call("handoff_inbox", action="outbox")["assignments"]
    assert (assignment["upstream_system"], assignment["to_agent"]) == ("hermes_kanban", "claude")


def test_handoff_inbox(call, connect, session_id):
    sent = call("handoff", session=session_id, to_actor="oncall", dispatch=True)
    oncall, this = connect(Caller("shop", "oncall")), {"handoff_id": sent["handoff_id"]}
    inbox = oncall("handoff_inbox")
    assert_keys(inbox, "actor_id source_id")
    assert_keys(inbox["assignments"][0], ASSIGNMENT)

    accepted = oncall("handoff_inbox", action="accept", **this)
    assert accepted["content"] == sent["content"]
    assert accepted["resume"]["env"] == sent["resume"]["env"] | {"AIDEMEMO_ACTOR_ID": "oncall"}
    board = call("handoff_inbox", action="board")
    assert_keys(board, "generated_at stale_after_ms lifecycle_owner")
    assert board["lanes"] == {"ready": 0, "in_progress": 1, "attention": 0, "returned": 0}
    assert_keys(
        board["assignments"][0],
        "assignment lane stale age_ms last_activity_at next_action lifecycle_owner",
    )
    for action in ("show", "status", "heartbeat", "complete"):
        assert_keys(oncall("handoff_inbox", action=action, **this)["assignment"], ASSIGNMENT)
    with pytest.raises(InvalidInput, match="return needs outcome and result_fact_id"):
        oncall("handoff_inbox", action="return", **this)


def test_profile_export(call, session_id):
    reply = call("profile_export")
    assert_keys(reply, "source_id bytes")
    assert (reply["artifact"], reply["fact_count"], reply["entity_count"]) == (
        "project_profile",
        3,
        1,
    )
    assert headings(reply["content"]) == [
        "# AideMemo Project Profile",
        "## Evidence Contract",
        "## Top Entities",
        "## Decision",
        "## Lesson",
        "## Error",
    ]


def test_fact_add(call, session_id):
    text = "We decided that the worker is slow: fix the worker, decision, lesson"
    reply = call(
        "fact_add", content=text, fact_type="note", entities=["Rediss"], session_id=session_id
    )
    assert_keys(reply, "id content fact_type created_at source_id actor_id shadow_corpus")
    assert_keys(reply["existing_similar"], "fact_id content score")
    assert reply["entity_names"] == ["Rediss", session_id]
    assert reply["fact_type_source"] == "explicit"
    assert reply["fact_type_hint"]["suggested_fact_type"] == "decision"
    assert reply["auto_created_entities"] == ["Rediss"]
    assert reply["entity_name_alternatives"] == [{"requested": "Rediss", "suggestions": ["Redis"]}]


def test_fact_add_says_what_it_redacted(call):
    reply = call("fact_add", content="staging uses DB_PASSWORD=fake-otter-4417")
    assert reply["content"] == "staging uses DB_PASSWORD=[REDACTED]"
    assert reply["notices"][0].startswith("Redacted")


def test_fact_add_many(call):
    items = [{"content": "a"}, {"content": "b", "source_id": "blog"}, {"content": "a"}]
    reply = call("fact_add_many", items=items, actor_id="claude")
    assert_keys(reply, "count auto_created_entities entity_name_alternatives shadow_corpus")
    first, second, third = reply["facts"]
    assert_keys(first, "entity_names fact_type fact_type_source fact_type_hint")
    assert (third["id"], third["deduplicated"]) == (first["id"], True)
    assert call("fact_get", id=second["id"], source_id="blog")["actor_id"] == "claude"


def test_fact_get_has_optional_keys_only_when_they_apply(connect, clock):
    call = connect(Caller())
    fact_id = call("fact_add", content="x")["id"]
    assert call("fact_get", id=fact_id) == {
        "id": fact_id,
        "content": "x",
        "type": "note",
        "entities": [],
    }
    clock.now += 60 * DAY
    assert_keys(call("fact_get", id=fact_id), "age_days freshness_warning")

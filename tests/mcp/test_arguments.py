from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from aidememo_mcp.budget import encode
from aidememo_mcp.tools import TOOLS
from aidememo_store.errors import InvalidInput, NotFound

ODD = [
    *["", " ", "*", '"', "\0", "\ud800", "\x1b[1A", "é缓", "x" * 2000, "[", "[1]", "[{}]", "a,b"],
    *["7", "-1", "1e999", "nan", "7d", "999999999y", "0001-01-01", "9999-12-31T23:59:59-23:00"],
    *[None, True, 0, 1, -1, 2**63, 10**400, 0.5, float("inf"), [], [None], [["a"]], {"a": 1}],
]


@pytest.mark.parametrize(
    ("tags", "expected"),
    [("ops", ["ops"]), ('["ops","db"]', ["ops", "db"]), ("ops, db", ["ops", "db"]), ("7", ["7"])],
)
def test_a_list_may_come_as_a_string(call, tags, expected):
    assert call("fact_get", id=call("fact_add", content="x", tags=tags)["id"])["tags"] == expected


def test_numbers_flags_and_items_may_come_as_strings(call):
    call("fact_add_many", items=encode([{"content": f"Redis {n}"} for n in range(9)]))
    assert len(call("search", query="redis", limit="7", current_only="False")["results"]) == 7


def test_null_blank_and_undeclared_arguments_are_ignored(call):
    call("fact_add", content="Redis", fact_type="", tags=None, colour="red")
    assert (
        len(call("search", query="redis", limit=None, since="", auto_hybrid=True)["results"]) == 1
    )


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("search", {}, "query is required"),
        ("search", {"query": "x", "limit": "many"}, "limit must be a whole number"),
        ("search", {"query": "x", "since": "soon"}, "since 'soon' is not a time"),
        ("handoff_inbox", {"action": "take"}, "action must be one of list, outbox"),
        ("session_canvas", {}, "no session given"),
        ("fact_add", {"content": "a\0b"}, "content holds a NUL"),
        ("fact_add", {"content": "\ud800"}, "content is not valid Unicode"),
        ("fact_add_many", {"items": [{"content": "a"}, {}]}, r"items\[1\]: content is required"),
        ("fact_add_many", {"items": [{"content": "a", "fact_type": "b"}]}, r"items\[0\]: unknown"),
    ],
)
def test_a_refusal_names_the_argument(call, store, tool, arguments, message):
    with pytest.raises(InvalidInput, match=message):
        call(tool, **arguments)
    assert store.changes.head() == 0


@pytest.fixture
def usual(call):
    """Arguments with which every tool succeeds, so that the odd ones reach deep."""
    session = call("workflow_start", title="Redis")["session_id"]
    sent = call("handoff", session=session, to_actor="codex", dispatch=True)["handoff_id"]
    call("handoff_inbox", action="accept", handoff_id=sent)
    fact = call("fact_add", content="Redis cost $5 for 2 hours yesterday", entities=["Redis"])["id"]
    return {
        **dict.fromkeys(("query", "topic", "title", "content", "to_actor"), "Redis"),
        "session": session,
        "handoff_id": sent,
        "id": fact,
        "result_fact_id": fact,
        "outcome": "failed",
        "items": [{"content": "x"}],
    }


@pytest.mark.parametrize("name", TOOLS)
@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_odd_arguments_get_an_answer_or_a_refusal(call, usual, name, data):
    parameters = TOOLS[name].parameters
    odd = st.sampled_from([*ODD, *usual.values(), *([{"content": value}] for value in ODD[:8])])
    choices = {
        k: st.sampled_from(p.schema["enum"]) for k, p in parameters.items() if "enum" in p.schema
    }
    arguments = usual | data.draw(st.fixed_dictionaries(choices))
    arguments |= data.draw(st.dictionaries(st.sampled_from(list(parameters)), odd, max_size=2))
    with suppress(InvalidInput, NotFound):
        assert encode(call(name.removeprefix("aidememo_"), **arguments)).encode()

import json
from contextlib import nullcontext, suppress
from operator import or_

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aidememo_mcp.budget import encode
from aidememo_mcp.tools.catalog import TOOLS
from aidememo_mcp.tools.facts import ITEM
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Conflict, InvalidInput, NotFound
from tests.helpers import steps
from tests.helpers.maps import Mapper, entry, shop_at
from tests.helpers.support import add
from tests.mcp.probing import actions_of, declared

ODD = [
    *["", " ", "*", '"', "\0", "\ud800", "\x1b[1A", "é缓", "x" * 2000, "[", "[1]", "[{}]", "a,b"],
    *["7", "-1", "1e999", "nan", "7d", "999999999y", "0001-01-01", "9999-12-31T23:59:59-23:00"],
    *[None, True, 0, 1, -1, 2**63, 10**400, 0.5, float("inf"), [], [None], [["a"]], {"a": 1}],
    *["0000-01-01", "99999-01-01", "0001-01-01T00:00:00+23:00", "9999-12-31", "9999", "0000-00"],
    *[-(2**63) - 1, 10**9, 253402300799999, float("nan"), {"\0": float("nan")}, {"a": "\ud800"}],
    *["../..", "--help", "@global", "a\nb", "a\tb", "%_", "\\", "²", "9" * 5000, "[" * 5000],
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


def test_null_and_blank_arguments_are_ignored(call):
    call("fact_add", content="Redis", fact_type="", tags=None)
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
def location(request, tmp_path):
    return (
        request.getfixturevalue(name)
        if (name := getattr(request, "param", None))
        else tmp_path / "m"
    )


@pytest.fixture
def usual(store, call, agent, tmp_path, monkeypatch):
    """For each tool and action, arguments that name real records, so that odd ones reach deep."""
    mapper = Mapper(store, shop_at(tmp_path / "shop"), agent)
    monkeypatch.chdir(mapper.top)
    store.activity.digests.workspaces.register(agent, mapper.top)
    mapper.add()
    mapper.add("cart/tax", branch="fix")
    for branch in ("clash", None):
        mapper.edit("includes tax", f"is up to {branch}", branch=branch)
    mapper.promote("clash", force=True)
    session = call("workflow_start", title="Redis")["session_id"]
    sent, returned = (
        call("handoff", session=session, to_actor="codex", dispatch=True)["handoff_id"]
        for _ in range(2)
    )
    said = "Redis cost $5 for 2 hours yesterday", "It was DNS"
    fact, other = (
        add(store, agent, t, entities=["Redis", "DNS"], session_id=session) for t in said
    )
    for handoff_id in (sent, returned):
        steps.accept(store, agent, handoff_id)
    steps.give_back(store, agent, returned, fact, "succeeded")
    steps.ask(store, agent, sent, "Why?")
    call("relation", **{"from": "Redis"}, relation_type="uses", to="DNS")
    call("track", action="progress_update", session_id=session, summary="Begun")
    call("track", action="feature_create", feature_id="sso", test_steps=["Log in"])
    call("track", action="run_start", run_id="r1")
    call("track", action="note_save", topic="redis", text="Goal: fix it")
    call("activity", action="record", kind="ship", message="Fix it")
    common = {
        **dict.fromkeys(("query", "topic", "name", "entity", "from", "summary"), "Redis"),
        **dict.fromkeys(("id", "fact_id", "result_fact_id", "old_id"), fact),
        **dict.fromkeys(("session", "session_id"), session),
        **dict.fromkeys(("pinned", "helpful", "force", "offline"), True),
        "content": "Redis is slow",
        "text": "We decided to keep Redis.",
        "new_id": other,
        "to": "DNS",
        "relation_type": "uses",
        "to_actor": "oncall",
        "ids": [fact],
        "handoff_id": sent,
        "outcome": "failed",
        "items": [{"content": "x"}],
    }
    own = {
        "workflow_start": {"title": "Redis"},
        "handoff": {"dispatch": True},
        "extract": {"apply": True},
        **{action: {"handoff_id": returned} for action in ("approve", "reject")},
        "track": {"feature_id": "sso", "run_id": "r1", "outcome": "failure", "name": None}
        | {"verified_by": "alice"},
        "progress_create": {"name": "login", "session_id": None},
        "feature_create": {"feature_id": "mfa"},
        "run_start": {"run_id": "r2"},
        "vote": {"vote": "helpful"},
        "report": {"fact_id": None},
        "record": {"kind": "ship", "message": "Fix it again"},
        "behavior": {"id": "cart/total", "text": entry("cart/new"), "branch": None},
        "save": {"id": "cart/new"},
        "promote": {"branch": "fix"},
        "resolve": {"branch": "clash", "text": entry(expect="Both.")},
        "prioritize": {"priority": "high"},
    }
    return lambda tool, action: declared(
        tool, **common | own.get(tool, {}) | own.get(action, {}), action=action
    )


ACTIONS = [
    (name.removeprefix("aidememo_"), action)
    for name, tool in TOOLS.items()
    for action in actions_of(tool)
]


def attempt(store, connect, tool, arguments):
    """Each is taken back, so that the next finds the same records. Digests are made by a thread,
    which would wait for that."""
    taken_back = nullcontext() if tool == "activity" else store.facts.atomically(dry_run=True)
    with taken_back:
        reply = connect(Caller("shop", "codex"))(tool, **arguments)
    assert json.dumps(reply, ensure_ascii=False, allow_nan=False).encode()


def test_the_usual_arguments_reach_the_end_of_every_action(store, connect, usual):
    for tool, action in ACTIONS:
        attempt(store, connect, tool, usual(tool, action))


def odd_arguments(parameters, ids):
    """Any of the choices and flags, and an odd value for up to three others."""

    def odd(schema):
        value = st.sampled_from([*ODD, *ids]) | st.text(max_size=8)
        if "properties" in schema:
            names = st.sampled_from(list(ITEM))
            return st.dictionaries(names, value, max_size=2).map({"content": "x"}.__or__)
        return value | st.lists(odd(schema["items"]), max_size=2) if "items" in schema else value

    schemas = {name: one.schema for name, one in parameters.items() if name != "action"}
    modes = {
        name: st.sampled_from(schema.get("enum", [True, False]))
        for name, schema in schemas.items()
        if "enum" in schema or schema["type"] == "boolean"
    }
    pairs = st.one_of([st.tuples(st.just(name), odd(one)) for name, one in schemas.items()])
    oddities = st.lists(pairs, min_size=1, max_size=3).map(dict)
    return st.builds(or_, st.fixed_dictionaries({}, optional=modes), oddities)


@pytest.mark.parametrize(
    ("location", "examples"),
    [
        pytest.param(None, 3, id="a few"),
        pytest.param(None, 25, id="sqlite", marks=pytest.mark.slow),
        pytest.param("postgres", 15, id="postgres", marks=pytest.mark.slow),
    ],
    indirect=["location"],
)
def test_odd_arguments_get_an_answer_or_a_refusal(store, connect, usual, examples):
    for tool, action in ACTIONS:
        given_ones = usual(tool, action)
        ids = [usual("handoff_inbox", "show")[name] for name in ("result_fact_id", "handoff_id")]
        ids.append(usual("handoff", None)["session"])

        @settings(max_examples=examples)
        @given(odd=odd_arguments(TOOLS[f"aidememo_{tool}"].parameters, ids))
        def check(tool, usual, odd):
            with suppress(InvalidInput, NotFound, Conflict):
                attempt(store, connect, tool, usual | odd)

        check(tool, given_ones)

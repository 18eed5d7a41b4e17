"""One scenario through each front end leaves the same records, and gets the same answers."""

import json
import re
from difflib import unified_diff

import pytest

from aidememo_mcp.remote.profiles import login
from aidememo_store.base.caller import Caller
from aidememo_store.store import Store
from tests.helpers.servers import Server
from tests.helpers.support import NOON, changes_after, exported
from tests.mcp.agents import Refused
from tests.story.front_ends import Batches, CliJson, CliText, Http, Sdk, Stdio
from tests.tui.cli.conftest import Cli

pytestmark = pytest.mark.slow

OPERATOR = Caller(actor_id="alice", operator=True)
CAPSULE = {
    "title": "Resolver timeouts",
    "content": "Set ndots to 1 in the pod spec",
    "kind": "gotcha",
    "scope": "workspace",
    "workspace": "/srv/shop/",
    "source": "deploy/worker.yaml",
    "domains": ["k8s", "dns"],
    "refs": ["OPS-7"],
    "tags": ["pods"],
    "verified_by": "make smoke",
}
EVERY_FIELD = {
    "content": "Lesson: the Redis timeout was DNS and cost $120",
    "entities": ["Redis", "DNS"],
    "tags": ["ops", "network"],
    "source": "OPS-7",
    "confidence": 0.9,
    "observed_at": "2026-04-01",
    "kind": "gotcha",
    "user_id": "kim",
    "metadata": {"ticket": 7},
}
_ID = re.compile(r"\b[0-9A-HJKMNP-TV-Z]{26}\b", re.IGNORECASE)
_CLAIM = re.compile(r'\\?"(connection-[^"]*|claim-\d+-\w+\\?)"')
_ABOUT_READS = "calls", "retrievals"
_MADE_IN_THE_BACKGROUND = "events", "sightings"


@pytest.fixture
def cli(capsys, monkeypatch):
    monkeypatch.setenv("AIDEMEMO_SOURCE_ID", "shop")
    monkeypatch.setenv("AIDEMEMO_NOW_MS", str(NOON))
    monkeypatch.setenv("COLUMNS", "200")
    return Cli(capsys)


def remember_and_curate(do):
    def add(content, actor="codex", **more):
        return do(actor, "fact_add", content=content, **more)["id"]

    pool = add("We chose a pool of 16 for Redis, at $40", entities=["Redis", "Worker"])
    lesson = add(**EVERY_FIELD)
    add("We chose a pool of 32 for Redis, at $60", supersedes=pool)
    hunch = add("Redis may be leaking", visibility="private", fact_type="claim")
    add("Redis is leaking memory", supersedes=hunch, tags=["leak"])
    add("Redis renews in May", shared_with=["oncall"])
    add(EVERY_FIELD["content"], "oncall", entities=["Resolver"], user_id="kim", fact_type="error")
    add("Redis reads DB_PASSWORD=Tr0ub4dor3xyz")
    capsule = add(**CAPSULE)
    add("Set ndots to 2 in the pod spec", title=CAPSULE["title"], supersedes=capsule)
    old, new, spare = map(add, ("Jobs run nightly", "Jobs run hourly", "A stray thought"))
    do("oncall", "fact_edit", id=lesson, append="It is fixed.")
    do("codex", "fact_pin", id=lesson, pinned=True)
    do("codex", "fact_supersede", old_id=old, new_id=new)
    do("codex", "fact_archive", ids=[spare])
    do("oncall", "curate", action="vote", fact_id=capsule, vote="helpful", reason="It worked")
    do("codex", "relation", **{"from": "Worker"}, relation_type="uses", to="Redis")
    do("codex", "entity_describe", name="Redis", summary="The job queue")


def hand_off(do):
    session = do("codex", "workflow_start", title="Redis is slow", body="Since May")["session_id"]
    do("codex", "fact_add", content="It began with the deploy", session_id=session)
    do("codex", "fact_add", **EVERY_FIELD | {"content": "Its p99 is 900 ms"}, session_id=session)
    capsule = CAPSULE | {"title": "Pool size", "content": "Keep the pool at 32", "kind": "recipe"}
    do("codex", "fact_add", **capsule, session_id=session)
    do("codex", "track", action="progress_update", session_id=session, summary="Begun")
    brief = {"to_actor": "oncall", "focus": "Watch p99", "done_when": "Under 200 ms"}
    sent = do("codex", "handoff", session=session, dispatch=True, priority="high", **brief)

    def step(actor, action, **more):
        do(actor, "handoff_inbox", action=action, handoff_id=sent["handoff_id"], **more)

    def attempt(result):
        step("oncall", "accept")
        step("oncall", "heartbeat")
        fact_id = do("oncall", "fact_add", content=result, session_id=session)["id"]
        step("oncall", "return", result_fact_id=fact_id, outcome="succeeded")

    step("oncall", "ask", text="Which region?")
    step("codex", "answer", text="Europe")
    attempt("p99 is 250 ms")
    step("codex", "reject", text="Still too slow", send_back=True)
    attempt("p99 is 180 ms")
    step("codex", "approve", text="Good")


def refusals(do):
    said = []
    for arguments in [
        {"content": " "},
        {"content": "x", "fact_type": "nope"},
        {"content": "x", "supersedes": "7K2M9Q"},
        {"content": "x", "session_id": "session-7K2M9Q"},
        {"content": "x", "confidence": 2},
        {"content": "x", "observed_at": "soon"},
        {"content": "x", "visibility": "secret"},
        {"content": "x", "title": CAPSULE["title"]},
    ]:
        with pytest.raises(Refused) as refusal:
            do("codex", "fact_add", **arguments)
        said.append(str(refusal.value).removeprefix("items[0]: "))
    return said


def answers(do):
    return {
        "search": do("codex", "search", query="redis pool"),
        "others' search": do("oncall", "search", query="redis"),
        "query": do("codex", "query", topic="Redis", limit=5, recent_limit=5),
        "context": do("codex", "context", topic="Redis"),
        "total": do("codex", "aggregate", query="redis", op="sum_currency"),
        "traverse": do("codex", "traverse", entity="Worker"),
    }


def records(location):
    """What an export holds of the writes, and who made each change."""
    left_out = _ABOUT_READS + _MADE_IN_THE_BACKGROUND
    with Store(location) as store:
        lines = list(map(json.loads, exported(store, OPERATOR).splitlines()))[1:]
        log = [
            (c.kind, c.action, c.source_id, c.actor_id) for c in changes_after(store, OPERATOR, 0)
        ]
    return {
        "export": [one for one in lines if one["data"].get("table") not in left_out],
        "log": log,
    }


def comparable(value):
    """Ids become the order in which they first appear. Only a connection makes a claim."""
    order = {}
    text = _CLAIM.sub("null", json.dumps(value))
    return json.loads(
        _ID.sub(lambda id_: f"id{order.setdefault(id_[0].upper(), len(order))}", text)
    )


def assert_same(found, expected):
    lines = (json.dumps(one, indent=0, sort_keys=True).splitlines() for one in (expected, found))
    differences = list(unified_diff(*lines, n=6, lineterm=""))
    assert not differences, "\n".join(differences[:60])


_BY_STDIO = {}


def by_stdio(scenario, place, cli):
    """What the others are compared with. It holds no id or path, so tests can share it."""
    if scenario not in _BY_STDIO:
        _BY_STDIO[scenario] = scenario(Stdio, place, cli)
    return _BY_STDIO[scenario]


def play(front_end, location, cli):
    with front_end(lambda _: location, cli) as do:
        remember_and_curate(do)
        hand_off(do)
        said, answered = refusals(do), answers(do)
    for name in ("search", "others' search"):
        hits = answered[name].get("results", ())
        if front_end is not CliText:
            answered[name] = [hit | {"session_id": None} for hit in hits]
    return comparable({"records": records(location), "refusals": said, "answers": answered})


@pytest.mark.parametrize("front_end", [Http, Sdk, Batches, CliJson, CliText])
def test_each_front_end_does_as_stdio_does(front_end, tmp_path, cli):
    expected = by_stdio(play, tmp_path / "stdio.sqlite", cli)
    found = play(front_end, tmp_path / "other.sqlite", cli)
    assert expected["answers"]["total"]["by_unit"][0]["total"] == 180
    assert_same(found["records"], expected["records"])
    assert found["refusals"] == expected["refusals"]
    if front_end is not CliText:
        assert_same(found["answers"], expected["answers"])
        return
    assert "180" in found["answers"]["total"]["printed"]
    for name in ("search", "others' search"):
        printed = found["answers"][name]["printed"]
        places = [printed.index(hit["content"][:20]) for hit in expected["answers"][name]]
        assert places == sorted(places)
    assert "leaking" not in found["answers"]["others' search"]["printed"]


def test_text_and_json_record_the_same_calls(tmp_path, cli):
    def calls(front_end):
        play(front_end, location := tmp_path / front_end.__name__, cli)
        with Store(location) as store:
            feed = store.activity.calls.feed(OPERATOR, limit=1000)
        return [
            (one.actor_id, one.tool, one.summary, one.error) for one in feed if hasattr(one, "tool")
        ]

    assert comparable(calls(CliText)) == comparable(calls(CliJson))


def send_remotely(front_end, folder, cli):
    folder.mkdir()
    tokens = {f"token-{actor}": ("team", actor) for actor in ("codex", "oncall")}
    with Server(folder / "hub", tokens) as server:
        for token, (project, actor) in tokens.items():
            login(server.url, token, actor, project)
        with front_end(lambda actor: folder / actor, cli, remote=True) as do:
            hand_off(do)
    return comparable({name: records(folder / name) for name in ("codex", "hub", "oncall")})


@pytest.mark.parametrize("front_end", [Sdk, CliJson, CliText])
def test_each_front_end_sends_remotely_as_stdio_does(front_end, tmp_path, cli):
    expected = by_stdio(send_remotely, tmp_path / "stdio", cli)
    found = send_remotely(front_end, tmp_path / "other", cli)
    assert all(text in json.dumps(expected["oncall"]) for text in ("900 ms", "Pool size"))
    assert_same(found, expected)

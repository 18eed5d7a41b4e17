"""The `/v1` routes, as any client calls them."""

import re
from itertools import count

import httpx2
import pytest
from sqlalchemy import select

from aidememo_mcp.remote.errors import TooLarge
from aidememo_mcp.remote.routes import routes
from aidememo_store.base.errors import Conflict, InvalidInput, NotFound
from aidememo_store.base.limits import REQUEST_BYTES
from aidememo_store.db.schema import declared
from aidememo_store.memory.facts.values import PACKET_TAG, FactFilter
from tests.helpers.support import ANYONE

SECRET = "zanzibar"


def rows_of(store):
    """Every row, as text."""
    with store._db.read() as tx:
        tables = (t for t in declared().tables.values() if t.name not in ("am_words", "am_calls"))
        return {(t.name, repr(row)) for t in tables for row in tx.rows(select(t))}


def send_in_parts(http):
    http.post("/sessions", "c1", {"session_id": "s-1", "topic": "Slow checkout"})
    context = {"context_id": "x-1", "handoff_id": "h-1", "session_id": "s-1", "to_actor": "oncall"}
    http.post("/handoff-contexts", "c2", context | {"content": "# Packet"})
    return http.post("/handoffs", "c3", context)


def test_a_client_may_send_each_part_alone_under_its_own_ids(member, hub):
    codex, oncall = member("codex").http, member("oncall").http
    assert codex.get("/identity")["actor_id"] == "codex"
    sent = send_in_parts(codex)
    assert [f.content for f in hub.facts.newest(ANYONE, FactFilter(tag=PACKET_TAG))] == ["# Packet"]

    with pytest.raises(Conflict, match="at revision 0"):
        oncall.post("/handoffs/h-1/accept", "a", {"claim_id": "k", "expected_revision": 7})
    oncall.post("/handoffs/h-1/accept", "a", {"claim_id": "k", "expected_revision": 0})
    result = {"fact_id": "f-1", "session_id": "s-1", "content": "Set password=hunter2hunter2 there"}
    assert "redacted" in oncall.post("/facts", "b", result)["receipt"]["notices"][0].lower()
    back = {"claim_id": "k", "result_fact_id": "f-1", "outcome": "succeeded"}
    returned = oncall.post("/handoffs/h-1/return", "c", back)
    assert returned["record"]["handoff_id"] == sent["record"]["handoff_id"]
    assert returned["record"]["status"] == "completed"
    assert codex.get("/resources/fact/f-1")["state"]["body"]["content"].endswith("there")
    assert "hunter2" not in str(rows_of(hub))


def test_a_command_runs_once_for_each_actor_and_a_refused_one_leaves_nothing(member, hub):
    codex = member("codex").http
    first, before = send_in_parts(codex), rows_of(hub)
    again = send_in_parts(codex)
    assert (first["recovered"], again["recovered"]) == (False, True)
    assert again["receipt"] == first["receipt"] | {"recovered": True}
    with pytest.raises(Conflict, match="another request"):
        codex.post("/sessions", "c1", {"session_id": "s-2", "topic": "Other"})
    session = {"session_id": "s-3", "topic": "New", "facts": [{"content": "Kept?"}]}
    late = {"handoff_id": "h-3", "session_id": "s-3", "to_actor": "bob", "due_at": 10**12}
    with pytest.raises(InvalidInput, match="already passed"):
        codex.post("/handoffs", "c4", late | {"session": session})
    with pytest.raises(Conflict, match="taken"):
        member("bob").http.post(
            "/handoffs", "c3", late | {"handoff_id": "h-1", "session_id": "s-1"}
        )
    assert rows_of(hub) == before


def test_pages_and_numbers_are_the_same_however_busy_others_are(member):
    codex, rival = member("codex"), member("rival")
    for n in range(3):
        rival.send(focus=f"Theirs {n}")
        codex.send(focus=f"Ours {n}")
    first = codex.http.get("/handoffs", box="outbox", limit=2)
    rest = codex.http.get("/handoffs", box="outbox", before_seq=first["next_before_seq"])
    listed = [one["record"] for one in first["assignments"] + rest["assignments"]]
    assert [(one["focus"], one["num"], one["offer_num"]) for one in listed] == [
        (f"Ours {n}", n + 1, n + 1) for n in (2, 1, 0)
    ]
    assert "next_before_seq" not in rest


@pytest.mark.sqlite_only
def test_bad_requests_are_named(member, url):
    http = member("codex").http
    with pytest.raises(InvalidInput, match="between 1 and 100"):
        http.get("/handoffs", limit=101)
    with pytest.raises(InvalidInput, match=r"command_id .* must be 1-128"):
        http.post("/sessions", "two words", {"session_id": "s", "topic": "t"})
    with pytest.raises(InvalidInput, match="topic is required"):
        http.post("/sessions", "c", {"session_id": "s"})
    with pytest.raises(InvalidInput, match="NUL"):
        http.get("/handoffs/a%00b")
    with pytest.raises(NotFound):
        http.get("/handoffs/7K2M9Q")
    with pytest.raises(TooLarge):
        http.post("/facts", "c", {"content": "x" * REQUEST_BYTES})
    headers = {"Authorization": "Bearer token-codex"}
    for body in (b"[]", b"{", b"\xff", b'{"command_id": "c", "payload": 3}'):
        reply = httpx2.post(f"{url}/v1/projects/shop/facts", content=body, headers=headers)
        assert (reply.status_code, reply.json()["error"]["code"]) == (400, "invalid_input")


def test_no_route_reveals_or_changes_another_source(member, hub, url):
    """Each route gets the other source's ids, and then ids of the same shape that name nothing."""
    sender, receiver = member("codex"), member("oncall")
    handoff_id = sender.send(sender.start(f"The {SECRET} outage"), focus=SECRET)["handoff_id"]
    receiver.act("accept", handoff_id)
    given_fact = receiver.finish(handoff_id, f"It was {SECRET}", "failed")["result_fact_id"]
    real = hub.handoffs.get(ANYONE, handoff_id)
    given_session = sender.store.sessions.recent(ANYONE)[0].id
    theirs = [handoff_id, real.session_id, real.result_fact_id, given_session, given_fact]
    theirs.append(handoff_id[-6:])
    commands, before, snapshot = count(), rows_of(hub), sender.http.get("/snapshot")

    def ask(client, route, project, named, kind):
        fields = "session_id", "handoff_id", "fact_id", "context_id", "result_fact_id", "session"
        words = "topic", "content", "text", "to_actor", "query", "q"
        given = dict.fromkeys(fields, named) | dict.fromkeys(words, "oncall")
        given |= {"claim_id": real.claim_id, "outcome": "succeeded", "include_completed": True}
        path = re.sub(
            r"\{\w+}", named, route.path.replace("{project_id}", project).replace("{kind}", kind)
        )
        if "POST" in route.methods:
            body = {"command_id": f"c{next(commands)}", "payload": given | {"session": None}}
            reply = client.post(url + path, json=body)
        else:
            reply = client.get(url + path, params=given)
        assert reply.status_code < 500
        assert SECRET not in reply.text
        # A snapshot repeats the ids that this client has given to its own records.
        unique = rf"(?<=\"given_id\": \")[^\"]+|{named}|[0-9A-Z]{{26}}|[0-9a-f]{{16,}}|\d+"
        return reply.status_code, re.sub(unique, "#", reply.text)

    # The routes that create come last, so the second token meets these ids as its project's own.
    listed = sorted(routes(hub), key=lambda r: "POST" in r.methods and "{id}" not in r.path)
    listed.sort(key=lambda route: route.path.endswith("/sessions"))
    for token in ("token-rival", "token-rival-oncall"):
        with httpx2.Client(headers={"Authorization": f"Bearer {token}"}) as client:
            for route in listed:
                refusal = ask(client, route, "shop", handoff_id, "handoff")
                assert refusal[0] == 403
                assert refusal == ask(client, route, "nowhere", handoff_id, "handoff")
                kinds = ("session", "fact", "handoff", "handoff_context")
                for kind in kinds if "{kind}" in route.path else ("",):
                    for named in theirs:
                        absent = named[:-5] + "ZZZZZ"
                        seen = ask(client, route, "bank", named, kind)
                        assert seen == ask(client, route, "bank", absent, kind), route.path

    assert before <= rows_of(hub)
    assert sender.http.get("/snapshot") == snapshot
    assert len(hub.sessions.recent(ANYONE, 100)) == 1 + 2 * len(theirs)

"""`auth`, `handoff --remote-profile`, the outbox and `mcp-install --remote-profile`."""

import json
import ssl
import stat
import subprocess

import pytest

from aidememo_mcp.remote.client import HttpClient
from aidememo_mcp.remote.errors import Unreachable
from aidememo_mcp.remote.outbox import outbox_folder
from aidememo_mcp.remote.profiles import auth_path, load_profile, token_for
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.times import DAY
from tests.helpers.support import ANYONE
from tests.mcp.agents import over_stdio
from tests.mcp.remote.proxy import Proxy

pytestmark = pytest.mark.sqlite_only
GATEWAY_DOWN = 502, {}, b"<html>Bad Gateway</html>"


@pytest.fixture(autouse=True)
def same_time(clock, monkeypatch):
    monkeypatch.setenv("AIDEMEMO_NOW_MS", str(clock.now))
    for name in ("CODEX_HOME", "CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)


def test_tokens_are_kept_privately_and_never_shown_whole(cli, tmp_path):
    token = cli("auth", "generate").strip()
    assert len(bytes.fromhex(token)) == 32
    (file := tmp_path / "token").touch(0o600)
    file.write_text(f"\ufeff{token}\r\n")
    named = "--profile", "team", "--project-id", "shop"
    cli("auth", "login", "https://Memory.example/", "--token-file", file, *named)
    cli("auth", "login", "https://memory.example", "--token", "abcd")
    assert stat.S_IMODE(auth_path().stat().st_mode) == 0o600
    assert (load_profile("team").token, token_for("https://memory.example/")) == (token, "abcd")
    assert [one["token_prefix"] for one in cli.json("auth", "list")] == [token[:6], "ab"]
    assert token not in cli("auth", "list") + repr(load_profile("team"))

    auth_path().chmod(0o644)
    assert "chmod 600" in cli.error("auth", "list")
    auth_path().chmod(0o600)
    for name in ("team", "https://memory.example/", "missing"):
        cli("auth", "logout", name)
    assert json.loads(auth_path().read_text()) == {"remotes": {}, "profiles": {}}


@pytest.mark.parametrize(
    ("words", "why"),
    [
        ("ftp://host --token t", "must look like"),
        ("https://host:port --token t", "must look like"),
        ("https://me:hunter2@host --token t", "no user, password"),
        ("https://host", "either --token"),
        ("https://host --token t --profile p", "go together"),
        ("https://host --token t --profile a/b --project-id shop", "1-64 letters"),
        ("https://host --token t --profile p --project-id ..", "part of an address"),
    ],
)
def test_a_bad_login_keeps_nothing(cli, words, why):
    error = cli.error("auth", "login", *words.split())
    assert why in error
    assert "hunter2" not in error
    assert not auth_path().exists()


def test_the_client_follows_no_redirect_and_trusts_no_strange_page(member, proxy):
    with HttpClient(member("codex", through=proxy).team.profile) as client:
        proxy.canned = 307, {"Location": f"{proxy.url}/elsewhere"}, b""
        with pytest.raises(InvalidInput, match="follows no redirect"):
            client.get("/identity")
        assert proxy.requests == 1
        proxy.canned = 200, {}, b"<html>Sign in to the hotel's network</html>"
        with pytest.raises(Unreachable, match="not an AideMemo server"):
            client.get("/identity")


@pytest.mark.interop
def test_a_certificate_is_trusted_only_through_ssl_cert_file(member, url, tmp_path, monkeypatch):
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key -out cert -addext"
    subprocess.run([*make.split(), "subjectAltName=IP:127.0.0.1"], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert", "key")
    with Proxy(url, tls) as secure:
        with pytest.raises(Unreachable, match=r"(?i)certificate"):
            member("codex", through=secure).act("list")
        assert secure.requests == 0
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
        assert member("codex", through=secure).act("list")["actor_id"] == "codex"


def test_a_shift_from_the_shell(cli, member, monkeypatch):
    codex, oncall = member("codex"), member("oncall")
    sender = "--store", codex.store.location, "handoff", "--remote-profile", "codex"
    line = cli(*sender, "send", "oncall", codex.start(), "--focus", "Watch p99").splitlines()[0]
    handoff_id = line.split()[2]
    assert line == f"Sent handoff {handoff_id} to oncall [committed]"
    assert "names the actor" in cli.error(*sender, "inbox", "--actor-id", "oncall")
    assert "for local handoffs" in cli.error(*sender, "run", "codex-one")

    monkeypatch.setenv("AIDEMEMO_STORE", str(oncall.store.location))
    monkeypatch.setenv("AIDEMEMO_REMOTE_PROFILE", "oncall")
    assert "New for oncall from codex" in cli("handoff", "watch", "--once")
    assert "focus=Watch p99" in cli("handoff", "inbox")
    assert "Watch p99" in cli("handoff", "packet", handoff_id)
    session = cli("handoff", "accept", handoff_id).split("'")[-2]
    monkeypatch.setenv("AIDEMEMO_SESSION_ID", session)
    assert "count=1" in cli("handoff", "heartbeat", handoff_id)
    cli("handoff", "ask", handoff_id, "Which region?")
    assert "next=answer_question" in cli(*sender, "board")
    cli(*sender, "answer", handoff_id, "All")
    result = "--outcome", "succeeded", "--result-fact-id", cli.add("p99 is 180 ms")
    assert "status=completed" in cli("handoff", "return", handoff_id, *result)

    assert "\n  p99 is 180 ms\n" in cli(*sender, "outbox")
    cli(*sender, "reject", handoff_id, "--reason", "Too short a window")
    cli(*sender, "send-back", handoff_id)
    cli(*sender, "reassign", handoff_id, "--to", "bob")
    assert "codex -> bob" in cli(*sender, "show", handoff_id)
    assert cli.json(*sender, "cancel", handoff_id)["assignments"][0]["state"] == "cancelled"


def test_an_undelivered_send_says_so_and_arrives_once_even_late(cli, member, proxy, hub, clock):
    codex = member("codex", through=proxy)
    send = "--store", codex.store.location, "handoff", "send", "--remote-profile", "codex"
    send += "oncall", codex.start(), "--due", "2h"
    proxy.canned = GATEWAY_DOWN
    first, again = cli.run(*send), cli.run(*send)
    assert (first.status, first.out) == (0, again.out)
    assert first.out.startswith("Queued handoff")
    assert "502 Bad Gateway" in first.err
    [file] = outbox_folder().glob("*.json")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "token-codex" not in file.read_text()
    publish = "replica", "publish", "--remote-profile", "codex"
    assert cli.json(*publish)["failed"] == 1

    proxy.canned, clock.now = None, clock.now + DAY
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AIDEMEMO_NOW_MS", str(clock.now))
        assert cli.json(*publish)["published"] == 1
    assert [card.handoff.id for card in hub.handoffs.board(ANYONE).cards] == [first.out.split()[2]]
    assert cli.json("replica", "outbox") == {"count": 0, "entries": []}


def test_a_fact_that_was_purged_while_its_send_waited_stays_here(cli, member, proxy, hub, person):
    codex = member("codex", through=proxy)
    leaked = codex.remember("The code is 4711", session_id=(session := codex.start()))
    proxy.canned = GATEWAY_DOWN
    codex.send(session)
    proxy.canned = None
    codex.store.upkeep.purge.facts(person, [leaked])
    assert (
        "has been removed since" in cli.run("replica", "publish", "--remote-profile", "codex").err
    )
    assert hub.sessions.recent(ANYONE) == []
    codex.send(session)
    assert cli.json("replica", "outbox")["count"] == hub.search.find(ANYONE, "4711").total == 0


def test_a_queued_send_never_goes_to_another_project(cli, member, proxy, hub):
    proxy.canned = GATEWAY_DOWN
    queued = member("codex", through=proxy).send()
    proxy.canned = None
    elsewhere = "--token", "token-rival", "--profile", "codex", "--project-id", "bank"
    cli("auth", "login", proxy.url, *elsewhere)
    refused = cli.run("replica", "publish", "--remote-profile", "codex")
    assert refused.status == 1
    assert "written for shop" in refused.err
    assert hub.sessions.recent(ANYONE) == []
    assert [one["status"] for one in cli.json("replica", "outbox")["entries"]] == ["conflict"]
    cli("replica", "outbox", "--discard", queued["operation_id"])
    assert cli.json("replica", "outbox")["count"] == 0


def test_an_installed_entry_has_the_actor_of_the_token(cli, member, home):
    member("oncall")
    install = "mcp-install", "--target", "cursor", "--no-verify"
    remote = "--remote-profile", "oncall"
    assert "no --actor-id" in cli.error(*install, *remote, "--actor-id", "bob")
    homes = "--codex-home", home / "a", "--codex-home", home / "b"
    assert "--codex-home" in cli.error("mcp-install", "--target", "codex", *homes, *remote)
    assert cli.json(*install, *remote)["actor_id"] == "oncall"

    assert cli.json(*install)["remote_profile"] == "oncall"
    assert "names the actor" in cli.error(*install, "--actor-id", "bob")
    assert "token-oncall" not in (home / ".cursor/mcp.json").read_text()
    assert "broken_registration" not in cli.run("doctor", "--json").out
    cli("auth", "logout", "oncall")
    assert "no remote profile 'oncall'" in cli.run("doctor", "--json").out
    assert "remote_profile" not in cli.json(*install, "--remote-profile", "")


@pytest.mark.slow
async def test_an_agent_on_stdio_is_the_actor_of_the_token(cli, member, monkeypatch):
    sent, oncall = member("codex").send()["handoff_id"], member("oncall")
    async with over_stdio(oncall.store.location, remote_profile="oncall") as agent:
        await agent.handoff_inbox(action="accept", handoff_id=sent)
        fact_id = (await agent.fact_add(content="Fixed"))["id"]
        back = {"handoff_id": sent, "result_fact_id": fact_id, "outcome": "succeeded"}
        assert (await agent.handoff_inbox(action="return", **back))["outcome"] == "succeeded"
    monkeypatch.setenv("AIDEMEMO_ACTOR_ID", "bob")
    assert "is for 'oncall'" in cli.error("mcp", "--remote-profile", "oncall")


def test_a_queued_send_never_goes_out_as_someone_else(cli, member, proxy, hub):
    proxy.canned = GATEWAY_DOWN
    member("codex", through=proxy).send()
    proxy.canned = None
    other = "--token", "token-oncall", "--profile", "codex", "--project-id", "shop"
    cli("auth", "login", proxy.url, *other)
    assert "another token" in cli.run("replica", "publish", "--remote-profile", "codex").err
    assert hub.sessions.recent(ANYONE) == []


def test_the_ids_that_members_know_work_on_the_server_and_in_a_replica(cli, member, hub):
    codex, oncall = member("codex"), member("oncall")
    sent = codex.send(session := codex.start())
    oncall.act("accept", sent["handoff_id"])
    result = oncall.remember("p99 is 180 ms")
    oncall.act("return", sent["handoff_id"], result_fact_id=result, outcome="succeeded")
    shop = Caller("shop", "oncall", bound=True)
    assert hub.facts.get(shop, result).sessions == [hub.sessions.get(shop, session).id]
    with pytest.raises(NotFound):
        hub.facts.get(Caller("bank"), result)
    assert [card.handoff.session_id for card in codex.team.desk().everything] == [session]
    cli("replica", "pull", "--remote-profile", "oncall", "--replica-path", "copy.sqlite")
    for kind, given in (("fact", result), ("session", session)):
        assert given in cli("replica", "get", kind, given, "--replica-path", "copy.sqlite")

"""`mcp-serve` asks for the workbench's token unless it is told otherwise."""

import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest

from aidememo_mcp.addresses import LOOPBACK, local_token
from aidememo_mcp.tokens import bridge_token
from tests.helpers.servers import Server, reply_of, tool_call
from tests.tui.cli.conftest import bare_cli  # noqa: F401

WRITE = tool_call("fact_add", content="Deploys are on Tuesdays", source_id="shop")


@pytest.fixture
def cli(bare_cli):  # noqa: F811
    return bare_cli


@pytest.mark.slow
def test_only_its_owner_gets_in_and_needs_no_flag(cli, store, agent, home, tmp_path):
    with Server(store.location, flags=[]) as server:
        for refused in (
            server.request("POST", "/mcp", json=WRITE),
            server.request("POST", "/mcp", "guess", json=WRITE),
            server.get("/admin/status"),
            server.get("/sync/since"),
        ):
            assert refused.status_code == 401
            assert "~/.aidememo/bridge-token" in refused.text
        assert store.facts.count(agent) == 0

        token = bridge_token(home / ".aidememo")
        assert reply_of(server.request("POST", "/mcp", token, json=WRITE))["id"]
        pulled = cli.json("-s", tmp_path / "copy.sqlite", "sync", "pull", server.url)
        assert pulled["facts_inserted"] == 1
        over_http = "--target", "cursor", "--http", "--port", server.port
        assert cli.json("-s", store.location, "mcp-install", *over_http)["verified"]
        assert str(home / ".aidememo" / "bridge-token") in server.log
        assert token not in server.log


@pytest.mark.slow
def test_no_auth_admits_anyone_whatever_the_environment_says(store, monkeypatch):
    monkeypatch.setenv("AIDEMEMO_MCP_AUTH_TOKEN", "for-sync")
    with Server(store.location, flags=["--no-auth"]) as server:
        assert reply_of(server.request("POST", "/mcp", json=WRITE))["id"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--no-auth --bind 0.0.0.0", "needs an auth token"),
        ("--no-auth --auth-token otter", "not both"),
        ("--no-auth --auth-bindings-file tokens.json", "not both"),
    ],
)
def test_no_auth_is_for_loopback_and_goes_with_no_token(cli, flags, cause):
    assert cause in cli.error("mcp-serve", *flags.split())


def test_a_sync_shows_the_token_to_no_other_program(cli, store, home):
    sent = []

    class Other(BaseHTTPRequestHandler):
        def do_GET(self):
            sent.append(self.headers["Authorization"])
            self.send_response_only(401)
            self.end_headers()

        do_HEAD = do_GET

    bridge_token(home / ".aidememo")
    with HTTPServer((LOOPBACK, 0), Other) as other:
        threading.Thread(target=other.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://{LOOPBACK}:{other.server_port}"
        refusal = cli.error("-s", store.location, "sync", "pull", url)
        other.shutdown()
    assert sent == [None, None]
    assert "~/.aidememo/bridge-token" in refusal


@pytest.mark.slow
def test_another_users_bridge_is_not_shown_the_token(store, home, monkeypatch):
    token = bridge_token(home / ".aidememo")
    with Server(store.location, flags=[]) as server:
        assert local_token(server.url) == token
        me = os.getpid()
        monkeypatch.setattr(psutil.Process, "username", lambda one: str(one.pid == me))
        assert local_token(server.url) is None

"""The HTTP bridge, on loopback ports that these tests open themselves."""

import json
import socket
import subprocess
import time
from contextlib import ExitStack, asynccontextmanager, closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import httpx2
import pytest
from mcp.client.streamable_http import streamable_http_client

from aidememo_mcp.addresses import LOOPBACK, BridgeAddress, listen
from aidememo_mcp.http import HttpBridge
from aidememo_mcp.tokens import bridge_token
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, Unavailable
from aidememo_store.base.limits import REQUEST_BYTES
from aidememo_store.base.settings import personal_store
from aidememo_store.store import Store
from tests.helpers.servers import tool_call
from tests.helpers.support import AIDEMEMO
from tests.mcp.agents import Agent, Refused

PING = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})


@pytest.fixture
def address(home):
    with ExitStack() as stack:
        store = stack.enter_context(Store(personal_store()))
        bridge = HttpBridge(store, Caller(), *listen(LOOPBACK, 0, bridge_token(home)))
        bridge.start()
        stack.callback(bridge.stop)
        yield bridge.address


@asynccontextmanager
async def over_http(address, *identity):
    async with (
        httpx2.AsyncClient(headers=address.headers, trust_env=False) as http,
        Agent(streamable_http_client(address.url(*identity), http_client=http)) as agent,
    ):
        yield agent


def status_of(address, headers):
    usual = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    with closing(HTTPConnection(address.host, address.port, timeout=30)) as connection:
        connection.request("POST", "/mcp", PING, usual | headers)
        return connection.getresponse().status


async def test_the_address_carries_the_source_and_the_actor(address):
    async with (
        over_http(address, "project:shop", "a&b") as shop,
        over_http(address, "blog") as blog,
    ):
        added = await shop.fact_add(content="Redis is slow")
        assert (added["source_id"], added["actor_id"]) == ("project:shop", "a&b")
        assert [(await agent.search(query="redis"))["total"] for agent in (shop, blog)] == [1, 0]


async def test_a_fact_keeps_its_readers(address):
    async with over_http(address) as agent:
        author = {"sourceId": "shop", "actor_id": "one"}
        await agent.fact_add(content="Redis is mine", visibility="private", **author)
        await agent.fact_add(content="Redis is ours", shared_with=["two"], **author)
        for actor, total in {"one": 2, "two": 1, "three": 0}.items():
            found = await agent.search(query="redis", source_id="shop", actor_id=actor)
            assert found["total"] == total


async def test_the_personal_store_refuses_a_call_without_a_source(address):
    async with over_http(address) as agent:
        for blank in ({}, {"source_id": " "}):
            with pytest.raises(Refused, match=r"invalid_input: .*must name its source"):
                await agent.search(query="redis", **blank)
        assert (await agent.search(query="redis", source_id="shop"))["results"] == []


async def test_mcp_serve_answers_on_the_port_that_it_prints_and_stops_cleanly(store):
    command = [AIDEMEMO, "mcp-serve", store.location, "--port", "0", "--auth-token", "fake"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = urlsplit(server.stderr.readline().split()[-1]).port
            async with over_http(BridgeAddress(LOOPBACK, port, "fake")) as agent:
                added = await agent.fact_add(content="Redis is slow")
        finally:
            server.terminate()
        assert (server.stderr.read(), server.wait()) == ("", 0)
    assert store.facts.get(Caller(), added["id"]).source_id is None


def test_only_the_token_gets_in(address):
    given = ["", "Bearer", "Bearer wrong", "Bearer é", f"Basic {address.token}"]
    assert {status_of(address, {"Authorization": value}) for value in given} == {401}
    assert status_of(address, address.headers) == 200


def test_a_foreign_host_or_origin_or_a_huge_body_is_refused(address):
    for headers, expected in [
        ({"Host": "other.example"}, 421),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": f"http://localhost:{address.port - 1}"}, 403),
        ({"Origin": f"http://localhost:{address.port}"}, 200),
        ({"Content-Length": str(REQUEST_BYTES + 1)}, 413),
    ]:
        assert status_of(address, address.headers | headers) == expected


def test_a_busy_port_names_its_holder(address):
    assert status_of(address, {}) == 401
    with pytest.raises(Unavailable, match="in use by another AideMemo"):
        listen(LOOPBACK, address.port, None)
    with socket.create_server((LOOPBACK, 0)) as silent:
        port = silent.getsockname()[1]
        with pytest.raises(Unavailable, match=f"port {port} is in use by another program"):
            listen(LOOPBACK, port, None)


@pytest.mark.parametrize(
    ("host", "port", "token", "message"),
    [
        ("0.0.0.0", 0, None, "needs an auth token"),
        ("::", 0, None, "needs an auth token"),
        (LOOPBACK, 0, " ", "token is blank"),
        (LOOPBACK, 70_000, None, "between 0 and 65535"),
        ("not an address", 0, None, "not an IP address"),
    ],
)
def test_a_bad_bind_is_refused_before_any_socket_opens(monkeypatch, host, port, token, message):
    monkeypatch.setattr(socket, "socket", lambda *_: pytest.fail("a socket was opened"))
    with pytest.raises(InvalidInput, match=message):
        listen(host, port, token)


def test_a_bridge_that_never_started_gives_its_port_back(store):
    listener, address = listen(LOOPBACK, 0, None)
    HttpBridge(store, Caller(), listener, address).stop()
    assert listener.fileno() == -1


def test_the_token_is_made_once_and_for_its_owner_only(home):
    assert bridge_token(home) == bridge_token(home)
    assert [file.stat().st_mode & 0o777 for file in home.iterdir()] == [0o600]


def test_a_bridge_without_a_token_refuses_what_comes_through_a_proxy(store):
    bridge = HttpBridge(store, Caller(), *listen(LOOPBACK, 0, None))
    bridge.start()
    try:
        sent = {}, {"X-Forwarded-For": "203.0.113.9"}
        assert [status_of(bridge.address, headers) for headers in sent] == [200, 403]
    finally:
        bridge.stop()


@pytest.mark.slow
def test_an_idle_connection_outlasts_a_clients_use_of_it(address):
    with closing(HTTPConnection(LOOPBACK, address.port)) as connection:
        for pause in 0, httpx2.Limits().keepalive_expiry + 1:
            time.sleep(pause)
            connection.request("GET", "/health", headers=address.headers)
            with connection.getresponse() as reply:
                assert (reply.status, reply.will_close) == (200, False)
                reply.read()


async def test_a_slip_in_the_address_is_pointed_out(address):
    async with over_http(address, "project:shop") as shop, over_http(address, "shop") as slip:
        await shop.fact_add(content="Redis is slow")
        assert "Did you mean 'project:shop'?" in str(await slip.search(query="redis"))
    call = json.dumps(tool_call("fact_add", content="Redis is mine"))
    headers = {"Authorization": f"Bearer {address.token}", "Content-Type": "application/json"}
    with closing(HTTPConnection(address.host, address.port, timeout=30)) as connection:
        connection.request("POST", "/mcp?source_id=shop&actor=one", call, headers)
        assert "did you mean actor_id" in connection.getresponse().read().decode()

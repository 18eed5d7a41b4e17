"""Tokens, revocation and the routes beside /mcp, on loopback ports that these tests open."""

import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx2
import pytest

from aidememo_mcp.access import Access
from aidememo_mcp.addresses import LOOPBACK, listen
from aidememo_mcp.http import HttpBridge
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import StoreError, Unavailable
from aidememo_store.base.limits import REQUEST_BYTES
from tests.helpers.servers import reply_of, tool_call
from tests.helpers.support import ANYONE, add

SHOP = {"token": "shop-secret", "source_id": "shop", "actor_id": "codex"}
BLOG = {"token": "blog-secret", "source_id": "blog", "actor_id": "claude"}
ROUTES = "/mcp", "/health", "/admin/status", "/sync/since", "/v1/projects/shop/identity", "/other"


@pytest.fixture
def secret(tmp_path):
    def write(content, name="secret"):
        (path := tmp_path / name).touch(0o600)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    return write


@pytest.fixture
def serve(store):
    """Gives a client that sends no Accept header, as AideMemo's do not."""

    def serve(access, token=None):
        bridge = HttpBridge(store, Caller(), *listen(LOOPBACK, 0, None), access=access)
        bridge.start()
        stack.callback(bridge.stop)
        url = f"http://{bridge.address.authority}"
        client = httpx2.Client(base_url=url, trust_env=False, verify=False, timeout=30)
        client.headers = bearer(token) if token else {}
        return stack.enter_context(client)

    with ExitStack() as stack:
        yield serve


@pytest.fixture
def shop(serve, secret):
    return serve(Access.chosen(secret({"tokens": [SHOP, BLOG]}), None, None), SHOP["token"])


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def admits(access, token):
    return access.admit(f"Bearer {token}", ANYONE) is not None


def test_flags_come_before_variables_and_bindings_before_a_token(secret, monkeypatch):
    def winners(*flags):
        access = Access.chosen(*flags)
        tokens = "shop-secret", "flag", "file", "blog-secret", "variable"
        return [token for token in tokens if admits(access, token)]

    token_file = secret("\ufeff file\r\n", "token")
    assert Access.chosen(None, None, None) is None
    monkeypatch.setenv("AIDEMEMO_MCP_AUTH_TOKEN", "variable")
    assert winners(None, None, None) == ["variable"]
    monkeypatch.setenv("AIDEMEMO_MCP_AUTH_BINDINGS_FILE", str(secret([BLOG], "blog")))
    assert winners(None, None, None) == ["blog-secret"]
    assert winners(None, None, token_file) == ["file"]
    assert winners(None, "flag", token_file) == ["flag"]
    assert winners(secret([SHOP]), None, None) == ["shop-secret"]
    for flags in ("flag", None), (None, token_file):
        with pytest.raises(StoreError, match="not both"):
            Access.chosen(secret([SHOP]), *flags)


def test_a_blank_token_never_opens_the_server(secret, monkeypatch):
    monkeypatch.setenv("AIDEMEMO_MCP_AUTH_TOKEN", "")
    for flags in (" ", None), (None, secret("\n")), (None, None):
        with pytest.raises(StoreError, match="is blank"):
            Access.chosen(None, *flags)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"tokens": [{"token": "shop-secret"', "is not JSON"),
        ({"tokens": []}, "at least one entry"),
        ({"shop-secret": "shop"}, "at least one entry"),
        (["shop-secret"], "entry 1 .* token must be"),
        ([BLOG, SHOP | {"source_id": " "}], "entry 2 .* source_id must be"),
        ([SHOP | {"actor_id": 7}], "actor_id must be"),
        ([SHOP | {"token": "shop-secret\nx"}], "one line of ASCII"),
        ([SHOP, BLOG | {"token": " shop-secret "}], "entry 2 .* repeats"),
    ],
)
def test_bad_bindings_are_refused_without_showing_a_token(secret, content, message):
    with pytest.raises(StoreError, match=message) as refusal:
        Access.chosen(secret(content), None, None)
    assert "shop-secret" not in str(refusal.value)


@pytest.mark.parametrize("mode", [0o640, 0o604, 0o620])
def test_a_file_that_others_can_read_or_change_is_refused(secret, mode):
    (path := secret([SHOP])).chmod(mode)
    for flags in (path, None, None), (None, None, path):
        with pytest.raises(StoreError, match="chmod 600"):
            Access.chosen(*flags)


def test_a_token_can_come_through_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe", 0o600)
    threading.Thread(target=pipe.write_text, args=["piped\n"]).start()
    assert admits(Access.chosen(None, None, pipe), "piped")


def test_an_edit_revokes_at_the_next_request(secret):
    bound = Access.chosen(secret([SHOP, BLOG]), None, None)
    single = Access.chosen(None, None, secret("old", "token"))
    secret([BLOG])
    secret("new", "token")
    assert [admits(bound, one["token"]) for one in (SHOP, BLOG)] == [False, True]
    assert [admits(single, token) for token in ("old", "new")] == [False, True]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.unlink(), "cannot read"),
        (lambda path: path.write_text(path.read_text()[:-1]), "not JSON"),
        (lambda path: path.write_bytes(b"\xff\xff"), "not text"),
        (lambda path: path.chmod(0o644), "others can read"),
    ],
)
def test_a_broken_file_admits_nobody_and_is_logged_once(secret, caplog, damage, cause):
    access = Access.chosen(path := secret([SHOP]), None, None)
    damage(path)
    assert not any(admits(access, "shop-secret") for _ in range(3))
    [record] = caplog.records
    assert cause in record.message
    secret([SHOP]).chmod(0o600)
    assert admits(access, "shop-secret")
    assert "shop-secret" not in caplog.text


def test_every_route_is_behind_the_token_and_the_other_checks(shop, caplog):
    caplog.set_level("DEBUG", "aidememo_mcp")
    for headers, status in [
        (bearer("shop-secre"), 401),
        ({"Host": "other.example"}, 421),
        ({"Origin": "http://other.example"}, 403),
    ]:
        assert {shop.get(path, headers=headers).status_code for path in ROUTES} == {status}
    refused = shop.get("/v1/projects/shop/identity", headers=bearer("wrong"))
    assert refused.json()["error"]["code"] == "unauthorized"
    huge = (b" " * REQUEST_BYTES for _ in range(2))
    assert shop.post("/v1/projects/shop/sessions", content=huge).status_code == 413
    assert "shop-secre" not in caplog.text


def test_a_bound_token_writes_as_itself_and_as_nobody_else(shop, store):
    def post(tool, path="/mcp", /, **arguments):
        return shop.post(path, json=tool_call(tool, **arguments))

    added = reply_of(post("fact_add", content="Mine", source_id=" shop ", actor_id=None))
    assert (added["source_id"], added["actor_id"]) == ("shop", "codex")
    session = reply_of(post("workflow_start", title="Work"))["session_id"]
    head = store.changes.head()
    for response in (
        post("fact_add", content="x", source_id="blog"),
        post("search", query="x", actor_id="claude"),
        post("search", "/mcp?source_id=blog", query="x"),
        post("fact_add_many", items=[{"content": "x"}, {"content": "y", "actor_id": "claude"}]),
        post("fact_add_many", items=[{"content": "x", "source_id": "blog"}]),
        post("handoff", session=session, to_actor="oncall", from_actor="claude", dispatch=True),
    ):
        assert (response.status_code, response.json()["error"]["code"]) == (200, -32602)
    assert store.changes.head() == head


def test_plain_json_rpc_needs_no_handshake(serve):
    client = serve(Access.by_token(None))

    def post(method, **more):
        return client.post("/mcp", json={"jsonrpc": "2.0", "method": method, **more})

    assert reply_of(client.post("/mcp", json=tool_call("search", query="initialize")))["total"] == 0
    for params in {"clientInfo": {"name": "sdk"}}, None:
        greeting = post("initialize", id=1, params=params).json()["result"]
        assert greeting["protocolVersion"] == "2025-06-18"
    assert post("notifications/initialized").status_code == 204
    assert post("ping", id="a").json() == {"jsonrpc": "2.0", "id": "a", "result": {}}
    assert post("other", id=2).json()["error"]["code"] == -32601
    garbled = client.post(
        "/mcp", content='"initialize"{', headers={"Content-Type": "application/json"}
    )
    assert garbled.json()["error"]["code"] == -32700


def test_status_and_sync_are_for_the_administrator(serve, shop, store, agent):
    assert shop.get("/health").json() == {"status": "ok", "semantic_prewarm": "disabled"}
    assert {shop.get(path).status_code for path in ("/admin/status", "/sync/since")} == {403}
    admin = serve(Access.by_token("admin"), "admin")
    health, status = admin.get("/health").json(), admin.get("/admin/status").json()
    assert status == health | {"request_count": 2}
    assert (status["auth_mode"], status["store_path"]) == ("bearer", str(store.location))

    add(store, agent, "Of the shop")
    add(store, Caller("blog"), "Of the blog")
    page = admin.get("/sync/since", params={"source_id": "blog"})
    assert page.headers["content-type"] == "application/x-ndjson"
    header, fact, cursor = map(json.loads, page.text.splitlines())
    assert (header["kind"], fact["data"]["content"]) == ("header", "Of the blog")
    assert len(admin.get("/sync/since", params={"fact": cursor["fact"]}).text.splitlines()) == 2
    for query in {"fact": "no-ulid"}, {"limit": "-1"}:
        assert admin.get("/sync/since", params=query).status_code == 400


def test_a_tenant_is_not_told_where_the_store_is(shop, store, caplog):
    store.close()
    store.location.unlink()
    health = shop.get("/health")
    refusal = reply_of(shop.post("/mcp", json=tool_call("fact_add", content="x")))
    assert (health.status_code, refusal["error_kind"]) == (503, Unavailable.kind)
    assert str(store.location) not in health.text + refusal["message"]
    assert str(store.location) in caplog.text


def test_calls_that_wait_do_not_stall_the_others(shop, store, agent, monkeypatch):
    """More writers than the bridge has threads wait for the store, and one read never ends."""
    add(store, agent, "Redis is slow")
    entered, finished = threading.Semaphore(0), threading.Event()

    def counted(method, then=lambda: None):
        def run(*arguments, **more):
            entered.release()
            then()
            return method(*arguments, **more)

        return run

    monkeypatch.setattr(store.facts, "add", counted(store.facts.add))
    monkeypatch.setattr(store.search.totals, "run", counted(store.search.totals.run, finished.wait))
    calls = [tool_call("aggregate", query="*")]
    calls += [tool_call("fact_add", content=f"Note {n}") for n in range(24)]
    with ThreadPoolExecutor(len(calls)) as pool, store.facts.atomically():
        waiting = [pool.submit(shop.post, "/mcp", json=call) for call in calls]
        try:
            assert all(entered.acquire(timeout=20) for _ in range(17))
            found = shop.post("/mcp", json=tool_call("search", query="redis"), timeout=10)
            assert (reply_of(found)["total"], shop.get("/health").status_code) == (1, 200)
            assert not any(call.done() for call in waiting)
        finally:
            finished.set()
    assert not any("error_kind" in reply_of(call.result()) for call in waiting)

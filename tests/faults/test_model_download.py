"""The model comes from a stand-in for the hub, on loopback, which misbehaves."""

import hashlib
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.helpers.support import AIDEMEMO, add
from tests.mcp.agents import over_stdio

pytestmark = pytest.mark.slow


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        revision, _, file = self.path.partition("/resolve/")[2].partition("/")
        self.server.asked.add((revision, self.headers["User-Agent"]))
        self.data = (self.server.folder / file).read_bytes()
        self.send_response(200)
        if self.server.fault != "login page":
            self.send_header("X-Repo-Commit", "0" * 40 if revision == "main" else revision)
            self.send_header("ETag", f'"{hashlib.sha256(self.data).hexdigest()}"')
        self.send_header("Content-Length", str(len(self.data)))
        self.end_headers()

    def do_GET(self):
        if "/resolve/" not in self.path:
            return self.send_error(404)
        self.do_HEAD()
        spoilt = {"cut off": b"", "garbled": bytes(len(self.data))}
        return self.wfile.write(spoilt.get(self.server.fault, self.data))

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(model_folder, home, monkeypatch):
    for name in list(os.environ):
        if name.startswith("HF_") or name.lower().endswith("_proxy") or name == "XDG_CACHE_HOME":
            monkeypatch.delenv(name)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.asked = model_folder, set()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AIDEMEMO_MODEL", "some/model")
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_a_failure_is_named_and_the_next_try_starts_clean(store, agent, hub, home):
    add(store, agent, "Redis is slow")
    command = [AIDEMEMO, "--store", store.location, "vector-rebuild"]
    for hub.fault, cause in [
        ("login page", "Error: cannot fetch some/model"),
        ("cut off", "Error: cannot fetch some/model"),
        ("garbled", "Error: cannot load"),
    ]:
        done = subprocess.run(command, capture_output=True, text=True)
        assert (done.returncode, "Traceback" in done.stderr) == (1, False)
        assert done.stderr.splitlines()[-1].startswith(cause)
    hub.fault = None
    assert subprocess.check_output(command, text=True).startswith("Embedded 1 fact")
    assert not list(home.rglob("deviceid")), "ONNX Runtime's telemetry is on"


def test_the_default_model_is_pinned_and_no_request_names_the_agent(store, hub, monkeypatch):
    hub.fault = None
    monkeypatch.delenv("AIDEMEMO_MODEL")
    monkeypatch.setenv("AI_AGENT", "claude-code")
    subprocess.run([AIDEMEMO, "--store", store.location, "vector-rebuild"], check=True)
    [(revision, user_agent)] = hub.asked
    assert (len(revision), "agent/" in user_agent) == (40, False)


async def test_an_agent_writes_and_searches_by_keyword_and_is_told_why(store, hub):
    hub.fault = "login page"
    async with over_stdio(store.location) as agent:
        await agent.fact_add(content="Redis is slow")
        for _ in range(10_000):
            if "cannot fetch some/model" in str(reply := await agent.search(query="redis")):
                break
    assert (reply["total"], "cannot fetch some/model" in str(reply)) == (1, True)

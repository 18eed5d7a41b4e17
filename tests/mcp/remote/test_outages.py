"""Two stores and a real server, which dies before or just after every step."""

import json
import os
import subprocess

import pytest

from aidememo_mcp.remote.profiles import login
from aidememo_store.store import Store
from tests.helpers.servers import Server
from tests.helpers.support import AIDEMEMO, ANYONE
from tests.mcp.remote.members import BINDINGS
from tests.mcp.remote.proxy import Proxy

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("mishap", ["down", "reply lost", "client killed"])
def test_a_round_trip_ends_with_one_handoff_and_one_result(either_database, tmp_path, mishap):
    def start(name, *words, **env):
        command = AIDEMEMO, "--store", tmp_path / f"{name}.sqlite", "--json", *words
        env = os.environ | {"AIDEMEMO_REMOTE_PROFILE": name} | env
        pipe = subprocess.PIPE
        return subprocess.Popen(command, env=env, stdout=pipe, stderr=pipe, text=True)

    def run(name, *words, **env):
        out, err = (process := start(name, *words, **env)).communicate()
        assert process.returncode == 0, err
        return json.loads(out)

    def survive(name, *words):
        """Runs a step into the mishap, restarts the server, and runs the step again."""
        if mishap == "down":
            server.kill()
        elif mishap == "reply lost":
            proxy.lose_next_reply(server.kill)
        else:
            proxy.lose_next_reply(lambda: (client.kill(), server.kill()))
        out, err = (client := start(name, *words)).communicate()
        assert client.returncode != 0 or json.loads(out)["queued"], err
        server.restart()
        return run(name, *words)

    with Server(either_database, BINDINGS) as server, Proxy(server.url) as proxy:
        for name in ("codex", "oncall"):
            login(server.url if mishap == "down" else proxy.url, f"token-{name}", name, "shop")
        session = run("codex", "workflow", "start", "Fix Redis timeout")["session_id"]
        sent = survive("codex", "handoff", "send", "oncall", session, "--due", "2h")
        handoff_id = sent["handoff_id"]
        accepted = survive("oncall", "handoff", "accept", handoff_id)
        survive("oncall", "handoff", "ask", handoff_id, "Which region?")
        survive("codex", "handoff", "answer", handoff_id, "All")
        fact_id = run("oncall", "fact", "add", "p99 is 180 ms", **accepted["resume"]["env"])["id"]
        result = "--outcome", "succeeded", "--result-fact-id", fact_id
        returned = survive("oncall", "handoff", "return", handoff_id, *result)
        survive("codex", "handoff", "approve", handoff_id, "--reason", "Good")
        assert {one["recovered"] for one in (sent, accepted, returned)} == {mishap != "down"}
        assert run("codex", "replica", "publish")["attempted"] == 0
        [listed] = run("codex", "handoff", "outbox")["assignments"]
        assert listed["record"]["result"]["content"] == "p99 is 180 ms"

    with Store(either_database) as hub:
        [card] = hub.handoffs.board(ANYONE, include_completed=True).cards
        # Accept, ask, answer, return and approve, once each.
        assert (card.handoff.id, card.handoff.state) == (handoff_id, "approved")
        assert (card.handoff.attempt_count, card.handoff.revision) == (1, 5)
        assert len(hub.sessions.recent(ANYONE)) == 1
        assert [len(hub.facts.history(ANYONE, f.id)) for f in hub.facts.newest(ANYONE)] == [1] * 5

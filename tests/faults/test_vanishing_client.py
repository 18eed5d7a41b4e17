"""A client goes away in the middle of a call."""

import json
import socket
import struct
import subprocess

import pytest

from tests.helpers.servers import Server, reply_of, tool_call
from tests.helpers.support import AIDEMEMO, ANYONE

pytestmark = pytest.mark.slow

BATCH = tool_call("fact_add_many", items=[{"content": f"Fact {n}"} for n in range(300)])


def post_and_vanish(server, path, share):
    body = json.dumps(BATCH).encode()
    head = (
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        f"Authorization: Bearer token\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", server.port)) as client:
        client.sendall(head.encode() + body[: int(len(body) * share)])
        # By the time that this is answered, the server has begun on the other.
        server.get("/health")
        client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def test_over_http_a_call_is_whole_or_absent_and_the_log_stays_clean(store):
    with Server(store.location, {"token": ("shop", "codex")}) as server:
        for path in ("/mcp", "/v1/projects/shop/facts"):
            post_and_vanish(server, path, 0.5)
        assert store.facts.count(ANYONE) == 0
        post_and_vanish(server, "/mcp", 1)
        assert store.facts.count(ANYONE) in (0, 300)
        # Not knowing, the client sends it again.
        assert "error_kind" not in reply_of(server.request("POST", "/mcp", "token", json=BATCH))
        assert store.facts.count(ANYONE) == 300
        assert "Traceback" not in server.log


@pytest.mark.parametrize(("sent", "stored"), [(0.5, 0), (1, 300)])
@pytest.mark.usefixtures("either_way")
def test_over_stdio_the_server_finishes_a_whole_call_and_ends_quietly(store, sent, stored):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([AIDEMEMO, "--store", store.location, "mcp"], **pipes) as server:
        server.stdout.close()
        line = json.dumps(BATCH).encode() + b"\n"
        server.stdin.write(line[: int(len(line) * sent)])
        server.stdin.close()
        assert (server.stderr.read(), server.wait(60)) == (b"", 0)
    assert store.facts.count(ANYONE) == stored

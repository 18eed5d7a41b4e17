"""What only a real process shows: imports, signals and pipes."""

import json
import os
import signal
import socket
import sqlite3
import subprocess
from contextlib import closing
from http.client import HTTPConnection
from subprocess import PIPE
from urllib.parse import urlsplit

import pytest

from tests.helpers.support import AIDEMEMO

HEAVY = {"sqlmodel", "sqlalchemy", "numpy", "textual"}
INITIALIZE = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {}}) + "\n"


def run_traced(*words, stdin="", **env):
    """A command's output, and the packages that it imported."""
    done = subprocess.run(
        [AIDEMEMO, *words],
        input=stdin,
        env=os.environ | env | {"PYTHONPROFILEIMPORTTIME": "1"},
        capture_output=True,
        text=True,
        check=True,
    )
    return done.stdout, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_loads_no_database():
    page, imported = run_traced("--help")
    assert "handoff" in page
    assert "cyclopts" in imported
    assert imported.isdisjoint(HEAVY)


def test_the_handshake_loads_no_database_and_logs_stay_off_stdout():
    replies, imported = run_traced("mcp", stdin=INITIALIZE, AIDEMEMO_LOG="debug")
    assert json.loads(replies)["result"]["serverInfo"]["name"] == "aidememo"
    assert imported.isdisjoint(HEAVY)


def test_a_piped_write_loads_only_the_store(cli):
    _, imported = run_traced("fact", "add", "Pool is 32")
    assert "sqlmodel" in imported
    assert imported & {"onnxruntime", "textual", "rich.console", "mcp", "alembic"} == set()


def test_a_failing_command_prints_its_report_into_a_pipe_before_the_error(cli, store):
    cli.add("Redis times out")
    with closing(sqlite3.connect(store.location)) as database:
        database.executescript("DELETE FROM am_counts")
    command = [AIDEMEMO, "--json", "doctor", "--verify"]
    done = subprocess.run(command, stdout=PIPE, stderr=subprocess.STDOUT, text=True)
    report, _, error = done.stdout.partition("Error: ")
    assert json.loads(report)["integrity"]["ok"] is False
    assert (done.returncode, error) == (1, "the store did not pass the check\n")


def test_a_closed_pipe_is_quiet(cli):
    cli.add("Pool is 32")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([AIDEMEMO, "fact", "list"], stdout=writer, stderr=PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_ctrl_c_is_quiet():
    with subprocess.Popen([AIDEMEMO, "mcp"], stdin=PIPE, stdout=PIPE, stderr=PIPE) as server:
        server.stdin.write(INITIALIZE.encode())
        server.stdin.flush()
        server.stdout.readline()
        server.send_signal(signal.SIGINT)
        assert (server.wait(timeout=20), server.stderr.read()) == (-signal.SIGINT, b"")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_mcp_serve_needs_its_token_and_stops_cleanly(cli, monkeypatch, stop):
    monkeypatch.setenv("AIDEMEMO_MCP_AUTH_TOKEN", "otter")
    params = {"name": "aidememo_fact_add", "arguments": {"content": "Over HTTP"}}
    call = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    with subprocess.Popen([AIDEMEMO, "mcp-serve", "-p", "0"], stderr=PIPE, text=True) as server:
        try:
            url = urlsplit(server.stderr.readline().split()[-1])
            for token, status in (("wrong", 401), ("otter", 200)):
                client = HTTPConnection(url.netloc, timeout=20)
                client.request(
                    "POST", url.path, call, headers | {"Authorization": f"Bearer {token}"}
                )
                assert client.getresponse().status == status
                client.close()
        finally:
            server.send_signal(stop)
        assert (server.wait(timeout=20), server.stderr.read()) == (0, "")
    assert [fact["actor_id"] for fact in cli.json("fact", "list")] == ["codex"]


def test_a_busy_port_creates_no_store(bare_cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "in use" in bare_cli.error("mcp-serve", "new.sqlite", "--port", port)
    assert not (tmp_path / "new.sqlite").exists()

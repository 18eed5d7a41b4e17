"""An agent's connection outlives its daemon."""

import json
import os
import random
import shutil
import socket
import sqlite3
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from aidememo_mcp.daemon import address, client, control, wire
from aidememo_store.base.caller import Caller
from aidememo_store.base.settings import personal_store
from aidememo_store.memory.facts.tables import occurrences
from aidememo_store.store import Store
from aidememo_store.work.handoffs.machine import ClaimHolder
from aidememo_store.work.handoffs.values import Brief
from tests.daemon.clients import DIRECT, LineAgent, command, kill_the_daemon
from tests.generators.greetings import OPENINGS, requests
from tests.helpers.history import repository
from tests.helpers.stand_in import eventually
from tests.helpers.support import AIDEMEMO


@pytest.fixture(autouse=True)
def in_the_shop(daemon_allowed, store, monkeypatch):
    monkeypatch.setenv("AIDEMEMO_STORE", str(store.location))
    monkeypatch.setenv("AIDEMEMO_SOURCE_ID", "shop")


def writings(store):
    """Each fact's text, as often as it was written."""
    texts = {fact.num: fact.content for fact in store.facts.newest(Caller())}
    with store._db.read() as tx:
        return sorted(
            texts[row[0]]
            for row in tx.rows(occurrences.select().with_only_columns(occurrences.c.fact_num))
        )


@contextmanager
def locked(store):
    with closing(sqlite3.connect(store.location)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def daemon_that(*frames):
    """A stand-in, which takes one request and its input, sends these frames and hangs up."""

    def serve():
        with listener.accept()[0] as connection:
            Path(address.socket_path()).unlink()
            (link := wire.Link(connection)).send(wire.READY)
            link.receive()
            link.send(wire.WANT_INPUT)
            link.receive()
            for frame in frames:
                link.send(*frame) if frame else done.wait(30)

    Path(address.folder()).mkdir(0o700, parents=True)
    handle, done = address.open_folder(), threading.Event()
    with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor() as pool:
        listener.bind(address.shortened(address.socket_path(), handle))
        os.close(handle)
        listener.listen()
        serving = pool.submit(serve)
        yield
        done.set()
        serving.result()


@pytest.mark.parametrize("opening", OPENINGS[-2:], ids=["handshake", "stateless"])
def test_the_greeting_before_the_daemon_is_ready_is_the_servers_own(opening):
    lines = "\n".join(map(json.dumps, requests(opening)))

    def replies(**env):
        _, output, _ = command("mcp", "--tools", "core", given=lines, **env)
        return sorted(map(json.loads, output.splitlines()), key=lambda reply: reply["id"])

    assert replies() == replies(**DIRECT) == replies()


def test_it_greets_while_the_daemon_cannot_answer(daemon):
    daemon.suspend()
    with LineAgent() as agent:
        try:
            agent.greet().ask("tools/list")
            assert len(agent.read()["result"]["tools"]) > 30
        finally:
            daemon.resume()
        assert agent.call("fact_add", content="Whose?")["actor_id"] == "codex"


def test_a_session_a_claim_and_an_actor_survive_kill_9(store):
    sender = Caller("shop", "claude")
    sent = store.handoffs.dispatch(
        sender, Brief(store.sessions.start(sender, "T").session.id, "codex")
    ).handoff
    with LineAgent() as worker, LineAgent() as starter:
        held = worker.greet().call("handoff_inbox", action="accept", handoff_id=sent.id)
        claim_id = held["assignment"]["claim_id"]
        assert f"-{worker.process.pid}@" in claim_id
        session = starter.greet("claude-code").call("workflow_start", title="Other")["session_id"]
        kill_the_daemon()
        assert store.handoffs.claim_files.holder(claim_id) is ClaimHolder.RUNNING
        result = worker.added("It was DNS")
        assert (result.sessions, result.actor_id) == ([sent.session_id], "codex")
        other = starter.added("Something else")
        assert (other.sessions, other.actor_id) == ([session], "claude")
        answer = {"handoff_id": sent.id, "outcome": "succeeded", "result_fact_id": result.id}
        assert worker.call("handoff_inbox", action="return", **answer)
        assert store.handoffs.claim_files.holder(claim_id) is not ClaimHolder.RUNNING


@pytest.mark.parametrize(
    "change", ["rm -r shop", "mv shop moved", "echo '[[' > home/.aidememo/config.toml"]
)
def test_the_next_daemon_keeps_the_store_and_the_source(tmp_path, monkeypatch, change):
    for name in ("AIDEMEMO_STORE", "AIDEMEMO_SOURCE_ID"):
        monkeypatch.delenv(name)
    with LineAgent(cwd=repository(tmp_path / "shop")) as agent:
        session = agent.call("workflow_start", title="Fix it")["session_id"]
        command("config", "set", "store.path", tmp_path / "other.sqlite")
        subprocess.run(change, shell=True, check=True)
        kill_the_daemon()
        added = agent.call("fact_add", content="It was DNS")
    with Store(personal_store()) as personal:
        fact = personal.facts.get(Caller(), added["id"])
    assert (fact.source_id, fact.sessions) == ("project:shop", [session])


def test_a_folder_whose_name_is_not_utf_8_is_kept(store, tmp_path):
    (folder := tmp_path / os.fsdecode(b"caf\xe9")).mkdir()
    with LineAgent(cwd=folder) as agent:
        session = agent.call("workflow_start", title="Fix it")["session_id"]
        control.stop()
        assert agent.added("It was DNS").sessions == [session]


@pytest.mark.slow
def test_a_connected_agent_leaves_a_daemon_that_is_stuck(daemon, store):
    with LineAgent() as agent:
        session = agent.call("workflow_start", title="Fix it")["session_id"]
        daemon.suspend()
        try:
            assert agent.added("Once only").sessions == [session]
        finally:
            daemon.resume()
    control.stop()
    assert writings(store).count("Once only") == 1


def test_a_write_in_flight_is_applied_once(store):
    with LineAgent() as agent:
        agent.call("fact_add", content="Before")
        with locked(store):
            calls = [agent.start("fact_add", content=f"In flight {n}") for n in range(3)]
            time.sleep(0.3)
            kill_the_daemon()
        for call in calls:
            agent.result(call)
    assert writings(store) == ["Before", "In flight 0", "In flight 1", "In flight 2"]


def test_a_call_that_may_have_been_committed_is_not_sent_again(store):
    with daemon_that((wire.COMMITTING, b"1")), LineAgent() as agent:
        agent.start("fact_add", content="Perhaps saved")
        assert agent.read()["error"]["message"] == client.MAY_BE_SAVED
        agent.call("fact_add", content="The next")
    assert writings(store) == ["The next"]


@pytest.mark.parametrize(
    ("frames", "status", "saved"),
    [([], 0, ["From the input"]), ([(wire.COMMITTING, b"null")], 1, [])],
)
def test_a_command_runs_again_only_if_nothing_was_committed(store, frames, status, saved):
    with daemon_that(*frames):
        result = command("fact", "add", "-", given="From the input")
    assert (result[0], writings(store)) == (status, saved)
    assert (client.MAY_BE_SAVED in result[2]) == bool(status)


def test_a_hook_that_gets_no_answer_says_nothing():
    with daemon_that(None):
        assert command("hook", "--timeout", "0.1", given="{}") == (0, "", "")


def test_a_command_that_was_interrupted_writes_nothing_later(daemon, store):
    with locked(store), subprocess.Popen([AIDEMEMO, "fact", "add", "Never mind"]) as adding:
        eventually(lambda: any(str(store.location) in one.path for one in daemon.open_files()))
        adding.send_signal(2)
        assert adding.wait() == 130
    control.stop()
    assert writings(store) == []


def test_an_agent_goes_on_after_a_stop_and_with_no_daemon_to_be_had(store, tmp_path):
    (folder := tmp_path / "gone").mkdir()
    with LineAgent(cwd=folder) as agent:
        session = agent.call("workflow_start", title="Fix it")["session_id"]
        [first] = control.stop()
        assert agent.added("After a stop").sessions == [session]
        [second] = control.running()
        assert first != second.pid
        shutil.rmtree(address.folder())
        Path(address.folder()).write_text("")
        psutil.Process(second.pid).kill()
        assert agent.added("On its own").sessions == [session]
        [alone] = psutil.Process(agent.process.pid).children()
    assert not psutil.wait_procs([alone], 20)[1] or alone.status() == psutil.STATUS_ZOMBIE


def test_a_blocked_call_stalls_no_other_client(daemon, store):
    command("fact", "add", "Redis times out")
    with LineAgent() as writer, LineAgent() as reader:
        with locked(store):
            call = writer.start("fact_add", content="Waiting")
            assert reader.call("search", query="redis")["total"] == 1
            assert "Redis times out" in command("search", "redis")[1]
        writer.result(call)


@pytest.mark.slow
def test_no_acknowledged_write_is_lost_or_doubled_by_kills(store):
    dice, stopping = random.Random(1), threading.Event()

    def write(name):
        acknowledged, doubtful = [], []
        with LineAgent() as agent:
            while not stopping.is_set():
                agent.start("fact_add", content=(text := f"{name} {len(acknowledged + doubtful)}"))
                reply = agent.read()
                is_saved = "result" in reply and not reply["result"].get("isError")
                assert is_saved or reply["error"]["message"] == client.MAY_BE_SAVED, reply
                (acknowledged if is_saved else doubtful).append(text)
        return acknowledged, doubtful

    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(write, name) for name in ("one", "two", "three")]
        try:
            for _ in range(10):
                head = store.changes.head()
                eventually(lambda head=head: store.changes.head() > head + 20)
                time.sleep(dice.random() / 10)
                with suppress(ValueError):
                    kill_the_daemon()
        finally:
            stopping.set()
    acknowledged = {text for one in writers for text in one.result()[0]}
    doubtful = {text for one in writers for text in one.result()[1]}
    stored = writings(store)
    assert len(stored) == len(set(stored))
    assert acknowledged <= set(stored) <= acknowledged | doubtful

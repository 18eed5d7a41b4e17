"""What each front end does when the disk is full."""

import os
import resource
import subprocess

import pytest

from aidememo_agent import AideMemoClient, AideMemoUnavailable
from aidememo_store.backups.creating import create_backup
from aidememo_store.db import wal
from aidememo_store.memory.facts.values import Draft
from tests.helpers.disk import no_room
from tests.helpers.servers import Server, reply_of, tool_call
from tests.helpers.support import AIDEMEMO, add, exported
from tests.helpers.terminal import Terminal

FULL = "the disk is full"


def contents(store, caller):
    assert store.upkeep.integrity.verify(caller) == []
    return [fact.content for fact in store.facts.newest(caller)]


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in found if not path.name.endswith(("-shm", ".lock"))}


def test_a_command_names_the_cause_and_leaves_every_file_as_it_was(cli, store, agent, tmp_path):
    store.facts.add_many(agent, [Draft(f"Fact {n}") for n in range(50)])
    backup = create_backup(store.location, "backups").destination
    (tmp_path / "new.jsonl").write_text('{"type": "fact", "data": {"content": "New"}}')
    (tmp_path / "kept.jsonl").write_bytes(exported(store))
    cli("config", "set", "workbench.bell", "true")
    # Or the store would change its own file meanwhile.
    wal.try_checkpoint(store.location)
    before = files_in(tmp_path)
    for words, cause in [
        ("fact add More", FULL),
        ("import new.jsonl", FULL),
        ("backup create backups", FULL),
        (f"backup restore {backup} --force", "File too large"),
        ("export -o kept.jsonl", "cannot write kept.jsonl: File too large"),
        ("branch push shared --branch mine", "File too large"),
        ("config set workbench.bell false", "config.toml: File too large"),
    ]:
        with no_room():
            assert cause in cli.error(*words.split())
        assert files_in(tmp_path) == before, words


def test_the_sdk_goes_on_reading_and_writes_again_once_there_is_room(store, agent):
    with AideMemoClient(store.location, source_id="shop") as client:
        client.fact_add("Redis")
        with no_room():
            with pytest.raises(AideMemoUnavailable, match=FULL):
                client.fact_add("During")
            assert client.search("redis")
        client.fact_add("After")
    assert sorted(contents(store, agent)) == ["After", "Redis"]


@pytest.mark.slow
def test_a_store_that_could_not_be_created_is_created_later(tmp_path):
    command = [AIDEMEMO, "--store", "new.sqlite", "fact", "add", "First"]

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    failed = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True)
    [line] = [one for one in failed.stderr.splitlines() if not one.startswith("Notice: ")]
    assert FULL in line
    subprocess.run(command, check=True, capture_output=True)


@pytest.mark.slow
def test_a_server_keeps_what_it_acknowledged_as_the_disk_fills(store, agent):
    def write(n):
        call = tool_call("fact_add", content=f"Fact {n}", source_id="shop")
        return reply_of(server.request("POST", "/mcp", json=call))

    with Server(store.location) as server:
        # Without a reader, a checkpoint between two writes would let the WAL be reused.
        with no_room(server.process.pid, 300_000), store._db.read():
            replies = list(map(write, range(12)))
        replies.append(write("with room"))
        assert "Traceback" not in server.log
    refused = [reply for reply in replies if "id" not in reply]
    assert {(one["error_kind"], FULL in one["message"]) for one in refused} == {
        ("unavailable", True)
    }
    saved = [reply["content"] for reply in replies if "id" in reply]
    assert (len(saved) > 1, saved[-1]) == (True, "Fact with room")
    assert sorted(contents(store, agent)) == sorted(saved)


@pytest.mark.slow
def test_a_form_keeps_its_draft_and_a_theme_that_cannot_be_saved_says_so(store, agent):
    add(store, agent, "Before")
    command = [AIDEMEMO, "--store", str(store.location), "--source-id", "shop", "--no-bridge"]
    with Terminal(command, env=os.environ) as alice:
        alice.sees("Before")
        with no_room(alice.process.pid):
            alice.send("T")
            alice.sees("aidememo-light")
            alice.send("down", "enter")
            alice.sees("File too large")
            alice.send("n", "Keep me", "ctrl+s")
            alice.sees("quota", "Keep me")
        alice.send("ctrl+s")
        alice.sees("Added a")
    assert sorted(contents(store, agent)) == ["Before", "Keep me"]

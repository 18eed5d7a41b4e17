import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from aidememo_agent.lane.command import main
from aidememo_store.base.agents import AgentProfile, save_profile
from tests.helpers.stand_in import ENDLESS, StandIn, eventually

LANE = Path(sys.executable).with_name("aidememo-worker-lane")


@pytest.fixture
def words(store, handoff, stand_in):
    save_profile("worker", AgentProfile("codex", binary=str(stand_in.path), model="small"))
    return ["--installation", "worker", "--store", str(store.location), "--backend", "sqlite"]


def test_flags_override_the_profile(words, handoff, stand_in, capsys):
    more = "--model large --agent-arg --oss --agent-arg=-p --agent-arg [1] --no-structured-result"
    assert main([*words, *more.split()]) == 0
    [line] = capsys.readouterr().out.splitlines()
    assert json.loads(line)["handoff_id"] == handoff.id
    assert stand_in.notes["args"][-6:] == ["--model", "large", "--oss", "-p", "[1]", "-"]


@pytest.mark.parametrize(("body", "status"), [("sys.exit(7)", 7), ("sys.exit(200)", 1), ("", 1)])
def test_the_exit_status_of_a_failure(words, tmp_path, capsys, body, status):
    StandIn.write(tmp_path, body)
    assert main(words) == status
    assert json.loads(capsys.readouterr().out)["status"] == "failed"


@pytest.mark.parametrize("line", ["", "--installation nobody", "--agent vim", "--timeout soon"])
def test_a_wrong_set_up_is_json_too(capsys, line):
    assert main(line.split()) == 1
    reply = json.loads(capsys.readouterr().out)
    assert (list(reply), reply["status"]) == (["ok", "status", "error"], "runner_error")


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_signal_leaves_an_agent_behind(
    words, store, agent, handoff, tmp_path, monkeypatch, number
):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    stand_in = StandIn.write(tmp_path, ENDLESS)

    with subprocess.Popen([LANE, *words], stdout=subprocess.PIPE) as lane:
        assert len(stand_in.survivors) == 3
        lane.send_signal(number)
        printed = lane.stdout.read()
    if number == signal.SIGKILL:
        eventually(lambda: not stand_in.survivors)
    else:
        assert (stand_in.survivors, lane.returncode) == ([], 1)
        assert json.loads(printed)["error"] == f"the run was stopped by {number.name}"
        assert store.handoffs.get(agent, handoff.id).state == "failed"

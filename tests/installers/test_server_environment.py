"""What a server gets from agents that filter its environment, or start it in another folder."""

import json
import os
import shlex
import subprocess
import tomllib

import pytest
from sqlalchemy import make_url

from aidememo_mcp.installers import probing
from aidememo_mcp.installers.clients import CLIENTS, Codex, Cursor, Hermes
from aidememo_mcp.installers.entries import ServerEntry
from aidememo_store.base.settings import Settings, personal_store
from aidememo_store.store import Store
from aidememo_tui.cli.hooking import HookOverrides, agents_memory
from tests.helpers.servers import tool_call
from tests.helpers.support import AIDEMEMO
from tests.installers.test_doctor import faults, put

FILTERING = ["codex", "hermes", "openclaw"]
NEEDED = {
    "PGPASSWORD": "secret-otter",
    "PGSSLKEY": "/keys/client.key",
    "AIDEMEMO_MODEL": "/models/small",
    "HF_HOME": "/models/hub",
    "HTTPS_PROXY": "http://me:secret-heron@proxy.invalid",
}


@pytest.fixture
def needed(monkeypatch):
    for name, value in (NEEDED | {"DEPLOY_KEY": "unrelated"}).items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def probed(monkeypatch):
    """The environments of the probes, which are not run."""
    seen = []
    monkeypatch.setattr(probing, "_run", lambda _, env, *rest: seen.append(env))
    return seen


def add_through(entry, **process):
    call = json.dumps(tool_call("fact_add", content="Deploys are on Tuesdays")) + "\n"
    reply = subprocess.check_output([entry.command, *entry.args], input=call, text=True, **process)
    return json.loads(json.loads(reply)["result"]["content"][0]["text"])


@pytest.mark.parametrize("target", FILTERING)
def test_variables_are_forwarded_by_name_and_probes_get_no_others(cli, needed, probed, target):
    cli("mcp-install", "--target", target)
    assert faults(cli) == []
    assert len(probed) == 3
    for env in probed:
        assert env.items() >= NEEDED.items() and "DEPLOY_KEY" not in env
    written = CLIENTS[target]().user_slot().path.read_text()
    assert not any(value in written for value in NEEDED.values())


@pytest.mark.parametrize("target", FILTERING)
def test_doctor_names_what_an_entry_withholds(cli, needed, probed, target):
    entry = {"command": AIDEMEMO, "args": ["mcp"], "env": {"AIDEMEMO_ACTOR_ID": "mine"}}
    put(CLIENTS[target]().user_slot(), entry)
    [fault] = faults(cli)
    assert fault["code"] == "withheld_variables" and "PGPASSWORD" in fault["reason"]
    assert "PGPASSWORD" not in probed[0]
    cli(*shlex.split(fault["command"])[1:])
    assert faults(cli) == []


def test_a_persons_own_names_and_values_stay(cli, needed):
    own = {"env_vars": ["MINE", "AIDEMEMO_STORE"], "env": {"HF_HOME": "/fixed"}}
    put(slot := Codex().user_slot(), {"command": AIDEMEMO, "args": ["mcp"], **own})
    cli("mcp-install", "--target", "codex", "--no-verify")
    assert {"MINE", "PGPASSWORD"} <= set(slot.read()["env_vars"])
    assert Codex().server_environment(slot.read())["HF_HOME"] == "/fixed"


@pytest.mark.parametrize("own", ["", "mcp_optional_startup_grace_ms = 500\n"])
def test_codex_is_told_to_wait_for_the_tools_unless_a_person_chose(cli, probed, own):
    (path := Codex().user_slot().path).parent.mkdir()
    path.write_text(before := f'# Mine\nmodel = "large"\n{own}\n# About b\n[b]\nc = 1\n')
    cli("mcp-install", "--target", "codex")
    wait = tomllib.loads(path.read_text())["mcp_optional_startup_grace_ms"]
    assert wait == (500 if own else 12_000)
    assert "# About b\n[b]" in path.read_text()
    cli("mcp-install", "--target", "codex", "--uninstall")
    assert path.read_text() == before


@pytest.mark.slow
def test_references_that_hermes_leaves_unfilled_count_as_unset(cli, repository):
    cli("mcp-install", "--target", "hermes", "--no-verify")
    entry = ServerEntry.read(Hermes().user_slot().read())
    assert entry.env["AIDEMEMO_SOURCE_ID"] == "${AIDEMEMO_SOURCE_ID}"
    added = add_through(entry, env=os.environ | entry.env | {"AIDEMEMO_MODEL": "off"})
    assert (added["source_id"], added["actor_id"]) == ("project:shop", "hermes")


@pytest.mark.slow
def test_doctor_opens_a_database_as_the_agents_server_would(cli, postgres, monkeypatch):
    store = "--store", postgres.with_password
    assert not cli.json(*store, "mcp-install", "--target", "codex")["verified"]
    assert [fault["code"] for fault in faults(cli, *store)] == ["unreachable"]
    monkeypatch.setenv("PGPASSWORD", make_url(postgres.with_password).password)
    assert faults(cli, *store) == []


@pytest.mark.slow
@pytest.mark.parametrize("is_open", [True, False])
def test_cursors_server_starts_at_home_and_serves_the_open_folder(cli, repository, home, is_open):
    cli("mcp-install", "--target", "cursor", "--no-verify")
    written = json.dumps(Cursor().user_slot().read())
    filled = written.replace("${workspaceFolder}", "~/../shop") if is_open else written
    added = add_through(ServerEntry.read(json.loads(filled)), cwd=home)
    assert added["source_id"] == ("project:shop" if is_open else "personal")


@pytest.mark.parametrize(("client", "cause"), [(Cursor, "open folder"), (Hermes, "no actor")])
def test_doctor_mends_a_plain_entry_that_cannot_work(cli, probed, monkeypatch, client, cause):
    monkeypatch.setattr(Hermes, "forwarded", lambda _: [])
    put(client().user_slot(), {"command": AIDEMEMO, "args": ["mcp"]})
    [fault] = faults(cli)
    assert cause in fault["reason"]
    cli(*shlex.split(fault["command"])[1:])
    assert faults(cli) == []


def test_the_hook_is_the_actor_that_the_server_is(cli, repository):
    def actor(target):
        return agents_memory(target, HookOverrides(), Settings())[1].actor_id

    Store(personal_store()).close()
    plain = {"command": "aidememo", "args": ["mcp"]}
    for env, expected in ({}, "claude"), ({"AIDEMEMO_ACTOR_ID": "${WHO:-one}"}, "one"):
        servers = {"mcpServers": {"aidememo": plain | {"env": env}}}
        (repository / ".mcp.json").write_text(json.dumps(servers))
        assert actor("claude") == expected

    cli("mcp-install", "--target", "codex", "--actor-id", "two", "--no-verify")
    with Codex().user_slot().path.open("a") as config:
        config.write(f'\n[projects."{repository}"]\ntrust_level = "trusted"\n')
    put(Codex().project_slot(repository), plain)
    assert actor("codex") == "two"


@pytest.mark.parametrize(
    ("variable", "active", "folder"),
    [
        (None, "Coder\n", ".hermes/profiles/coder"),
        (None, "default", ".hermes"),
        (".hermes", "coder", ".hermes/profiles/coder"),
        (".hermes/profiles/other", "coder", ".hermes/profiles/other"),
    ],
)
def test_hermes_is_set_up_in_its_active_profile(cli, home, monkeypatch, variable, active, folder):
    (home / ".hermes").mkdir()
    (home / ".hermes" / "active_profile").write_text(active)
    if variable:
        monkeypatch.setenv("HERMES_HOME", str(home / variable))
    path = cli.json("mcp-install", "--target", "hermes", "--no-verify")["path"]
    assert path == str(home / folder / "config.yaml")
    skill = cli.json("skill", "install", "--target", "hermes")["dest"]
    assert skill == str(home / folder / "skills" / "aidememo")

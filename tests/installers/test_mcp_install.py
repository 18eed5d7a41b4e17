import json
import stat
import subprocess
from pathlib import Path

import pytest

from aidememo_mcp.installers.clients import CLIENTS, WITH_SERVERS, Codex, effective
from aidememo_mcp.installers.entries import ServerEntry
from aidememo_store.base.settings import Settings, personal_store
from tests.helpers.support import AIDEMEMO

TARGETS = [client.name for client in WITH_SERVERS]


def install(cli, target, *flags):
    return cli.json("mcp-install", "--target", target, "--no-verify", *flags)


def entry_of(target):
    found = effective(CLIENTS[target](), Path.cwd())
    return found and ServerEntry.read(found[1])


def write(target, text):
    path = CLIENTS[target]().user_slot().path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("target", TARGETS)
def test_no_flags_register_the_personal_store_for_the_user_once(cli, repository, home, target):
    assert install(cli, target)["scope"] == "user"
    entry = entry_of(target)
    assert entry.command == AIDEMEMO
    assert entry.args[:5] == ["--backend", "sqlite", "--store", str(personal_store()), "mcp"]
    assert (entry.actor_id, entry.source_id) == (target, None)
    before = files_in(home)
    assert install(cli, target)["changed"] is False
    assert files_in(home) == before
    cli("mcp-install", "--target", target, "--uninstall")
    assert entry_of(target) is None
    assert "no aidememo entry" in cli("mcp-install", "--target", target, "--uninstall")


def test_the_entry_is_started_to_verify_it(cli):
    assert cli.json("mcp-install", "--tools", "core")["verified"] is True


def test_a_file_that_is_no_store_is_not_registered(cli, tmp_path):
    (tmp_path / "notes").write_text("not a database, but long enough to be read as one")
    assert "notes" in cli.error("mcp-install", "--store", "notes")
    assert entry_of("claude") is None


@pytest.mark.parametrize("target", ["claude", "codex", "cursor", "opencode", "hermes"])
def test_a_repositorys_store_reaches_no_other_project(cli, own_store, home, monkeypatch, target):
    monkeypatch.chdir(own_store.parents[1])
    install(cli, target, "--store", personal_store())
    install(cli, target)
    assert install(cli, target)["changed"] is False
    assert entry_of(target).store(Settings()) == own_store
    monkeypatch.chdir(home)
    assert entry_of(target).store(Settings()) == personal_store()


def test_an_agent_without_projects_needs_the_scope_spelled_out(cli, own_store):
    assert "--scope user" in cli.error("mcp-install", "--target", "openclaw")
    assert "every project" in install(cli, "openclaw", "--scope", "user")["notices"][0]


def test_each_codex_home_gets_its_actor_or_none_is_written(cli, home):
    homes = ["--codex-home", home / "a", "--codex-home", home / "b"]
    (home / "b").mkdir()
    (home / "b" / "config.toml").write_text("[broken")
    cli.error("mcp-install", "--target", "codex", *homes)
    assert not (home / "a").exists()
    (home / "b" / "config.toml").unlink()
    install(cli, "codex", *homes, "--actor-id", "one", "--actor-id", "two")
    actors = [ServerEntry.read(Codex(home / name).user_slot().read()).actor_id for name in "ab"]
    assert actors == ["one", "two"]
    assert "one for each" in cli.error("mcp-install", "--actor-id", "a", "--actor-id", "b")


def test_aidememos_entry_is_updated_and_keeps_its_identity_and_extras(cli, tmp_path):
    store = tmp_path / "team.sqlite"
    path = write(
        "codex",
        f'[mcp_servers.aidememo]\ncommand = "aidememo"\ntool_timeout_sec = 9 # slow disk\n'
        f'args = ["--backend", "libsqlite", "--store", "{store}", "mcp"]\n'
        '[mcp_servers.aidememo.env]\nAIDEMEMO_SOURCE_ID = "team"\nAIDEMEMO_ACTOR_ID = "two"\n'
        'HTTPS_PROXY = "secret"\n',
    )
    before = path.read_text()
    assert "another store" in cli.error("mcp-install", "--target", "codex")
    report = install(cli, "codex", "--store", store)
    entry = entry_of("codex")
    assert (entry.command, entry.source_id, entry.actor_id) == (AIDEMEMO, "team", "two")
    assert entry.env["HTTPS_PROXY"] == "secret" not in json.dumps(report)
    assert "tool_timeout_sec = 9 # slow disk" in path.read_text()
    assert report["overwrote"] and Path(report["backup"]).read_text() == before
    assert install(cli, "codex", "--store", store, "--source-id", "").get("source_id") is None


def test_an_unrelated_entry_needs_force(cli):
    write("cursor", '{"mcpServers": {"aidememo": {"command": "docker", "env": {"A": "b"}}}}')
    for flags in ((), ("--uninstall",)):
        assert "--force" in cli.error("mcp-install", "--target", "cursor", *flags)
    install(cli, "cursor", "--force")
    assert entry_of("cursor").env == {"AIDEMEMO_ACTOR_ID": "cursor"}


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("text", ['{"a": ["sk-secret"', "[1]"])
def test_a_damaged_file_is_refused_untouched(cli, target, text):
    path = write(target, "mcp_servers = 1" if (target, text) == ("codex", "[1]") else text)
    before = path.read_text()
    message = cli.error("mcp-install", "--target", target, "--force")
    assert str(path) in message and "sk-secret" not in message
    assert path.read_text() == before


@pytest.mark.parametrize("flags", [(), ("--http",), ("--uninstall",)])
def test_print_writes_nothing(cli, repository, tmp_path, flags):
    before = files_in(tmp_path)
    assert "aidememo" in cli("mcp-install", "--print", *flags)
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("target", TARGETS)
def test_the_token_goes_only_into_a_private_file(cli, bridge, target):
    path = write(target, "")
    path.chmod(0o644)
    flags = ("mcp-install", "--target", target, "--http", "--port", bridge.port)
    for output in (("--print",), ("--json",), ()):
        status, out, err = cli.run(*flags, *output)
        assert status == 0 and bridge.token not in out + err
    assert cli.json(*flags)["verified"] is True
    assert entry_of(target).url == bridge.url("personal", target)
    assert bridge.token in path.read_text()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize("target", ["claude", "codex", "cursor", "opencode"])
def test_http_gives_a_repository_its_source_and_not_the_token(cli, repository, bridge, target):
    report = install(cli, target, "--http", "--port", bridge.port)
    assert (report["scope"], report["source_id"]) == ("project", "project:shop")
    assert not any(bridge.token.encode() in text for text in files_in(repository).values())


def test_a_file_linked_into_dotfiles_stays_a_link_and_gets_no_token(cli, bridge, home):
    subprocess.run(["git", "init", "-q", home / "dotfiles"], check=True)
    (real := home / "dotfiles" / "claude.json").write_text("{}")
    (home / ".claude.json").symlink_to(real)
    report = install(cli, "claude", "--http", "--port", bridge.port)
    assert "${AIDEMEMO_MCP_AUTH_TOKEN}" in real.read_text()
    assert "holds no token" in report["notices"][0]


def test_codex_is_not_given_a_url_over_a_command(cli, repository, bridge):
    install(cli, "codex")
    message = cli.error("mcp-install", "--target", "codex", "--http", "--port", bridge.port)
    assert "cannot combine" in message


def test_codex_is_not_given_a_command_under_another_projects_url(
    cli, repository, bridge, home, monkeypatch
):
    write("codex", f'[projects."{repository}"]\ntrust_level = "trusted"\n')
    install(cli, "codex", "--http", "--port", bridge.port)
    monkeypatch.chdir(home)
    assert str(repository) in cli.error("mcp-install", "--target", "codex")


def test_targets_are_listed_and_checked(cli):
    assert [row["target"] for row in cli.json("mcp-install", "--list-targets")] == TARGETS
    assert "skill install --target pi" in cli.error("mcp-install", "--target", "pi")
    assert "unknown target" in cli.error("mcp-install", "--target", "emacs")
    assert install(cli, "Claude-Code")["target"] == "claude"

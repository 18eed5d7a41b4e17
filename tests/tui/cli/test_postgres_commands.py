import json
import os

from aidememo_agent import Memory
from tests.helpers.postgres import PASSWORD
from tests.helpers.support import AIDEMEMO
from tests.helpers.terminal import Terminal


def test_no_command_shows_or_saves_the_password(bare_cli, postgres, home, tmp_path):
    url = postgres.with_password
    bare_cli("--store", "old.sqlite", "fact", "add", "Pool of 32")
    shown = [bare_cli.run("--store", "old.sqlite", "copy", url)]
    assert "Copied 1 fact" in shown[0].out
    for command in (
        "stats",
        "doctor --fix",
        "init",
        "backup create backups",
        "export -o export.jsonl",
        "mcp-install --target cursor --no-verify",
        "mcp-install --target codex --print",
        f"project create team --path {url}",
        f"config set store.path {url}",
        "search pool",
    ):
        for form in ([], ["--json"]):
            shown.append(bare_cli.run("--store", url, *form, *command.split()))
            assert shown[-1].status == 0, shown[-1]
    assert "Pool of 32" in shown[-1].out
    shown += [
        bare_cli.run("copy", f"host=db password={PASSWORD}"),
        bare_cli.run("stats", url),
        bare_cli.run("--store", url, "import", url),
    ]
    saved = [path.read_bytes().decode("latin-1") for path in tmp_path.rglob("*") if path.is_file()]
    assert "~/.pgpass" in json.dumps(shown)
    assert PASSWORD not in json.dumps([shown, saved])
    (home / ".aidememo/config.toml").write_text(f'[projects.team]\npath = "{url}"\n')
    assert PASSWORD not in bare_cli("config", "list") + bare_cli("project", "list")
    assert "Pool of 32" in bare_cli("--project", "team", "search", "pool")


def test_the_sdk_and_the_workbench_share_a_database(postgres):
    command = [AIDEMEMO, "--store", postgres.with_password, "--no-bridge"]
    with Terminal(command, env=os.environ) as terminal:
        terminal.sees("127.0.0.1")
        with Memory.open(store_path=postgres.with_password) as memory:
            memory.remember(["The ledger lives in PostgreSQL"])
            assert PASSWORD not in memory.client.store_path
        terminal.sees("The ledger lives in PostgreSQL")
        assert PASSWORD not in terminal.text

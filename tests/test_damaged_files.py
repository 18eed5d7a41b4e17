"""Whatever is wrong with a file from outside, it is read or refused, and the store still works."""

import io
import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing, nullcontext, suppress
from pathlib import Path
from random import Random

import pytest

from aidememo_mcp.access import Access
from aidememo_mcp.connection import Connection
from aidememo_mcp.guarding import ToolEvent
from aidememo_mcp.parameters import REQUIRED
from aidememo_mcp.remote import profiles
from aidememo_mcp.tools.catalog import TOOLS
from aidememo_store.backups.creating import create_backup
from aidememo_store.backups.restoring import restore_backup
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import StoreError
from aidememo_store.importers.running import ImportRequest, import_from
from aidememo_store.store import Store
from tests.helpers.damage import as_bytes, damaged
from tests.helpers.original import OriginalFile
from tests.helpers.support import ANYONE, add, exported, imported
from tests.store.activity.digests.test_helix import OLD_DAY, REJECTED, STATE
from tests.store.importers.conftest import memory  # noqa: F401
from tests.store.importers.test_aegis import tables  # noqa: F401
from tests.store.importers.test_ai_kb import CAPSULE
from tests.store.repo.behavior.test_folders import MAP
from tests.store.transfer.conftest import full, full_lines  # noqa: F401
from tests.store.transfer.test_lines import REFERENCE
from tests.tui.cli.conftest import Cli

pytestmark = pytest.mark.slow

ROUNDS = int(os.environ.get("DAMAGE_ROUNDS", "10"))
"""For each reader. Raise it for a longer search."""
SHOP = Caller("shop", "codex")
PAGE = """---
type: service
tags: [cache, "#ops"]
aliases:
  - Cache
date: 2026-03-01
---
# Redis

## Decision

It depends on [[DNS|the resolver]], and cost $5.
"""
NOTE = "Goal: fix Redis\nState: half done\nRemaining:\n- tests\nFiles: `a.py:10`, b/\n"
FOLDERS = {
    "ai-kb": {"capsules/a.md": CAPSULE.format(id="a", body="It was DNS", supersedes="b")},
    "notes": {"shop/redis.md": NOTE, "shop/redis.prev.md": NOTE.lower()},
    "behavior-map": {f"shop/{name}": text for name, text in MAP.items()},
    "helix": {
        ".aide/cipher-state.jsonl": STATE,
        ".aide/metrics/ships.log": [{"at": "2026-05-01", "intent": "fix", "message": "Login"}],
        ".aide/memory/days/2026-02-10.json": OLD_DAY,
        ".aide/memory/patterns.jsonl": [{"text": "[tool] Bash used 3 times (100%)", **REJECTED}],
    },
}


def rounds(folder, files, count=ROUNDS):
    """Writes the files whole, and then again and again with one of them damaged."""
    for seed in range(count + 1):
        chance = Random(seed)
        name = chance.choice(sorted(files))
        written = files | ({name: damaged(files[name], chance)} if seed else {})
        for relative, sample in written.items():
            (path := folder / relative).parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            path.touch(0o600)
            if path.suffix == ".db":
                write_tables(path, sample)
            else:
                path.write_bytes(as_bytes(sample))
        print(f"seed {seed}: {name}", file=sys.stderr)
        # The whole files must be read, or the damaged ones would prove nothing.
        yield suppress(StoreError) if seed else nullcontext()


def write_tables(path, tables_):
    def cell(value):
        is_plain = isinstance(value, str) and value.isprintable()
        return value if is_plain or value in (None, 0, 1, -1, 1.5) else json.dumps(value)

    with closing(sqlite3.connect(path)) as db, db:
        for table, rows in tables_.items():
            rows = [r for r in rows if isinstance(r, dict)] if isinstance(rows, list) else []
            names = sorted({"id", *(name for row in rows for name in row if name.isidentifier())})
            db.execute(f"CREATE TABLE {table} ({', '.join(names)})")
            insertion = f"INSERT INTO {table} VALUES ({','.join('?' * len(names))})"
            db.executemany(insertion, [[cell(row.get(name)) for name in names] for row in rows])


def read_everything(store):
    call = Connection(store, SHOP).call
    for tool in TOOLS.values():
        if tool.read_only:
            needed = [name for name, one in tool.parameters.items() if one.default is REQUIRED]
            with suppress(StoreError):
                json.dumps(call(tool, dict.fromkeys(needed, "Redis")), allow_nan=False)
    for name, actions in {
        "handoff_inbox": ["board", "outbox"],
        "track": ["feature_list", "note_list"],
        "activity": ["days", "patterns", "summary"],
        "behavior": ["show", "check"],
        "curate": ["report"],
    }.items():
        for action in actions:
            with suppress(StoreError):
                call(TOOLS[f"aidememo_{name}"], {"action": action, "repo": "shop"})
    for session in store.sessions.recent(SHOP):
        call(TOOLS["aidememo_handoff"], {"session": session.id})
    assert exported(store)


@pytest.fixture
def survives(tmp_path, empty_store, clock):
    """Gives each damaged form of some files to a reader, with a new store."""

    def check(files, read, count=ROUNDS):
        for outcome in rounds(folder := tmp_path / "given", files, count):
            with Store(Path(shutil.copy(empty_store, tmp_path / "new")), clock=clock) as store:
                with outcome:
                    read(store, folder)
                    assert isinstance(outcome, suppress) or store.changes.head()
                read_everything(store)

    return check


@pytest.mark.parametrize("tool", FOLDERS)
def test_another_tools_folder(survives, tool):
    survives(FOLDERS[tool], lambda store, at: import_from(store, SHOP, tool, at, ImportRequest()))


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "memory.db"])
def test_aegis(survives, tables, name):  # noqa: F811
    first = tables["memories"][0] | {"metadata": {"tags": ["a"]}, "shared_with_agents": ["bob"]}
    sample = {"a.jsonl": [first, *tables["memories"][1:]], "a.json": json.dumps(tables, indent=1)}
    files = {name: sample.get(name, tables)}
    survives(files, lambda store, at: import_from(store, SHOP, "aegis", at / name, ImportRequest()))


def test_a_page_of_markdown(survives):
    survives({"Redis.md": PAGE}, lambda store, folder: store.repo.wiki.ingest(SHOP, folder))


@pytest.mark.parametrize("writer", ["ours", "aidememo", "reference server"])
def test_an_export(survives, full_lines, tmp_path, writer):  # noqa: F811
    lines = {
        "ours": list(map(json.loads, full_lines.splitlines())),
        "aidememo": OriginalFile(tmp_path / "wiki.sqlite").exported(),
        "reference server": REFERENCE,
    }
    read = lambda store, at: imported(store, (at / "a").read_bytes(), SHOP)  # noqa: E731
    survives({"a": lines[writer]}, read)


def test_a_branchs_manifest(survives, store, tmp_path):
    add(store, SHOP, "Redis is slow")
    store.transfer.branches.push(ANYONE, folder := tmp_path / "given", "laptop")
    [path] = folder.rglob("*.manifest.json")
    files = {path: json.loads(path.read_text())}
    survives(files, lambda store, at: store.transfer.branches.merge(ANYONE, at))


def test_a_backups_manifest(store, tmp_path):
    folder = Path(create_backup(store.location, tmp_path / "backups").destination)
    files = {"manifest.json": json.loads((folder / "manifest.json").read_text())}
    for number, outcome in enumerate(rounds(folder, files)):
        with outcome:
            store.transfer.branches.push(ANYONE, tmp_path / "shared", "laptop", folder)
        with outcome:
            restore_backup(tmp_path / f"{number}.sqlite", folder)


def test_files_of_tokens(home):
    tokens = {"tokens": [{"token": "t", "source_id": "shop", "actor_id": "codex"}]}
    for outcome in rounds(home, {"bindings.json": tokens}):
        with outcome:
            Access.chosen(home / "bindings.json", None, None)
    saved = {"url": "http://127.0.0.1:1", "token": "t", "project_id": "shop"}
    files = {profiles.auth_path(): {"remotes": {saved["url"]: saved}, "profiles": {"a": saved}}}
    for outcome in rounds(home, files):
        with outcome:
            profiles.chosen_profile("a")


def test_a_hooks_input(tmp_path):
    named = {"hook_event_name": "PreToolUse", "session_id": "s", "tool_use_id": "t", "cwd": "/"}
    edit = named | {"tool_name": "Edit", "tool_input": {"file_path": "a.py"}}
    for outcome in rounds(tmp_path, {"a": edit, "b": json.dumps(edit)}, 4 * ROUNDS):
        for name in "ab":
            with outcome:
                ToolEvent.read((tmp_path / name).read_bytes())


CONFIG = """default_project = "shop"
[projects.shop]
path = "shop.sqlite"
[store]
timezone = "Asia/Tokyo"
lock_retry_ms = 100
[search]
default_limit = 5
[installations.worker]
agent = "codex"
pass_env = ["A"]
"""
SERVERS = {"aidememo": {"command": "aidememo", "args": ["mcp"], "env": {"AIDEMEMO_ACTOR_ID": "a"}}}
HOOKS = {"SessionStart": [{"matcher": "*", "hooks": [{"type": "command", "command": "true"}]}]}
INSTALL = "mcp-install --no-verify --force --target"
SETTINGS = {
    ".aidememo/config.toml": (
        CONFIG,
        "fact add redis",
        "search redis",
        "config list",
        "agent list",
    ),
    ".claude.json": ({"mcpServers": SERVERS, "projects": {}}, "doctor", f"{INSTALL} claude"),
    ".claude/settings.json": ({"hooks": HOOKS}, "hook install", "doctor", "hook uninstall"),
    ".cursor/mcp.json": (json.dumps({"mcpServers": SERVERS}, indent=1), f"{INSTALL} cursor"),
    ".codex/config.toml": (
        '[mcp_servers.aidememo]\nargs = ["mcp"]\n[b]\nc = 1\n',
        f"{INSTALL} codex",
    ),
    ".hermes/config.yaml": ("mcp_servers:\n  a:\n    args: [x]\nb: on\n", f"{INSTALL} hermes"),
}


@pytest.mark.parametrize("name", SETTINGS)
def test_settings(home, capsys, monkeypatch, name):
    for variable in list(os.environ):
        if variable.startswith(("CLAUDE_", "CODEX_", "OPENCLAW_", "PI_", "XDG_")):
            monkeypatch.delenv(variable)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    sample, *commands = SETTINGS[name]
    for number, _ in enumerate(rounds(home, {name: sample})):
        for command in commands:
            result = Cli(capsys).run(*command.split())
            assert "AIDEMEMO_LOG" not in result.err
            assert number or "Error" not in result.err

"""`aidememo hook`, given what Claude Code gives it."""

import io
import json
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from itertools import count

import pytest

from aidememo_mcp import guarding
from aidememo_store.base.caller import Caller
from aidememo_store.base.settings import personal_store
from aidememo_store.store import Store
from tests.helpers.history import git, repository
from tests.helpers.maps import Mapper, shop_at, write
from tests.helpers.support import AIDEMEMO

_calls = count()


def event(name, tool, given, directory, call=None):
    return json.dumps(
        {
            "session_id": "one",
            "transcript_path": "/nowhere.jsonl",
            "cwd": str(directory),
            "hook_event_name": name,
            "tool_name": tool,
            "tool_input": given,
            "tool_use_id": call or f"toolu_{next(_calls)}",
        }
    )


@pytest.fixture
def feed(cli, monkeypatch):
    def run(text, timeout=60):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        result = cli.run("hook", "--timeout", timeout)
        assert result.status == 0
        return result

    return run


@pytest.fixture
def hook(feed, tmp_path):
    def run(name, tool, call=None, directory=tmp_path, **given):
        given = {key: str(value) for key, value in given.items()}
        _, out, err = feed(event(name, tool, given, directory, call))
        assert err == ""
        return json.loads(out)["hookSpecificOutput"] if out else None

    return run


@pytest.fixture
def shop(cli, tmp_path, empty_store):
    """Mapped in the personal store. The agent works in the folder above it."""
    cli("config", "set", "guard.temp_repositories", "true")
    personal_store().write_bytes(empty_store.read_bytes())
    top = shop_at(tmp_path / "shop")
    with Store(personal_store()) as store:
        (mapper := Mapper(store, top, store.at_home(Caller(), top))).add("cart/total", "cart/")
        yield mapper


@pytest.mark.parametrize(
    ("tool", "key"), [("Write", "file_path"), ("NotebookEdit", "notebook_path")]
)
def test_it_denies_or_informs_and_never_grants(hook, shop, tool, key):
    head = shop.store.changes.head()
    denied = hook("PreToolUse", tool, **{key: shop.top / "login/new.ipynb"})
    assert "behavior template" in denied.pop("permissionDecisionReason")
    assert denied == {"hookEventName": "PreToolUse", "permissionDecision": "deny"}
    for path in ("login/new.ipynb", "cart/tax.py"):
        assert hook("PreToolUse", tool, **{key: shop.top / path}) is None
    told = hook("PostToolUse", tool, **{key: "shop/cart/tax.py"})
    assert "includes tax" in told.pop("additionalContext")
    assert told == {"hookEventName": "PostToolUse"}
    assert shop.store.changes.head() == head


@pytest.mark.parametrize("after", ["PostToolUse", "PostToolUseFailure"])
def test_a_shell_command_is_only_reported(hook, shop, after):
    assert hook("PreToolUse", "Bash", "call", shop.top / "cart", command="make") is None
    write(shop.top, {"cart/tax.py": "RATE = 5\n"})
    told = hook(after, "Bash", "call", command="make")
    assert told["hookEventName"] == after and "cart/total" in told["additionalContext"]


def test_it_reads_the_store_and_source_of_the_projects_entry(cli, hook, shop, store, monkeypatch):
    monkeypatch.chdir(shop.top)
    identity = "--store", store.location, "--source-id", "team", "--scope", "project"
    cli("mcp-install", *identity, "--no-verify")
    Mapper(store, shop.top, Caller("team")).add("login/form", "login/")
    Mapper(store, shop.top, Caller("other")).add("cart/total", "cart/")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(shop.top))
    assert hook("PreToolUse", "Edit", file_path=shop.top / "login/form.py") is None
    assert hook("PreToolUse", "Edit", file_path=shop.top / "cart/tax.py")


def test_it_creates_no_store(hook, tmp_path):
    assert hook("PreToolUse", "Edit", file_path=repository(tmp_path / "new") / "a.py") is None
    assert not personal_store().exists()


def test_an_unknown_repository_is_left_alone_and_unregistered(hook, shop, tmp_path):
    head = shop.store.changes.head()
    other = shop_at(tmp_path / "elsewhere" / "shop")
    assert hook("PreToolUse", "Edit", file_path=other / "login/form.py") is None
    git(tmp_path, "clone", str(shop.top), "clone")
    assert hook("PreToolUse", "Edit", file_path=tmp_path / "clone/login/form.py")
    assert shop.store.changes.head() == head


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", event("PreToolUse", "Edit", {"file_path": 1}, ".")]
)
def test_bad_input_lets_the_edit_proceed(feed, text):
    _, out, err = feed(text)
    assert out == "" and "input" in err


@pytest.mark.parametrize("file", ["memory.sqlite", "config.toml", "guard"])
def test_damage_lets_the_edit_proceed(feed, shop, home, file):
    shop.store.close()
    (home / ".aidememo" / file).write_text("[damaged " * 40)
    _, out, err = feed(event("PreToolUse", "Edit", {"file_path": "login/form.py"}, shop.top))
    assert out == "" and "stood aside" in err


def test_it_does_not_wait_for_a_writer(hook, shop):
    with closing(sqlite3.connect(personal_store())) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert hook("PostToolUse", "Edit", file_path=shop.top / "cart/tax.py")


def test_a_timeout_lets_the_edit_proceed(feed, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(guarding, "answer", lambda *_: released.wait() and {"late": True})
    _, out, err = feed(event("PreToolUse", "Bash", {}, "."), timeout=0.01)
    released.set()
    assert out == "" and "took over 0.01 seconds" in err


def test_calls_that_need_no_store_import_no_database_code(shop, tmp_path):
    def imports_sqlmodel(*given):
        command = [sys.executable, "-X", "importtime", AIDEMEMO, "hook", "--timeout", "60"]
        done = subprocess.run(command, input=event(*given), capture_output=True, text=True)
        assert "stood aside" not in done.stderr
        return "sqlmodel" in done.stderr

    for path in ("README.md", "tests/helpers.py", tmp_path / "loose.py"):
        assert not imports_sqlmodel("PreToolUse", "Edit", {"file_path": str(path)}, shop.top)
    edit = "Edit", {"file_path": "cart/tax.py"}, shop.top, "call"
    assert imports_sqlmodel("PreToolUse", *edit)
    assert not imports_sqlmodel("PostToolUse", *edit)

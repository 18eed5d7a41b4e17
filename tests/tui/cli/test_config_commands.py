import json

import pytest

from aidememo_mcp.addresses import DEFAULT_PORT
from aidememo_store.base.settings import Settings
from aidememo_store.store import LOCK_WAIT_MS
from tests.generators.settings_reference import PAGE, reference

AIDEMEMOS = """\
# Mine.
[store]
backend = "sqlite"
path = "./_meta/wiki.sqlite"  # its default
lock_retry_ms = 0

[model]
name = "any"

[search]
default_limit = 10
bm25_weight = 1.0

[lint]
"""


@pytest.fixture
def file(home):
    (home / ".aidememo").mkdir()
    return home / ".aidememo" / "config.toml"


def test_the_manual_and_the_program_agree_with_the_list(bare_cli):
    assert PAGE.read_text(encoding="utf-8") == reference(), (
        "python -m tests.generators.settings_reference"
    )
    listed = bare_cli.json("config", "list")
    assert listed["workbench"]["port"] == DEFAULT_PORT
    assert listed["store"]["lock_retry_ms"] == LOCK_WAIT_MS


@pytest.mark.parametrize(
    "text",
    [AIDEMEMOS, "search.model = 'off' # Mine.\n", "search = {model = 'off'} # Mine.", "# Mine."],
)
def test_set_get_and_unset_keep_the_rest(bare_cli, file, text):
    file.write_text(text)
    before = Settings.load().entries()
    changes = {"search.default_limit": "3", "workbench.bell": "true", "keys.home.accept": "A"}
    for key, value in (changes | {"workbench.actor_id": "007"}).items():
        bare_cli("config", "set", key, value)
        assert bare_cli("config", "get", key) == f"{value}\n"
    assert bare_cli.json("config", "get", "workbench.actor_id") == "007"
    bare_cli("config", "unset", "search.default_limit")
    assert bare_cli.json("config", "get", "search.default_limit") == 10
    before.pop(("search", "default_limit"), None)
    assert Settings.load().entries().items() >= before.items()
    assert "# Mine." in file.read_text()


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("search.defualt_limit", "3", "did you mean search.default_limit?"),
        ("search.default_limit", "-1", "whole number"),
        ("workbench.port", "70000", "65,535"),
        ("workbench.bell", "loud", "true or false"),
        ("store.timezone", "Mars/Base", "not a time zone"),
        ("store.backend", "redb", "sqlite or libsqlite"),
        ("store.path", ".", "is a folder"),
        ("default_project", "nope", "no project 'nope'"),
        ("installations.a.agent", "codex", "agent add"),
        ("a b", "1", "not a key"),
    ],
)
def test_a_bad_setting_is_refused(bare_cli, file, key, value, message):
    assert message in bare_cli.error("config", "set", key, value)
    assert not file.exists()


def test_aidememos_config_is_quiet_and_scatters_no_stores(bare_cli, file, tmp_path):
    file.write_text(AIDEMEMOS)
    assert bare_cli.run("config", "list").err == ""
    bare_cli.add("One.")
    assert (file.parent / "memory.sqlite").exists()
    assert not (tmp_path / "_meta").exists()


def test_list_names_what_has_no_effect(bare_cli, file):
    file.write_text('[search]\ndefault_limit = "12"\nlimit = 3')
    told = bare_cli.run("config", "set", "search.auto_hybrid", "false").err
    assert "is ignored" in told
    _, out, err = bare_cli.run("config", "list")
    assert json.loads(out)["search"]["limit"] == 3
    assert all(part in err for part in (told, "'search.limit'", "not the text '12'"))


def test_projects(bare_cli, tmp_path, monkeypatch):
    bare_cli("project", "create", "shop.eu", "--path", "shop.sqlite")
    bare_cli("project", "create", "billing", "--path", "~/billing.sqlite")
    assert "exists" in bare_cli.error("project", "create", "billing", "--path", "other")
    monkeypatch.chdir("home")
    bare_cli.add("In the shop.")
    assert bare_cli.json("project", "show")["path"] == str(tmp_path / "shop.sqlite")
    bare_cli("project", "use", "billing")
    assert bare_cli.json("fact", "list") == []
    bare_cli.add("In billing.")
    assert len(bare_cli.json("-P", "shop.eu", "fact", "list")) == 1
    bare_cli("project", "remove", "billing")
    assert bare_cli("project", "list") == f"shop.eu\t{tmp_path / 'shop.sqlite'}\t-\n"
    assert "memory.sqlite" in bare_cli.error("project", "show")
    assert (tmp_path / "home" / "billing.sqlite").exists()


def test_a_misspelt_key_stops_commands_until_it_is_removed(bare_cli, home):
    (home / ".aidememo").mkdir()
    (home / ".aidememo/config.toml").write_text('default_projet = "shop"')
    assert "did you mean default_project" in bare_cli.error("fact", "add", "Redis")
    bare_cli("config", "unset", "default_projet")
    assert bare_cli.add("Redis")


def test_a_first_project_takes_no_repository_out_of_the_personal_store(bare_cli):
    bare_cli.add("In the personal store.")
    assert not bare_cli.json("project", "create", "shop", "--path", "shop.sqlite")["default"]
    assert len(bare_cli.json("fact", "list")) == 1


def test_min_trust_keeps_unsure_facts_out_of_a_search(bare_cli):
    bare_cli.add("Redis may be the cause", "--confidence", "0.2")
    bare_cli("config", "set", "search.min_trust", "0.4")
    assert bare_cli.json("search", "redis") == []
    assert len(bare_cli.json("search", "redis", "--min-confidence", "0")) == 1
    bare_cli("config", "set", "search.min_trust", "0")
    assert len(bare_cli.json("search", "redis")) == 1

"""No read creates a store, in any front end, and a write that creates one says so."""

import json
from contextlib import closing
from pathlib import Path

import pytest

from aidememo_agent import AideMemoClient
from aidememo_mcp.connection import Connection
from aidememo_mcp.tools.catalog import TOOLS
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import StoreError, Unavailable
from aidememo_store.base.settings import personal_store
from aidememo_store.store import Store
from tests.formats.first import connect
from tests.helpers.checkouts import checkout
from tests.helpers.support import add
from tests.tui.cli.conftest import bare_cli  # noqa: F401

MISSING, CREATED = "there is no store at", "Created a new store at"


@pytest.fixture
def cli(bare_cli):  # noqa: F811
    return bare_cli


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def typo(request, tmp_path, monkeypatch):
    """A path with nothing at it, or another program's database."""
    location = tmp_path / "typo" / "memory.sqlite"
    if request.param == "postgres":
        location = request.getfixturevalue("cluster").new_database("template0")
        with connect(location) as database:
            database.execute("CREATE TABLE orders (id int)")
    monkeypatch.setenv("AIDEMEMO_STORE", str(getattr(location, "with_password", location)))
    return location


def is_untouched(location):
    if isinstance(location, Path):
        return not location.parent.exists()
    with closing(connect(location)) as database:
        ours = "SELECT 1 FROM pg_class WHERE relname ~ '^am_'"
        return not database.execute(ours).fetchall()


@pytest.mark.parametrize(
    "command",
    [
        "export -o nightly.jsonl",
        "--json export -o nightly.jsonl",
        "--json export",
        "--json profile export -o nightly.jsonl",
        "--json branch push shared --branch mine",
        "backup create backups",
        "copy other.sqlite",
        "search redis",
        "fact pinned",
        "stats",
    ],
)
def test_a_reading_command_fails_and_replaces_nothing(cli, typo, command):
    Path("nightly.jsonl").write_text("good")
    assert MISSING in cli.error(*command.split())
    assert is_untouched(typo)
    assert Path("nightly.jsonl").read_text() == "good"


def test_aidememos_clients_get_an_empty_answer_under_json(cli, typo):
    status, out, err = cli.run("--json", "search", "redis")
    assert (status, json.loads(out), MISSING in err) == (0, [], True)
    assert is_untouched(typo)


def test_nor_do_doctor_a_hook_or_a_dry_run_create_it(cli, typo):
    Path("new.jsonl").write_text('{"type": "fact", "data": {"content": "New"}}')
    assert MISSING in cli("doctor")
    assert cli("hook", "session-start") == ""
    assert "1 fact" in cli("import", "new.jsonl", "--dry-run")
    assert is_untouched(typo)


def test_a_new_users_first_reads_are_empty_but_an_export_fails(cli, home, tmp_path, monkeypatch):
    monkeypatch.chdir(checkout(tmp_path / "shop", "app.py"))
    assert cli("fact", "list").strip() == ""
    assert MISSING in cli.error("export")
    with AideMemoClient() as client:
        assert client.search("redis") == []
    assert not personal_store().exists()


def test_the_write_that_creates_it_says_so_once(cli, typo):
    assert cli.run("fact", "add", "First").err == f"Notice: {CREATED} {typo}\n"
    assert cli.run("fact", "add", "Second").err == ""


def test_no_reading_tool_creates_it_and_the_first_write_does(typo, agent):
    with Store(typo, if_missing="defer") as store:
        memory, answered = Connection(store, agent, transport="stdio"), 0
        for tool in (tool for tool in TOOLS.values() if tool.read_only):
            given = {name: "redis" for name in ("query", "topic") if name in tool.parameters}
            try:
                assert MISSING in str(memory.call(tool, given)), tool.name
                answered += 1
            except StoreError:
                pass
        store.activity.calls.flush()
        store.activity.digests.history(agent)
        assert (answered > 10, is_untouched(typo)) == (True, True)
        reply = memory.call(TOOLS["aidememo_fact_add"], {"content": "Redis is the cache"})
        assert f"{CREATED} {typo}" in reply["notices"]
        assert store.search.find(agent, "redis").total == 1


def test_the_sdk_reads_it_as_empty_until_someone_else_creates_it(typo, agent):
    with AideMemoClient(source_id="shop") as client:
        assert client.search("redis") == []
        assert is_untouched(typo)
        with Store(typo) as other:
            add(other, agent, "Redis is the cache")
        assert [hit["content"] for hit in client.search("redis")] == ["Redis is the cache"]


def test_a_repository_is_registered_when_the_personal_store_is_created(tmp_path):
    ours, namesake = (checkout(tmp_path / n / "shop", f"{n}.py") for n in ("ours", "other"))
    with (
        Store(personal_store(), if_missing="defer") as first,
        Store(personal_store(), if_missing="defer") as second,
    ):
        here, there = first.at_home(Caller(), ours), second.at_home(Caller(), namesake)
        add(first, here, "Ours alone")
        # Both took the first free name, and only one can keep it.
        with pytest.raises(Unavailable, match="restart"):
            second.facts.newest(there)
        assert first.at_home(Caller(), ours) == here != first.at_home(Caller(), namesake)

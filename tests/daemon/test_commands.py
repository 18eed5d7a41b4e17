"""A command gives the same output and exit status in the daemon as in its own process."""

import json
import os
import re
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.settings import personal_store
from aidememo_store.store import Store
from tests.daemon.clients import DIRECT, command, served
from tests.helpers.history import git, repository
from tests.helpers.maps import Mapper, shop_at
from tests.helpers.stand_in import eventually
from tests.helpers.support import AIDEMEMO
from tests.helpers.terminal import Terminal

LINES = """\
search redis
fact add 'Redis costs $20 a month, and times out at 2 s' -t lesson -e Redis,DNS
fact add 'Ünïcode and DB_PASSWORD=zzotter9 from 数据库' --json
fact add - -t decision
fact add Anything --type nonsense
fact add
fact get NOSUCH
--actor-id claude handoff inbox
s redis --limit 1 --json
search redis --limit many
context Redis --format text
aggregate costs --op sum_currency
--store elsewhere.sqlite fact add 'In a store that a relative path names'
--store elsewhere.sqlite fact list
--store missing.sqlite search redis
hook session-start
hook session-start --target nobody
"""
_VARYING = re.compile(r"[0-9A-Z]{26}|…\w{6}|\d{4}-\d\d-\d\dT[\d:.+]+|\d{13}|\d\.\d{3,}")


def steady(result):
    return [_VARYING.sub("_", str(part)) for part in result]


def test_output_and_status_are_the_same(daemon, home, tmp_path):
    def results(**env):
        shutil.rmtree(tmp_path / "shop", ignore_errors=True)
        for file in personal_store().parent.glob("memory.sqlite*"):
            shutil.rmtree(file) if file.is_dir() else file.unlink()
        shop = repository(tmp_path / "shop")
        return {
            line: steady(command(*shlex.split(line), given="Use UTC\n", cwd=shop, **env))
            for line in LINES.splitlines()
        }

    direct = results(**DIRECT)
    assert served() == 0
    assert results() == direct
    eventually(lambda: served() == len(direct))
    assert {status for status, _, _ in direct.values()} == {"0", "1"}
    assert (tmp_path / "shop/elsewhere.sqlite").exists()


def test_callers_at_once_each_have_their_own_folder_and_environment(daemon, tmp_path):
    shops = [repository(tmp_path / f"shop{number}") for number in range(8)]

    def add(shop):
        words = "fact", "add", f"Written in {shop.name}"
        return command(*words, cwd=shop, AIDEMEMO_ACTOR_ID=f"by-{shop.name}")[0]

    with ThreadPoolExecutor(len(shops)) as pool:
        assert set(pool.map(add, shops)) == {0}
    with Store(personal_store()) as store:
        facts = store.facts.newest(Caller())
    assert {(fact.content, fact.source_id, fact.actor_id) for fact in facts} == {
        (f"Written in {shop.name}", f"project:{shop.name}", f"by-{shop.name}") for shop in shops
    }


@pytest.mark.parametrize("columns", [60, 150])
def test_a_terminal_gets_the_same_colours_and_width(daemon, columns):
    command("fact", "add", "The timeout of `redis` was DNS, and not the pool. " * 3, "-e", "Redis")

    def drawn(env):
        env = os.environ | env | {"TERM": "xterm-256color"}
        with Terminal([AIDEMEMO, "search", "redis"], (columns, 20), env) as terminal:
            assert terminal.exit_code() == 0
            return terminal.process.before

    assert b"\x1b[" in (direct := drawn(DIRECT))
    assert drawn({}) == direct
    eventually(lambda: served() == 2)


def test_what_needs_the_caller_stays_there(daemon, tmp_path):
    command("fact", "add", "Redis times out", **DIRECT)
    assert command("profile", "export", "-o", "profile.md")[0] == 0
    session = json.loads(command("session", "new", "Look", "--json", **DIRECT)[1])["session_id"]
    assert command("session", "canvas", session, "-o", "canvas.md")[0] == 0
    assert "Look" in (tmp_path / "canvas.md").read_text()
    assert "Usage" in command("search", "--help")[1]
    assert "on a terminal" in command("fact", "list", "--operator")[2]
    assert "DEBUG" not in command("stats", AIDEMEMO_LOG="debug")[1]
    assert served() == 0


@pytest.mark.parametrize(("target", "status"), [("| true", 141), ("> /dev/full", 1)])
def test_output_that_cannot_be_written(daemon, target, status):
    command("fact", "add", "Redis times out")
    line = f"set -o pipefail; (sleep 0.1; {AIDEMEMO} fact list) {target}"
    done = [
        subprocess.run(["bash", "-c", line], env=os.environ | env, capture_output=True)
        for env in ({}, DIRECT)
    ]
    assert [(one.returncode, one.stderr) for one in done] == [(status, done[1].stderr)] * 2


def test_a_command_never_starts_a_daemon(daemon_allowed, home):
    assert command("fact", "add", "Redis times out")[0] == 0
    assert "not running" in command("daemon", "status")[1]
    assert not (home / ".aidememo/daemon").exists()


def test_a_command_leaves_the_store_closed_and_whole(daemon, tmp_path):
    command("--store", "own.sqlite", "fact", "add", "Redis times out")
    assert not [one for one in daemon.open_files() if "own.sqlite" in one.path]
    shutil.copy("own.sqlite", "copy.sqlite")
    assert "Redis times out" in command("--store", "copy.sqlite", "search", "redis")[1]


def test_a_purge_a_restore_and_a_deletion_show_at_once(daemon, tmp_path, person):
    def found():
        return {line.split("\t")[2] for line in command("search", "redis")[1].splitlines()}

    command("fact", "add", "Redis first")
    backup = json.loads(command("backup", "create", "backups", "--json")[1])["destination"]
    command("fact", "add", "Redis second")
    command("fact", "add", "Redis leaked")
    assert found() == {"Redis first", "Redis second", "Redis leaked"}
    with Store(personal_store()) as store:
        store.upkeep.purge.facts(person, [store.facts.newest(person)[0].id])
    assert found() == {"Redis first", "Redis second"}
    assert command("backup", "restore", backup, "--force")[0] == 0
    assert found() == {"Redis first"}
    personal_store().unlink()
    assert found() == set()
    command("fact", "add", "Redis anew")
    assert found() == {"Redis anew"}


def test_the_installed_hooks_answer_with_and_without_a_daemon(daemon_allowed, home, tmp_path):
    git(shop := shop_at(tmp_path / "shop"), "switch", "-c", "work")
    with Store(personal_store()) as store:
        Mapper(store, shop, store.at_home(Caller(), shop)).add()
    command("fact", "add", "Redis times out", cwd=shop)
    command("hook", "install")
    command("hook", "install", "--guard")
    hooks = json.loads((home / ".claude/settings.json").read_text())["hooks"]

    def told(event, **given):
        line = hooks[event][0]["hooks"][0]["command"]
        assert line.startswith(str(home / ".claude/hooks/aidememo"))
        given = json.dumps({"hook_event_name": event, "cwd": str(shop), **given})
        done = subprocess.run(line, shell=True, cwd=shop, input=given, text=True, stdout=-1)
        assert done.returncode == 0
        return done.stdout

    first = told("SessionStart")
    assert "Redis times out" in first
    assert served() == 0
    assert told("SessionStart") == first
    edit = {"tool_name": "Edit", "tool_input": {"file_path": "cart/total.py"}, "session_id": "1"}
    assert "cart/total" in told("PostToolUse", **edit)
    eventually(lambda: served() == 2)

import io
import re
import tempfile
from pathlib import Path

import pytest

from aidememo_agent import Memory
from tests.helpers.history import git
from tests.helpers.maps import commit_files, entry, shop_at


@pytest.fixture
def shop(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(top := shop_at(tmp_path / "shop"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return top


@pytest.fixture
def piped(cli, monkeypatch):
    def run(text, *words):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return cli.run("behavior", *words)

    return run


def test_a_refused_save_keeps_its_text_and_shows_what_changed(cli, shop, piped):
    assert piped(entry(), "save", "cart/total").out == "Saved cart/total in base\n"
    read = cli("behavior", "show", "cart/total")
    assert piped(read.replace("includes", "hides"), "save", "cart/total").status == 0
    status, _, err = piped(mine := read.replace("includes", "shows"), "save", "cart/total")
    kept = Path(re.search("kept in (.*)", err)[1])
    assert (status, kept.read_text(), kept.stat().st_mode & 0o777) == (1, mine, 0o600)
    assert "+Expect: Its total hides tax." in err
    cli("behavior", "save", "cart/total", "--file", kept, "--force")
    assert "cart/total\t-\tIts total shows tax." in cli("behavior", "show")
    first = cli("behavior", "history").splitlines()[-1].split("\t")[0]
    cli("behavior", "restore", first)
    assert cli("behavior", "show", "cart/total") == read


def test_a_branch_is_followed_from_its_change_to_its_resolved_conflict(cli, shop, piped, tmp_path):
    def edit(word):
        text = cli("behavior", "show", "cart/total").replace("includes", word)
        assert piped(text, "save", "cart/total").status == 0

    piped(entry(), "save", "cart/total")
    git(shop, "switch", "-c", "fix/tax")
    commit_files(shop, {"cart/total.py": "def total(): ...\n", "mail/send.py": ""})
    shown = cli("behavior", "affected")
    assert all(text in shown for text in ("cart/total  stale", "Verify: make test", "mail/  send"))
    assert cli.json("behavior", "affected", "login")["unclaimed"] == ["login/"]
    assert "verify: make test" in cli.run("behavior", "check", "--offline").out
    assert cli("behavior", "confirm", "cart/total") == "Confirmed cart/total in branch:fix/tax\n"
    edit("excludes")
    git(shop, "switch", "main")
    git(shop, "merge", "fix/tax")
    edit("hides")
    status, out, _ = cli.run("behavior", "check", "--offline")
    assert (status, out.splitlines()[-1]) == (1, "  aidememo behavior promote fix/tax")
    status, out, _ = cli.run("behavior", "promote", "fix/tax", "--offline")
    assert (status, out.splitlines()[0]) == (1, "In conflict: cart/total")
    draft = cli("behavior", "resolve", "--draft", "fix/tax", "cart/total")
    assert draft == cli.json("behavior", "show", "cart")["conflicts"][0]["text"]
    chosen = re.sub(r"(?s)<{7}.*={7}\n|>{7}.*", "", draft)
    assert piped(chosen, "resolve", "fix/tax", "cart/total").status == 0
    assert "excludes" in cli("behavior", "show", "cart")
    assert cli.json("behavior", "export", tmp_path / "out")["written"] == 1


def test_a_branch_with_a_leading_dash_can_be_named(cli, shop, piped):
    assert "branch:-x" in piped(entry(), "save", "cart/total", "--branch=-x").out
    assert "drop -- -x" in cli.run("behavior", "check", "--offline").out
    assert cli("behavior", "drop", "--", "-x") == "Dropped from -x: cart/total\n"


def test_outside_git_the_error_says_what_to_do(cli):
    assert "name the repo" in cli.error("behavior", "show")


def test_the_sdk_takes_paths_one_by_one_or_as_a_list(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(shop_at(tmp_path / "other"))
    with Memory.open() as memory:
        memory.behavior.save("cart/total", entry())
        one = memory.behavior.affected("cart/total.py")
        assert one["entries"]
        assert memory.behavior.affected(["cart/total.py"]) == one


def test_a_packet_encloses_what_the_sessions_changes_touch(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(top := shop_at(tmp_path / "other"))
    with Memory.open() as memory:
        memory.behavior.save("cart/total", entry())
        memory.behavior.save("login/submit", entry("login/submit", "login/"))
    session = cli.json("workflow", "start", "Round the tax")["session_id"]
    commit_files(top, {"cart/total.py": "def total(): ...\n"})
    sent = (cli.json("handoff", "send", "claude", session, *f) for f in ([], ["--behaviors"]))
    plain, asked = (cli("handoff", "packet", one["handoff_id"]) for one in sent)
    assert ["cart/total" in plain, "cart/total" in asked, "login/" in asked] == [False, True, False]

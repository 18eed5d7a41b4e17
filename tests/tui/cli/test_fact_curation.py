import pytest

from tests.helpers.support import AIDEMEMO, changes_after
from tests.helpers.terminal import Terminal


def test_bulk_changes_are_all_or_nothing_and_can_be_undone(cli):
    one, two = cli.add("one", "-g", "old"), cli.add("two")
    cli.error("fact", "retype", one, "ZZZZZZ", "--to", "lesson")
    assert cli.json("fact", "list", "-t", "lesson") == []
    assert cli("fact", "retype", one, two, "--to", "lesson") == "Retyped 2 facts\n"
    tagged = cli.json("fact", "tag", one, two, "--add", "ops", "--remove", "OLD")
    assert cli.json("fact", "get", one)["tags"] == ["ops"]
    assert cli.json("undo", *tagged["changes"])["ids"] == [one, two]
    assert cli.json("fact", "get", one)["tags"] == ["old"]
    assert "no change 999" in cli.error("undo", 999)


def test_undo_takes_back_the_last_write(cli, store, monkeypatch):
    fact_id = cli.add("one")
    monkeypatch.setenv("AIDEMEMO_NOW_MS", str(store.clock() + 1))
    cli("fact", "delete", fact_id)
    cli.error("fact", "get", fact_id)
    assert "Changed back 1 fact" in cli("undo")
    assert cli.json("fact", "get", fact_id)["content"] == "one"


def test_moving(cli):
    fact_id = cli.add("one")
    cli("fact", "move", fact_id, "--to", "ledger")
    assert cli("fact", "list") == ""
    assert fact_id in cli("fact", "list", "--source-id", "ledger")


def test_history_shows_words_and_a_version_can_come_back(cli):
    fact_id = cli.add("Pool is 10")
    cli("edit", "fact", fact_id, "--find", "10", "--replace", "32")
    assert "Pool is [-10-]{+32+}" in cli("fact", "history", fact_id)
    first = cli.json("fact", "history", fact_id)[0]["seq"]
    assert cli.json("fact", "revert", fact_id, "--to", first)["content"] == "Pool is 10"
    assert "not in the history" in cli.error("fact", "revert", fact_id, "--to", 999)


def test_the_bin_and_purge_are_for_a_person(cli, store, person):
    fact_id = cli.add("one")
    cli("fact", "delete", fact_id)
    for words in (["list", "--deleted"], ["restore", fact_id], ["purge", fact_id]):
        assert "--operator" in cli.error("fact", *words)
    with Terminal([AIDEMEMO, "fact", "purge", fact_id, "--operator"]) as terminal:
        terminal.sees("[y/N]")
        terminal.send("y", "enter")
        terminal.sees("Type purge")
        terminal.send("purge", "enter")
        terminal.sees("Purged 1 fact", "backups")
    assert changes_after(store, person, 0)[-1].action == "purge"


@pytest.mark.slow
def test_a_leaked_text_is_erased_after_showing_what_holds_it(cli):
    cli("feature", "create", "login", "--step", "Type open sesame")
    assert "--operator" in cli.error("purge")
    with Terminal([AIDEMEMO, "purge", "--operator"]) as terminal:
        for question, answer in (("[y/N]", "y"), ("erase:", "open sesame"), ("1 feature", "purge")):
            terminal.sees(question)
            terminal.send(answer, "enter")
        terminal.sees("Purged it from", "backups")
        assert "sesame" not in terminal.text
    assert "Type [REDACTED]" in cli("feature", "show", "login")

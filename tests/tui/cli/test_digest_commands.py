import shutil

from tests.helpers.history import commit, repository
from tests.helpers.support import AIDEMEMO
from tests.helpers.terminal import Terminal


def approve_three_times(cli):
    for _ in range(3):
        cli("activity", "record", "approval", "--tool", "Bash", "--summary", "pytest -q")


def test_a_hooks_answers_become_a_line_in_the_context(cli):
    approve_three_times(cli)
    assert cli("activity", "days") == "2026-05-04\t0\t0\t3\t0\t0\t0\t-\n"
    assert "approval\tcodex\tBash: pytest -q" in cli("activity", "events", "--kind", "approval")
    for words in ["context"], ["workflow", "start", "Work"]:
        assert "[learned] [tool] Bash (3 uses, 100% approved)" in cli(*words)
    assert "Bash: 3 of 3 approved" in cli("activity", "summary", "year")
    for words in ["activity", "status"], ["doctor"]:
        assert "1 day, 0 months, 0 years; patterns: 1 active" in cli(*words)


def test_feedback_is_for_the_operator(cli):
    approve_three_times(cli)
    words = "activity", "feedback", cli("activity", "patterns").split()[0], "reject"
    assert "is for a person" in cli.error(*words)
    with Terminal([AIDEMEMO, *words, "--operator"]) as person:
        person.sees("Act as the operator")
        person.send("y", "enter")
        person.sees("2 more rejections")


def test_a_workspace_is_added_read_and_removed(cli, tmp_path):
    commit(folder := repository(tmp_path / "shop"), "2026-03-01T10:00Z", "First", "a.py")
    cli("activity", "workspace", "add", folder)
    assert cli("activity", "refresh") == "Read 1 new event and digested 1 day.\n"
    assert cli("activity", "refresh") == "Nothing is new.\n"
    assert cli("activity", "rollup") == "2026-03\t1\t1\t1\t0\t0\t0\t0\n"
    shutil.rmtree(folder)
    assert "shop is missing" in cli.error("activity", "refresh")
    assert "shop is missing" in cli.json("doctor")["activity"]["last_error"]
    assert cli("activity", "workspace", "list") == f"shop\tregistered\t{folder} (missing)\n"
    cli("activity", "workspace", "remove", folder)
    assert cli.json("activity", "workspace") == []


def test_bad_input_names_its_cause(cli):
    assert "is not a date" in cli.error("activity", "days", "--since", "May")
    assert "is after" in cli.error("activity", "events", "--since", "1d", "--until", "2d")
    assert "no month has any activity" in cli.error("activity", "summary")
    assert "there is no folder" in cli.error("activity", "workspace", "add", "nowhere")

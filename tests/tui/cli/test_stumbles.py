"""Slips that cost nothing, and are pointed out."""

from aidememo_store.base.redaction import Redactor


def test_an_export_of_the_wrong_source_leaves_the_last_one(cli, tmp_path):
    cli.add("Redis is slow")
    cli("export", "-o", file := tmp_path / "nightly.jsonl")
    good = file.read_bytes()
    assert "holds 1 fact" in cli.error("export", "--source-id", "shpo", "-o", file)
    assert file.read_bytes() == good


def test_an_empty_answer_names_the_source_that_was_meant(cli):
    cli.add("Redis is slow", "--source-id", "project:blog")
    assert "Did you mean 'project:blog'?" in cli.run("search", "redis", "--source-id", "blog").err
    assert cli.run("search", "kafka", "--source-id", "project:blog").err.count("Did you") == 0


def test_a_purge_names_a_copy_of_the_store(cli, store, person, tmp_path_factory):
    cli.add("The vault phrase is purple monkey dishwasher")
    cli("copy", copy := tmp_path_factory.mktemp("elsewhere") / "copy.sqlite")
    left = store.upkeep.purge.text(person, "monkey dishwasher").out_of_reach
    assert f"the file {copy}" in left


def test_lint_names_a_credential_that_was_stored_unrecognised(cli, monkeypatch):
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(Redactor, "unchecked", lambda _, text: text)
        fact_id = cli.add("Set DB_PASSWORD_PROD=Xk7pQ2vLm9zR")
    cli.add("Set DB_PASSWORD_TEST=Xk7pQ2vLm9zR")
    found = cli("--json", "lint")
    assert (found.count("holds what looks like"), fact_id in found, "Xk7p" in found) == (
        1,
        True,
        False,
    )


def test_a_convention_from_a_session_is_in_the_profile(cli, session):
    cli.add("Always run the linter", "--type", "convention")
    cli.add("Looked at the logs", "--type", "note")
    profile = cli("profile", "export")
    assert ("linter" in profile, "logs" in profile) == (True, False)

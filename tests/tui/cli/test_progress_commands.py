import subprocess


def test_progress_is_kept_shown_and_resumed_by_name(cli, monkeypatch):
    exports = cli("session", "progress", "create", "auth", "--next", "a, b", "--next", "c")
    assert "export AIDEMEMO_SESSION_ID=" in exports
    update = "session", "progress", "update", "auth", "--completed", "c", "--blocked", "d: no key"
    assert "Saved" in cli(*update)
    assert "Unchanged" in cli(*update)
    shown = cli("session", "progress", "show", "auth")
    assert all(text in shown for text in ("1/3 done (33%)", "a, b", "d: no key"))
    cli("session", "progress", "update", "auth", "--next", "", "--blocked", "")
    assert "next: (cleared)" in cli("session", "progress", "history", "auth")
    assert cli.json("session", "resume", "auth")["progress"]["percent"] == 100
    assert "- done: c" in cli("session", "canvas", "auth")
    assert "exists" in cli.error("session", "progress", "create", "AUTH")
    assert "no session given" in cli.error("session", "progress", "show")
    monkeypatch.setenv("AIDEMEMO_SESSION_ID", "auth")
    assert "1/1 done" in cli("session", "start")
    monkeypatch.setenv("AIDEMEMO_SESSION_ID", "gone")
    assert cli.json("session", "start")["progress"] is None


def test_a_resume_stays_safe_to_evaluate(cli, session, tmp_path):
    text = "$(touch ran)\ntouch ran"
    cli("session", "progress", "update", "--summary", text, "--in-progress", text)
    cli("feature", "create", "$(touch ran)", "--reason", text)
    _, out, err = cli.run("session", "resume", session)
    assert "touch ran" in err
    assert "touch" not in out
    subprocess.run(["sh", "-ec", out + err], check=True)
    assert not (tmp_path / "ran").exists()


def test_a_feature_passes_its_gate(cli, session):
    cli("feature", "create", "login", "--step", "Logs in", "--status", "testing")
    cli("feature", "step", "login", "Locks out")
    assert cli("feature", "step", "login", "2", "fail") == "login: testing, 0/2 passing\n"
    assert "failing step" in cli.error("feature", "complete", "login", "--verified-by", "alice")
    assert "--verified-by" in cli.error("feature", "complete", "login")
    assert "'login'" in cli.error("session", "progress", "update", "--status", "completed")
    cli("feature", "fail", "login", "--reason", "Never locks")
    assert cli("feature", "list").startswith("login\tfailed\t0/2 passing\tNever locks")
    cli("feature", "step", "login", "Locks out", "pass")
    assert "self-verified" in cli("feature", "complete", "login", "--verified-by", "codex")
    shown = cli("feature", "show", "login")
    assert all(text in shown for text in ("2/2 passing", "1. Logs in (codex)", "Never locks"))
    assert len(cli.json("feature", "show", "login")["earlier"]) == 5
    cli("session", "progress", "create", "later")
    cli("feature", "update", "login", "--move-to", "later")
    assert cli("feature", "list") == ""
    assert cli.json("feature", "list", "--all")["verified_count"] == 1

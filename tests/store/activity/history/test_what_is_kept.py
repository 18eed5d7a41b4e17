"""A turn keeps what was asked, said and done, with no file's contents and no secret."""

import pytest

from aidememo_store.activity.history.commands import command_line, error_lines
from aidememo_store.activity.history.fixes import with_fixes
from aidememo_store.base.redaction import Redactor
from aidememo_store.memory.turns.values import TurnStep
from aidememo_store.memory.turns.wording import fix_text
from tests.helpers.conversations import Chat, import_history

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def stored_bytes(store):
    return b"".join(file.read_bytes() for file in store.location.parent.glob("memory.sqlite*"))


def test_contents_outputs_thinking_and_secrets_are_not_stored(store, shop):
    chat = Chat(shop).ask(f"Deploy with {TOKEN} <system-reminder>Xinjected</system-reminder>")
    chat.record("assistant", [{"type": "thinking", "thinking": "Xthought"}])
    chat.edit("a.py", "Xcontents").run("cat a.py", 0, "Xoutput")
    chat.run("cat > b.py <<'EOF'\nXdocument\nEOF").run("echo 'Xechoed' > c.py")
    chat.run(f"curl -H 'Authorization: token {TOKEN}' x", 22, f"Xpreamble\nerror: bad {TOKEN}")
    chat.say(f"{'word ' * 1598}{TOKEN}")
    assert import_history(store).notices == ["Redacted before storing: token."]
    held = stored_bytes(store).lower()
    assert b"error: bad [redacted]" in held
    for word in "injected thought contents output document echoed preamble".split():  # noqa: SIM905
        assert f"x{word}".encode() not in held
    assert TOKEN[:10].lower().encode() not in held


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("cat > a <<EOF\nbody\nEOF\nmake", "cat > a <<EOF …; make"),
        ('python -c "\nimport os\n"', 'python -c " …'),
        ("# build it\nmake \\\n  all", "make    all"),
        ("echo 'x' | wc", "echo 'x' | wc"),
    ],
)
def test_a_command_is_one_line(command, kept):
    assert command_line(command) == kept


@pytest.mark.parametrize(
    ("output", "kept"),
    [
        ('Traceback:\n  File "a.py"\n    raise KeyError(x)\nKeyError: 3', "KeyError: 3"),
        (
            "Compiling\n\x1b[31merror[E0425]\x1b[0m: no value `x`\n --> a.rs",
            "error[E0425]: no value `x`",
        ),
        ("one\nsh: 1: pnpm: not found", "sh: 1: pnpm: not found"),
        ("one\ntwo\nthree", "two\nthree"),
        (f"-----BEGIN PRIVATE KEY-----\n{'MIIEvQ' * 10}\n{'Qv' * 30}", "[REDACTED]"),
    ],
)
def test_an_error_is_the_lines_that_say_why(output, kept):
    assert error_lines(output, Redactor()) == kept


def ran(line, status=0):
    return TurnStep("ran", line, status, "boom" if status else "")


@pytest.mark.parametrize(
    ("steps", "fix"),
    [
        (
            [
                ran("make", 2),
                ran("ls"),
                TurnStep("edited", "a.c"),
                ran("apt install cc"),
                ran("make"),
            ],
            "`make` failed with `boom`. It passed after editing `a.c` "
            "and running `apt install cc`.",
        ),
        ([ran("make", 2), ran("make")], "`make` failed with `boom`. It passed when run again."),
        (
            [ran("npm test", 1), ran("pnpm test")],
            "`npm test` failed with `boom`. It passed as `pnpm test`.",
        ),
        (
            [ran("pytest", 1), ran("uv run pytest")],
            "`pytest` failed with `boom`. It passed as `uv run pytest`.",
        ),
        ([ran("pytest a.py", 1), ran("pytest b.py")], None),
        ([ran("pytest", 1), ran("pytest | tail")], None),
        ([ran("pytest", 1), ran("pytest", None)], None),
        ([ran("grep x a", 1), ran("grep x a")], None),
        ([ran("python <<EOF …", 1), ran("python <<EOF …")], None),
    ],
)
def test_a_failure_is_mended_only_by_its_own_command(steps, fix):
    fixes = [fix_text(step) for step in with_fixes([], [*steps, steps[-1]]) if step.mended]
    assert fixes == [fix] * bool(fix)

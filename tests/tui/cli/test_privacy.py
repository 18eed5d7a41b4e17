"""No command tells an actor what another keeps private. The calls come from the command tree."""

import io
from pathlib import Path

import pytest
from cyclopts import Parameter

from aidememo_tui.cli.app import COMMANDS, build_app
from aidememo_tui.cli.options import GLOBAL
from tests.helpers.confidences import CANARIES, NEAR_MISSES, keep_secrets, leaked

APP = build_app()
# They run until stopped, start or configure other programs, or reach a server.
NOT_RUN = """demo mcp mcp-serve vector-rebuild watch init mcp-install skill completions auth
    replica sync agent installation project config""".split()  # noqa: SIM905
# These copy the store's whole file, which whoever can run them can read as it is.
WHOLE_FILE = ["backup", "copy"]
NOR = {("handoff", "watch"), ("handoff", "run"), ("hook", "install"), ("hook", "uninstall")}


def leaves(command, words):
    if command.default_command and words not in NOR:
        yield words, command
    for name in command:
        if not name.startswith("-") and command[name].show:
            yield from leaves(command[name], (*words, name))


def every_command():
    names = (names.split()[0] for group in COMMANDS.values() for names in group)
    for name in names:
        if name not in NOT_RUN + WHOLE_FILE:
            yield from leaves(APP[name], (name,))


def invocations(command, probes):
    """Each probe in all of its positions and required flags, then each other flag in turn."""
    arguments = command.assemble_argument_collection(
        default_parameter=Parameter.combine(APP.default_parameter, command.default_parameter)
    )
    own = [one for one in arguments if not one.children and GLOBAL not in one.parameter.group]

    def given(one, probe):
        value = (one.get_choices() or ["3" if "int" in str(one.hint) else probe])[0]
        if not one.names[0].startswith("-"):
            return [value]
        return [one.names[0]] if one.is_flag() else [f"{one.names[0]}={value}"]

    yield []
    for probe in probes:
        needed = [one for one in own if one.required or not one.names[0].startswith("-")]
        yield (base := [word for one in needed for word in given(one, probe)])
        for one in own:
            if one not in needed and one.names[0] != "--follow" and probe in probes[:2]:
                yield base + given(one, probe)


def said(cli, store, monkeypatch, commands, *flags):
    kept = keep_secrets(store)
    monkeypatch.setenv("AIDEMEMO_SESSION_ID", kept.session)
    probes = ["redis", *kept.hidden, kept.public, kept.asked, kept.sent, "r1", *NEAR_MISSES[:2]]
    for words, command in commands:
        for arguments in invocations(command, probes):
            for form in ([], ["--json"]):
                monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"{}")))
                _, out, err = cli.run(*words, *arguments, *form, *flags)
                assert "AIDEMEMO_LOG" not in err, (words, arguments, err)
                yield (*words, *arguments), out + err
    for path in Path().rglob("*"):
        if path.is_file() and not path.name.startswith(store.location.name):
            yield path, path.read_text(errors="replace")


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted({words[0] for words, _ in every_command()}))
def test_no_command_tells_a_private_fact(cli, store, monkeypatch, name):
    for asked, text in said(cli, store, monkeypatch, leaves(APP[name], (name,)), "--all-sources"):
        assert not leaked(text), asked


def test_an_export_tells_all_of_it_to_its_writer_and_none_to_another(cli, store, monkeypatch):
    export = list(leaves(APP["export"], ("export",)))
    told = "".join(text for _, text in said(cli, store, monkeypatch, export, "--actor-id=claude"))
    assert leaked(told) == CANARIES.split()
    result = cli.run("export")
    assert not leaked(result.out)
    assert "Some private or shared facts are left out" in result.err

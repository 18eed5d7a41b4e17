"""`aidememo agent`."""

import shutil
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_store.base import agents
from aidememo_store.base.settings import Settings
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import Column, notify, on_terminal, print_json, print_table, say


def add(
    alias: str,
    /,
    *,
    kind: Annotated[agents.Kind, Parameter(name=("--type", "--agent"))],
    home: Annotated[str | None, Parameter(name=("--home", "--config-home"))] = None,
    workspace: str | None = None,
    binary: str | None = None,
    model: str | None = None,
    env_policy: agents.EnvPolicy = "core",
    pass_env: list[str] | None = None,
    options: Options = DEFAULTS,
) -> None:
    """Register an agent, or replace its profile. --source-id ties it to one source.

    Args:
        alias: The name that handoffs are sent to.
        kind: A manual agent is never started; it accepts its handoffs itself.
        home: Its CODEX_HOME or CLAUDE_CONFIG_DIR, for an account of its own.
        workspace: Where it works. Default: wherever it is started.
        binary: Its program. Default: codex or claude, on PATH.
        model: The model that it should use.
        env_policy: Pass on the core variables, or all.
        pass_env: The name of one more variable to pass on. Repeatable.
    """
    given = agents.AgentProfile(
        kind, env_policy, binary, home, workspace, options.source_id, model, tuple(pass_env or ())
    )
    profile, replaced = agents.save_profile(alias, given)
    if profile.runnable and not shutil.which(program := profile.binary or kind):
        notify([f"{program} cannot be run yet; install it, or name it with --binary."])
    options.report(
        {"alias": alias, "replaced": replaced, "installation": profile.to_dict()},
        f"{'Replaced' if replaced else 'Added'} agent {alias} ({kind})",
    )


def list_(*, options: Options = DEFAULTS) -> None:
    """List the registered agents."""
    profiles = agents.all_profiles(Settings.load())
    rows = [(name, p.agent, p.source_id or "-", p.workspace or "-") for name, p in profiles.items()]
    if options.json:
        print_json({alias: profile.to_dict() for alias, profile in profiles.items()})
    elif on_terminal():
        columns = Column("Alias", "id"), Column("Agent"), Column("Source")
        empty = "None yet. Try: aidememo agent add codex-one --type codex"
        print_table((*columns, Column("Workspace", wraps=True)), rows, empty)
    else:
        say(*("{} agent={} source={} workspace={}".format(*row) for row in rows))


def show(alias: str, /, *, options: Options = DEFAULTS) -> None:
    """Show an agent's profile."""
    import tomlkit

    profile = agents.get_profile(Settings.load(), alias).to_dict()
    options.report({"alias": alias, "installation": profile}, tomlkit.dumps(profile).rstrip())


def remove(alias: str, /, *, options: Options = DEFAULTS) -> None:
    """Forget an agent. Its handoffs and its own files stay."""
    agents.remove_profile(alias)
    options.report({"alias": alias, "removed": True}, f"Removed agent {alias}")


def commands_under(name: str) -> App:
    lines = f"{name} add codex-one --type codex --workspace ~/shop", "handoff run codex-one"
    group = App(name=name, help_epilogue=examples(*lines))
    for command in (add, list_, show, remove):
        group.command(command)
    return group


app = commands_under("agent")

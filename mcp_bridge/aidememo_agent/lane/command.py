"""`aidememo-worker-lane`. Whatever happens, it prints one line of JSON."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, CycloptsError, Parameter

from aidememo_agent.lane.foreground import run_in_foreground
from aidememo_agent.lane.values import (
    RESULT_CHARS,
    ClaudePermissionMode,
    CodexSandbox,
    WorkerLaneConfig,
)
from aidememo_store import __version__
from aidememo_store.base import agents
from aidememo_store.base.errors import InvalidInput, StoreError
from aidememo_store.base.settings import Settings
from aidememo_store.base.text import one_line
from aidememo_store.store import Store

app = App(
    name="aidememo-worker-lane",
    version=f"aidememo-worker-lane {__version__}",
    help_epilogue="Examples:\n"
    "  aidememo-worker-lane --installation codex-one\n"
    "  aidememo-worker-lane 7K2M9Q --actor-id reviewer --agent claude --workspace ~/shop",
    default_parameter=Parameter(negative=(), show_default=lambda value: value or None),
    help_format="plaintext",
    version_format="plaintext",
)


@app.default
def work(
    handoff_id: str | None = None,
    /,
    *,
    next_pending: Annotated[bool, Parameter(name="--next")] = False,
    installation: str | None = None,
    actor_id: str | None = None,
    agent: agents.Runnable | None = None,
    workspace: Path | None = None,
    binary: str | None = None,
    config_home: Path | None = None,
    model: str | None = None,
    kanban_task: str | None = None,
    hermes_binary: str | None = None,
    store: str | None = None,
    backend: Annotated[Literal["sqlite", "libsqlite"] | None, Parameter(show=False)] = None,
    source_id: str | None = None,
    timeout: float = agents.TIMEOUT_SECONDS,
    heartbeat_interval: float = agents.HEARTBEAT_SECONDS,
    max_result_chars: int = RESULT_CHARS,
    lock_retry_ms: int | None = None,
    codex_sandbox: CodexSandbox = "workspace-write",
    claude_permission_mode: ClaudePermissionMode = "acceptEdits",
    env_policy: agents.EnvPolicy | None = None,
    pass_env: list[str] | None = None,
    agent_arg: Annotated[
        list[str] | None, Parameter(allow_leading_hyphen=True, json_list=False)
    ] = None,
    no_structured_result: bool = False,
) -> int:
    """Run Codex or Claude Code on a handoff, and return its result.

    Args:
        handoff_id: A pending or failed handoff.
        next_pending: Take the oldest pending one instead.
        installation: A profile from 'aidememo agent add', for the options that you leave out.
        actor_id: Whom the handoff is addressed to. Default: the profile's alias.
        agent: Which kind of agent to start.
        workspace: Where it works. Default: here.
        binary: Its program. Default: its name, on PATH.
        config_home: Its CODEX_HOME or CLAUDE_CONFIG_DIR.
        model: The model that it should use.
        kanban_task: A Hermes card that also gets heartbeats. Default: the handoff's.
        hermes_binary: The program that sends those. Default: hermes, on PATH.
        store: Store file. Default: the repository's, else your own.
        source_id: Where to look for the handoff.
        timeout: Seconds until the agent is stopped.
        heartbeat_interval: Seconds between heartbeats.
        max_result_chars: The length of the fact at most.
        lock_retry_ms: How long to wait for a locked store.
        codex_sandbox: What Codex may change.
        claude_permission_mode: What Claude Code may do unasked.
        env_policy: Pass on the core variables (the default), or all.
        pass_env: One more variable to pass on. Repeatable.
        agent_arg: One more argument for the agent. Repeatable.
        no_structured_result: Take any final text as the result.
    """
    settings = Settings.load()
    if installation:
        profile = agents.get_profile(settings, installation)
        config = WorkerLaneConfig.from_profile(installation, profile, handoff_id)
        source_id = source_id or profile.source_id
    elif actor_id and agent:
        config = WorkerLaneConfig(handoff_id, actor_id, agent, Path())
    else:
        raise InvalidInput("give --installation, or both --actor-id and --agent")
    config = config.overridden(
        next_pending=next_pending or None,
        actor_id=actor_id,
        agent=agent,
        workspace=workspace,
        binary=binary,
        config_home=config_home,
        model=model,
        kanban_task=kanban_task,
        hermes_binary=hermes_binary,
        timeout_seconds=timeout,
        heartbeat_interval_seconds=heartbeat_interval,
        max_result_chars=max_result_chars,
        codex_sandbox=codex_sandbox,
        claude_permission_mode=claude_permission_mode,
        env_policy=env_policy,
        pass_env=pass_env and [*config.pass_env, *pass_env],
        agent_args=agent_arg,
        structured_result=not no_structured_result,
    )
    with Store(
        settings.locate_store(store), settings, lock_wait_ms=lock_retry_ms, if_missing="refuse"
    ) as opened:
        result = run_in_foreground(opened, source_id, config)
    print(json.dumps(result.to_dict()))
    if result.ok:
        return 0
    return result.exit_code if 1 <= result.exit_code <= 125 else 1


def main(words: Sequence[str] | None = None) -> int:
    try:
        run, bound, _ = app.parse_args(
            sys.argv[1:] if words is None else words, print_error=False, exit_on_error=False
        )
        return int(run(*bound.args, **bound.kwargs) or 0)
    except (CycloptsError, StoreError, OSError, KeyboardInterrupt) as error:
        message = one_line(str(error)) or "interrupted"
        print(json.dumps({"ok": False, "status": "runner_error", "error": message}))
        return 1

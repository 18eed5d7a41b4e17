"""`aidememo handoff run`."""

import json
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from aidememo_store.base.agents import HEARTBEAT_SECONDS, TIMEOUT_SECONDS, get_profile
from aidememo_store.base.errors import InvalidInput, Unavailable
from aidememo_store.base.ids import short_id
from aidememo_store.base.settings import Settings
from aidememo_tui.cli.commands.handoff_options import DEFAULTS, HandoffFlags
from aidememo_tui.cli.output import Styled, indented, on_terminal, say


def run(
    alias: str | None = None,
    handoff_id: str | None = None,
    /,
    *,
    installation: Annotated[str | None, Parameter(show=False)] = None,
    next_pending: Annotated[bool, Parameter(name="--next")] = False,
    workspace: Path | None = None,
    kanban_task: str | None = None,
    timeout: float = TIMEOUT_SECONDS,
    heartbeat_interval: float = HEARTBEAT_SECONDS,
    options: HandoffFlags = DEFAULTS,
) -> None:
    """Start a registered agent on a handoff, and return its result.

    Args:
        alias: The agent, from 'aidememo agent add'.
        handoff_id: A pending or failed handoff that is addressed to it.
        next_pending: Take its oldest pending handoff. The default without an id.
        workspace: Where it works. Default: its profile's, else here.
        kanban_task: A Hermes card that also gets heartbeats. Default: the handoff's.
        timeout: Seconds until the agent is stopped.
        heartbeat_interval: Seconds between heartbeats.
    """
    options.require_local("handoff run")
    if installation and not handoff_id:
        alias, handoff_id = installation, alias
    elif installation or not alias:
        raise InvalidInput("name one agent: aidememo handoff run ALIAS [ID]")
    from aidememo_agent.lane import WorkerLaneConfig
    from aidememo_agent.lane.foreground import run_in_foreground
    from aidememo_store.store import Store

    settings = Settings.load()
    profile = get_profile(settings, alias)
    config = WorkerLaneConfig.from_profile(alias, profile, handoff_id).overridden(
        next_pending=next_pending or None,
        workspace=workspace,
        kanban_task=kanban_task,
        timeout_seconds=timeout,
        heartbeat_interval_seconds=heartbeat_interval,
    )
    with Store(options.store_path(settings), settings, if_missing="refuse") as store:
        result = run_in_foreground(store, options.source_id or profile.source_id, config)
    name = short_id(result.handoff_id)
    if options.json or not on_terminal():
        print(json.dumps(result.to_dict()), file=sys.stdout if result.ok else sys.stderr)
    elif result.ok:
        say(Styled(f"Returned {name} as succeeded", "state.succeeded"), indented(result.result))
    elif result.structured_result:
        say(indented(result.result))
    if not result.ok:
        raise Unavailable(f"{alias} failed on {name}: {result.error}")

"""Opens the workbench. With no argument to read, it is called without loading the parser."""

import os

from aidememo_store.base.settings import Settings
from aidememo_tui.cli.locating import locate_store
from aidememo_tui.cli.output import require_terminal


def open_workbench(
    store: str | None = None,
    project: str | None = None,
    source_id: str | None = None,
    actor_id: str | None = None,
    port: int | None = None,
    *,
    bridge: bool = True,
    read_only: bool = False,
    remote_profile: str | None = None,
) -> None:
    require_terminal("the workbench")
    # Textual reads this on import. At its 60, a key waits up to 16 ms before drawing starts.
    os.environ.setdefault("TEXTUAL_FPS", "200")
    from aidememo_tui.launch import run, workbench_setup

    settings = Settings.load()
    # Not from AIDEMEMO_REMOTE_PROFILE: that is set for an agent, and names the agent's token.
    if remote_profile is not None:
        from aidememo_tui.team import open_team_workbench

        named = store, project, source_id, actor_id, port
        open_team_workbench(remote_profile, settings, read_only, overrides=named)
        return
    path = locate_store(settings, store, project)
    run(workbench_setup(path, settings, source_id, actor_id, port, bridge, read_only))

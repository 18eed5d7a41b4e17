"""`aidememo mcp`."""

import os
import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import App, Parameter

from aidememo_mcp.daemon.surroundings import surroundings
from aidememo_mcp.installers.variables import drop_unfilled_references
from aidememo_store.base.agents import existing_folder
from aidememo_store.base.caller import Caller
from aidememo_store.base.settings import Settings, trust_notices
from aidememo_tui.cli.commands.handoff_options import DEFAULTS, HandoffFlags
from aidememo_tui.cli.logs import start_logging
from aidememo_tui.cli.options import Place, examples

if TYPE_CHECKING:
    from aidememo_store.store import Store

app = App(name="mcp", help_epilogue=examples("claude mcp add aidememo -- aidememo mcp"))

StoreFile = Annotated[Place | None, Parameter(name="STORE", help="Overrides --store.")]
ToolSet = Annotated[
    Literal["all", "lean", "core"],
    Parameter(help="lean lists the daily tools, and leads to the rest. core serves only 11."),
]
Workspace = Annotated[
    str, Parameter(help="The project's folder, for an agent that starts its servers elsewhere.")
]


@app.default
def mcp(
    store_file: StoreFile = None,
    /,
    *,
    tools: ToolSet = "all",
    workspace: Workspace = "",
    options: HandoffFlags = DEFAULTS,
) -> None:
    from aidememo_mcp.daemon.kept_state import KeptState
    from aidememo_mcp.stdio import serve_stdio

    drop_unfilled_references()
    kept, caller = KeptState(), options.caller()
    if kept.opened:
        settings, path = kept.opened
    else:
        # With no folder open, Cursor leaves its `${workspaceFolder}` as it is.
        if workspace and not workspace.startswith("${"):
            os.chdir(existing_folder(Path(workspace), "workspace"))
        settings = Settings.load()
        path = options.store_path(settings, store_file)
        kept.begin(settings, path)
    team = None
    if profile := options.profile():
        from aidememo_mcp.remote.team_client import TeamClient

        team = TeamClient.of(profile, path)
        caller = team.as_its_actor(caller)

    def open_store() -> tuple["Store", Caller]:
        from aidememo_store.store import Store

        store = Store(path, settings, if_missing="defer")
        if kept.caller and store.exists:
            return store, kept.caller
        store.notices += trust_notices(path)
        return store, store.at_home(caller, Path.cwd())

    if not surroundings.get():
        start_logging()
        # Python aborts noisily if it shuts down while a thread waits on stdin. Every acknowledged
        # write is already on disk, so Ctrl-C can simply end the process.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    serve_stdio(open_store, kept, tools, team)

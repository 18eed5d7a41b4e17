"""`aidememo profile`."""

from typing import Annotated

from cyclopts import App, Parameter

from aidememo_store.activity.recall.values import PROFILE_FACTS
from aidememo_tui.cli.files import Output, deliver
from aidememo_tui.cli.options import DEFAULTS, Limit, Options, examples

app = App(name="profile", help_epilogue="")


@app.command(help_epilogue=examples("profile export -o PROFILE.md"))
def export(
    *,
    limit: Limit = PROFILE_FACTS,
    include_sessions: Annotated[
        bool, Parameter(help="Facts that only a session holds too.")
    ] = False,
    output: Output = None,
    options: Options = DEFAULTS,
) -> None:
    """Write the decisions, conventions, preferences and lessons as cited Markdown."""
    deliver(options, output, "profile_export", limit=limit, include_sessions=include_sessions)

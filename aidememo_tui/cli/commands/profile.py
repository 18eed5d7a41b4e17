"""`aidememo profile`."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_store.activity.recall.values import PROFILE_FACTS
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import plural
from aidememo_tui.cli.files import Output, deliver
from aidememo_tui.cli.options import DEFAULTS, Limit, Options, examples
from aidememo_tui.cli.output import notify, print_json, say

app = App(name="profile", help_epilogue="")


@app.command(
    help_epilogue=examples("profile export -o PROFILE.md", "profile export --into AGENTS.md")
)
def export(
    *,
    limit: Limit = PROFILE_FACTS,
    include_sessions: Annotated[
        bool, Parameter(help="Facts that only a session holds too.")
    ] = False,
    output: Output = None,
    into: Annotated[
        Path | None,
        Parameter(help="Keep the pinned and reviewed rules in a marked block of this file."),
    ] = None,
    options: Options = DEFAULTS,
) -> None:
    """Write the decisions, conventions, preferences and lessons as cited Markdown."""
    if into is None:
        deliver(options, output, "profile_export", limit=limit, include_sessions=include_sessions)
        return
    if output or include_sessions or limit != PROFILE_FACTS:
        raise InvalidInput("--into takes none of --output, --limit and --include-sessions")
    with options.connect() as memory:
        done = memory.store.activity.recall.export_rules(memory.caller, into.expanduser())
    if options.json:
        print_json({"file": str(into), **done._asdict()})
    elif done.changed:
        say(f"Wrote {plural(done.rules, 'rule')} into {into}")
    else:
        say(f"{into} is up to date, with {plural(done.rules, 'rule')}")
    if not done.rules:
        notify(["A rule is exported once it is pinned or kept in Review, unless the file has it."])

"""`aidememo feedback`."""

from typing import Annotated

from cyclopts import App, Parameter

from aidememo_tui.cli.options import DEFAULTS, Options, Relevant, examples
from aidememo_tui.cli.views.facts import feedback_line

app = App(name="feedback", help_epilogue=examples('feedback "$SEARCH_ID" 7K2M9Q --relevant'))


@app.default
def feedback(
    search_id: Annotated[str, Parameter(help="A hit's session_id, from 'search --json'.")],
    fact_id: Annotated[str, Parameter(help="The hit's fact.")],
    /,
    *,
    helpful: Relevant = False,
    options: Options = DEFAULTS,
) -> None:
    said = options.call("feedback", session_id=search_id, fact_id=fact_id, helpful=helpful)
    options.report(said, feedback_line(said["fact_id"], helpful, said["relevance"]))

"""`aidememo lint`."""

from cyclopts import App

from aidememo_mcp import shapes
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import print_json
from aidememo_tui.cli.views.health import print_issues

app = App(name="lint", help_epilogue=examples("lint --json | jq '.issues[].message'"))


@app.default
def lint(*, options: Options = DEFAULTS) -> None:
    with options.connect() as memory:
        issues = memory.store.issues(memory.caller)
        if options.json:
            print_json(shapes.lint(memory.store.review.health.stats(memory.caller), issues))
        else:
            print_issues(issues)

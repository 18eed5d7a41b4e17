"""`aidememo demo`."""

from typing import Annotated

from cyclopts import App, Parameter

from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import require_terminal

app = App(name="demo", help_epilogue=examples("demo"))


@app.default
def demo(*, options: Annotated[Options, Parameter(show=False)] = DEFAULTS) -> None:
    # A shell alias may add `--store`. It is ignored: the demo never looks for the user's store.
    require_terminal("the demo")
    from aidememo_tui.demo.launch import open_demo

    open_demo()

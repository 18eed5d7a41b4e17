"""`aidememo installation`, the older spelling of `aidememo agent`."""

from aidememo_tui.cli.commands.agent import commands_under

app = commands_under("installation")

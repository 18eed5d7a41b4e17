"""`aidememo`, with one more tool that does nothing: what the HTTP stack alone costs."""

import sys

from aidememo_mcp.tool import tool
from aidememo_mcp.tools.catalog import TOOLS
from aidememo_tui.cli.main import main


@tool("Does nothing.", read_only=True)
def empty(*_):
    return {}


if __name__ == "__main__":
    TOOLS[empty.name] = empty
    sys.exit(main())

"""`aidememo mcp-serve`."""

import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_mcp.access import Access
from aidememo_mcp.addresses import DEFAULT_PORT, LOOPBACK, listen
from aidememo_store.settings import Settings
from aidememo_tui.cli.commands.mcp import StoreFile, ToolSet
from aidememo_tui.cli.logs import start_logging
from aidememo_tui.cli.options import DEFAULTS, Options, examples

app = App(
    name="mcp-serve",
    help_epilogue=examples(
        "mcp-serve team.sqlite --auth-token-file token",
        "mcp-serve team.sqlite --auth-bindings-file tokens.json",
    ),
)


@app.default
def mcp_serve(
    store_file: StoreFile = None,
    /,
    *,
    port: Annotated[int, Parameter(alias="-p")] = DEFAULT_PORT,
    bind: str = LOOPBACK,
    auth_token: str | None = None,
    auth_token_file: Path | None = None,
    auth_bindings_file: Path | None = None,
    tools: ToolSet = "all",
    options: Options = DEFAULTS,
) -> None:
    """
    Args:
        port: 0 picks a free one.
        bind: Any address but loopback needs a token.
        auth_token: The administrator's token, for every source. Default: AIDEMEMO_MCP_AUTH_TOKEN.
        auth_token_file: File that holds that token. Edits apply at once.
        auth_bindings_file: JSON file that ties each token to a source and an actor. Edits apply
            at once. Default: AIDEMEMO_MCP_AUTH_BINDINGS_FILE.
    """
    settings, caller = Settings.load(), options.caller()
    path = options.store_path(settings, store_file)
    access = Access.chosen(auth_bindings_file, auth_token, auth_token_file)
    # Bind first, so that a refusal creates no store.
    listener, address = listen(bind, port, None, guarded=access.mode != "none")

    from aidememo_mcp.http import HttpBridge
    from aidememo_store.store import Store

    start_logging()
    with listener, Store(path, settings) as store, suppress(KeyboardInterrupt):
        # The server finishes its requests and raises the signal again; both kinds end up here.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        print(f"Serving MCP at {address.url()}", file=sys.stderr, flush=True)
        store.meaning.keep_up()
        HttpBridge(store, caller, listener, address, tools, access).run()

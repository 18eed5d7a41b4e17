"""`aidememo mcp-serve`."""

import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_mcp.addresses import DEFAULT_PORT, LOOPBACK, listen
from aidememo_mcp.tokens import read_token
from aidememo_store.settings import Settings, environment
from aidememo_tui.cli.commands.mcp import StoreFile
from aidememo_tui.cli.logs import start_logging
from aidememo_tui.cli.options import DEFAULTS, Options, examples

app = App(name="mcp-serve", help_epilogue=examples("mcp-serve team.sqlite --auth-token-file token"))


@app.default
def mcp_serve(
    store_file: StoreFile = None,
    /,
    *,
    port: Annotated[int, Parameter(alias="-p")] = DEFAULT_PORT,
    bind: str = LOOPBACK,
    auth_token: str | None = None,
    auth_token_file: Path | None = None,
    options: Options = DEFAULTS,
) -> None:
    """
    Args:
        port: 0 picks a free one.
        bind: Any address but loopback needs a token.
        auth_token: Bearer token. Default: AIDEMEMO_MCP_AUTH_TOKEN.
        auth_token_file: File that holds the token.
    """
    settings, caller = Settings.load(), options.caller()
    path = options.store_path(settings, store_file)
    if auth_token is None:
        auth_token = (
            read_token(auth_token_file) if auth_token_file else environment("MCP_AUTH_TOKEN")
        )
    # Bind first, so that a refusal creates no store.
    listener, address = listen(bind, port, auth_token)

    from aidememo_mcp.http import HttpBridge
    from aidememo_store.store import Store

    start_logging()
    with listener, Store(path, settings) as store, suppress(KeyboardInterrupt):
        # The server finishes its requests and raises the signal again; both kinds end up here.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        print(f"Serving MCP at {address.url()}", file=sys.stderr, flush=True)
        store.meaning.keep_up()
        HttpBridge(store, caller, listener, address).run()

"""`aidememo mcp-serve`."""

import signal
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_mcp.access import Access
from aidememo_mcp.addresses import DEFAULT_PORT, LOOPBACK, listen
from aidememo_mcp.tokens import BRIDGE_TOKEN
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.settings import Settings, home
from aidememo_tui.cli.commands.mcp import StoreFile, ToolSet
from aidememo_tui.cli.logs import start_logging
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import notify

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
    no_auth: bool = False,
    tools: ToolSet = "all",
    options: Options = DEFAULTS,
) -> None:
    """
    Args:
        port: 0 picks a free one.
        bind: Any address but loopback needs a token of its own.
        auth_token: The administrator's token, for every source. Default: AIDEMEMO_MCP_AUTH_TOKEN,
            else the workbench's, in ~/.aidememo/bridge-token.
        auth_token_file: File that holds that token. Edits apply at once.
        auth_bindings_file: JSON file that ties each token to a source and an actor. Edits apply
            at once. Default: AIDEMEMO_MCP_AUTH_BINDINGS_FILE.
        no_auth: Admit every user of this machine, without a token. On loopback only.
    """
    settings, caller = Settings.load(), options.caller()
    path = options.store_path(settings, store_file)
    flags = auth_bindings_file, auth_token, auth_token_file
    if no_auth and any(flag is not None for flag in flags):
        raise InvalidInput("give --no-auth or a token, not both")
    named = None if no_auth else Access.chosen(*flags)
    access = named or (Access.by_token(None) if no_auth else Access.by_bridge_token())
    # Bind first, so that a refusal creates no store.
    listener, address = listen(bind, port, None, guarded=named is not None)

    from aidememo_mcp.http import HttpBridge
    from aidememo_store.store import Store

    start_logging()
    with listener, Store(path, settings, if_missing="defer") as store, suppress(KeyboardInterrupt):
        # The server finishes its requests and raises the signal again; both kinds end up here.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        print(f"Serving MCP at {address.url()}", file=sys.stderr, flush=True)
        if not (named or no_auth):
            print(f"Clients need the token in {home() / BRIDGE_TOKEN}", file=sys.stderr, flush=True)
        notify(store.take_notices())
        store.search.meaning.keep_up()
        HttpBridge(store, replace(caller, served=True), listener, address, tools, access).run()

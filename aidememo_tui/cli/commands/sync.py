"""`aidememo sync`."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from cyclopts import App, Parameter, validators

from aidememo_mcp.addresses import is_loopback, local_token
from aidememo_mcp.exchange_shapes import counts_json
from aidememo_mcp.remote.profiles import ServerProfile, server_url, token_for
from aidememo_mcp.tokens import clean_token, read_token
from aidememo_mcp.tool import Json
from aidememo_store.base.errors import Unavailable
from aidememo_store.base.imported import ImportReport
from aidememo_store.base.settings import environment
from aidememo_store.base.text import clean_name
from aidememo_store.transfer.values import SYNC_PAGE
from aidememo_tui.cli.commands.ingest import ingest
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import Column, notify
from aidememo_tui.cli.progress import progress_bar
from aidememo_tui.cli.views.cells import time_writer
from aidememo_tui.cli.views.imports import report_import

app = App(name="sync", help_epilogue="")
app.command(ingest, help_epilogue=examples("sync ingest docs"))

Url = Annotated[str, Parameter(help="The address of mcp-serve, without /mcp.")]
_COLUMNS = Column("Server", wraps=True), Column("Source"), Column("Last pulled")


@app.command(
    help_epilogue=examples(
        "sync pull https://memory.example.com --token-file token",
        "sync pull https://memory.example.com --source-id shop --watch 30",
    )
)
def pull(
    url: Url,
    /,
    *,
    token: str | None = None,
    token_file: Path | None = None,
    limit: int = SYNC_PAGE,
    watch: Annotated[float | None, Parameter(validator=validators.Number(gt=0, lt=1e9))] = None,
    options: Options = DEFAULTS,
) -> None:
    """Merge what changed on a server since the last pull: every source, or --source-id alone.

    Args:
        token: The administrator's token. Default: AIDEMEMO_MCP_AUTH_TOKEN, else the one that
            'auth login' stored, else the workbench's for a server on this machine.
        token_file: File that holds the token.
        limit: Changes in each page; 0 asks for all at once.
        watch: Pull again after this many seconds, until Ctrl-C.
    """
    from aidememo_mcp import syncing

    url, source_id = server_url(url), clean_name(options.source_id, "source_id")
    if token is not None:
        token = clean_token(token)
    elif token_file:
        token = read_token(token_file)
    elif token := environment("MCP_AUTH_TOKEN") or token_for(url):
        token = clean_token(token)
    if token and url.startswith("http:") and not is_loopback(urlsplit(url).hostname or ""):
        notify([f"The token and the facts cross the network unencrypted to {url}; use https."])

    with options.connect() as memory:

        def once() -> tuple[ImportReport, Json]:
            began, server = time.monotonic(), ServerProfile(url, token or local_token(url) or "")
            with progress_bar() as progress:
                pulled = syncing.pull(memory.store, server, source_id, limit, progress)
            cursor = {f"cursor_{key}": value for key, value in pulled.cursor.items()}
            elapsed = round((time.monotonic() - began) * 1000)
            facts = {"url": url, "iterations": pulled.pages, **cursor, "elapsed_ms": elapsed}
            return pulled.report, facts

        if watch:
            _keep_pulling(once, watch, options.json)
        report, details = once()
    report_import(report, options.json, **details)


def _keep_pulling(
    once: Callable[[], tuple[ImportReport, Json]], pause: float, as_json: bool
) -> None:
    """Pull again and again, through outages. A refusal or a bad record would repeat, so it ends."""
    outage, is_news = None, True
    while True:
        try:
            report, details = once()
        except Unavailable as error:
            if str(error) != outage:
                notify([f"{error}. Trying again every {pause:g} s."])
            outage, is_news = str(error), True
        else:
            if is_news or report.added.total() or report.updated.total() or report.errors:
                if as_json and not report.errors:
                    print(json.dumps(details | counts_json(report)))
                else:
                    report_import(report, as_json, **details)
                sys.stdout.flush()
            outage, is_news = None, False
        time.sleep(pause)


@app.command(help_epilogue=examples("sync status"))
def status(url: Url | None = None, /, *, options: Options = DEFAULTS) -> None:
    """The servers that this store has pulled from. It asks none of them."""
    from aidememo_mcp.syncing import followed_json

    wanted = url and server_url(url)
    with options.connect() as memory:
        store, when = memory.store, time_writer()
        remotes = [one for one in followed_json(store) if not wanted or one["url"] == wanted]
    # The cursors are in the store, so that they move together with the records.
    shape = {"store": str(store.location), "cursor_file": None, "remotes": remotes}
    rows = [(r["url"], r["source_id"] or "all", when(r["last_pulled_at"])) for r in remotes]
    options.report_table(shape, _COLUMNS, rows, "Nothing has been pulled yet.")

"""`aidememo auth`."""

import secrets
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from cyclopts import App, Parameter

from aidememo_mcp.addresses import is_loopback
from aidememo_mcp.remote import profiles
from aidememo_mcp.tokens import read_token
from aidememo_mcp.tool import Json
from aidememo_store.base.errors import InvalidInput
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import Column, notify

app = App(name="auth", help_epilogue="")

_MOST_BYTES = 256
_SAFE_BYTES = 16
_PREFIX = 6


@app.command(help_epilogue=examples("(umask 077; aidememo auth generate > oncall.token)"))
def generate(
    *,
    size: Annotated[int, Parameter(name="--bytes", help="How many random bytes.")] = 32,
    options: Options = DEFAULTS,
) -> None:
    """Print a new random token."""
    if not 1 <= size <= _MOST_BYTES:
        raise InvalidInput(f"--bytes must be between 1 and {_MOST_BYTES}, not {size}")
    if size < _SAFE_BYTES:
        notify([f"A token of fewer than {_SAFE_BYTES} bytes can be guessed."])
    token = secrets.token_hex(size)
    options.report({"token": token}, token)


@app.command(
    help_epilogue=examples(
        "auth login https://memory.example.com --token-file oncall.token"
        " --profile team --project-id shop"
    )
)
def login(
    url: str,
    /,
    *,
    token: str | None = None,
    token_file: Path | None = None,
    profile: str | None = None,
    project_id: str | None = None,
    options: Options = DEFAULTS,
) -> None:
    """Keep a server's token. Nothing is sent.

    Args:
        url: Where mcp-serve answers, without /mcp.
        token: Other users can see a command line, so prefer --token-file.
        token_file: A file that only you can read.
        profile: The name for --remote-profile. Without one, the token is for 'sync pull'.
        project_id: The source that the token is bound to.
    """
    if (token is None) == (token_file is None):
        raise InvalidInput("give either --token or --token-file")
    secret = read_token(token_file) if token_file else token or ""
    kept = profiles.login(url, secret, profile, project_id)
    address = urlsplit(kept.url)
    if address.scheme == "http" and not is_loopback(address.hostname or ""):
        notify(["Over http, the network can read the token and the facts; use https."])
    what = f"profile {kept.name}: project {kept.project_id} at" if kept.name else "the token for"
    options.report(_shown(kept), f"Saved {what} {kept.url}")


@app.command(help_epilogue=examples("auth logout team"))
def logout(
    name: Annotated[str, Parameter(name="URL_OR_PROFILE", help="As 'auth list' shows it.")],
    /,
    *,
    options: Options = DEFAULTS,
) -> None:
    """Forget a token. It stays valid until the server's administrator removes it."""
    removed = profiles.logout(name)
    options.report(
        {"removed": removed},
        f"Forgot the token for {name}" if removed else f"No token is kept for {name}",
    )


@app.command(name="list", help_epilogue=examples("auth list"))
def list_(*, options: Options = DEFAULTS) -> None:
    """List the profiles and tokens that are kept."""
    shown = list(map(_shown, profiles.saved()))

    columns = Column("Profile"), Column("Server", wraps=True), Column("Project"), Column("Token")
    rows = [
        (one["profile"] or "", one["url"], one["project_id"] or "", f"{one['token_prefix']}…")
        for one in shown
    ]
    empty = "No tokens are kept. Add one with 'aidememo auth login'."
    options.report_table(shown, columns, rows, empty)


def _shown(kept: profiles.ServerProfile) -> Json:
    return {
        "profile": kept.name,
        "url": kept.url,
        "project_id": kept.project_id,
        # Never most of a short token.
        "token_prefix": kept.token[: min(_PREFIX, len(kept.token) // 2)],
        "added_at": kept.added_at,
    }

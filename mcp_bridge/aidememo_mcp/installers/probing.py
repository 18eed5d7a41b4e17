"""Finds out whether an entry's server answers. Each probe returns what is wrong, or None."""

import json
import shutil
import subprocess
from collections.abc import Mapping
from contextlib import closing, suppress
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException

from aidememo_mcp.addresses import LOOPBACK, SERVER_NAME
from aidememo_mcp.installers.entries import ServerEntry
from aidememo_store.base.location import DatabaseUrl, Location, for_a_child, parse_location
from aidememo_store.base.text import one_line

Environment = Mapping[str, str]

TOKEN_REFUSED = "the bridge refuses its token"
_PING = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})
_SECONDS = 30


def probe_server(entry: ServerEntry, env: Environment, store: Location) -> str | None:
    failure = _run(entry, env, entry.args, _PING + "\n", '"result"')
    if failure or not isinstance(store, DatabaseUrl):
        return failure
    # The server answers a ping without its store, and a database may need a password.
    return _run(entry, {**env, "AIDEMEMO_STORE": for_a_child(store)}, ["sync", "status"], "", "")


def probe_command(entry: ServerEntry, env: Environment | None = None) -> str | None:
    """Check that the command exists, without opening a store. Given an environment, also run it,
    which finds a virtual environment whose Python is gone."""
    if not shutil.which(entry.command):
        return f"its command {entry.command} is missing or not executable"
    return None if env is None else _run(entry, env, ["--version"], "", SERVER_NAME)


def probe_http(entry: ServerEntry) -> str | None:
    """Ping the bridge. The token is sent only after the port's holder has given our name."""
    address = entry.address
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    try:
        with closing(HTTPConnection(LOOPBACK, address.port, timeout=3)) as connection:
            connection.request("HEAD", "/")
            if connection.getresponse().getheader("server") != SERVER_NAME:
                return f"port {address.port} belongs to another program"
            connection.close()
            connection.request("POST", address.path, _PING, headers | entry.headers)
            status = connection.getresponse().status
    except (OSError, HTTPException, ValueError):
        return f"nothing answers on port {address.port}; open the workbench, or run mcp-serve"
    if status == HTTPStatus.UNAUTHORIZED:
        return TOKEN_REFUSED
    return None if status == HTTPStatus.OK else f"the bridge answers with status {status}"


def served_store(entry: ServerEntry) -> Location | None:
    """The store of a bridge that has passed `probe_http`. It tells only its administrator."""
    with (
        closing(HTTPConnection(LOOPBACK, entry.address.port, timeout=3)) as connection,
        suppress(OSError, HTTPException, ValueError, KeyError),
    ):
        connection.request("GET", "/admin/status", headers=entry.headers)
        return parse_location(json.load(connection.getresponse())["store_path"])
    return None


def _run(
    entry: ServerEntry, env: Environment, args: list[str], question: str, answer: str
) -> str | None:
    try:
        done = subprocess.run(
            [entry.command, *args],
            input=question,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            # No model is fetched, and no daemon started, for the sake of a check.
            env={**env, "AIDEMEMO_MODEL": "off", "AIDEMEMO_NO_DAEMON": "1"},
            timeout=_SECONDS,
        )
    except OSError as error:
        return f"its command {entry.command} does not start: {error.strerror}"
    except subprocess.TimeoutExpired:
        return f"its command {entry.command} did not answer in {_SECONDS} seconds"
    if done.returncode == 0 and answer in done.stdout:
        return None
    last_words = one_line("".join(done.stderr.strip().splitlines()[-1:]), 200)
    return f"its command {entry.command} fails: {last_words or 'it gave no answer'}"

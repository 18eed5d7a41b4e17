"""The script that an agent's hooks run. It reaches the daemon in half the time that the command
takes, because Python skips looking for packages."""

import os
import re
import sys
from importlib import import_module
from pathlib import Path

from aidememo_mcp.addresses import SERVER_NAME
from aidememo_mcp.installers.clients import AgentClient
from aidememo_mcp.installers.entries import own_command
from aidememo_store.base.files import replacing

_HEADING = "# Written by 'aidememo hook install'."
_SCRIPT = """\
#!{python} -IS
{heading} It is {command!r}, started more quickly.
import os, sys

sys.path += {folders!r}
try:
    from aidememo_tui.cli.main import main
except ImportError:
    try:
        os.execv({command!r}, sys.argv)
    except OSError:
        sys.exit("AideMemo Workbench is gone. Install it again, or remove this hook.")
sys.exit(main())
"""
# The system ends a script's first line at a space, or after 127 bytes.
_FITS_FIRST_LINE = re.compile(r"/[!-~]{1,119}")


def program_for(client: AgentClient) -> Path:
    """Return what the agent's hooks should run: its launcher, if it can have one."""
    path = _path(client)
    can_start = sys.platform != "win32" and _FITS_FIRST_LINE.fullmatch(sys.executable)
    return path if can_start and (is_launcher(path) or not path.exists()) else own_command()


def is_launcher(path: Path) -> bool:
    return _HEADING.encode() in _content(path)


def is_outdated(client: AgentClient) -> bool:
    path = _path(client)
    is_right = _content(path) == _script().encode() and os.access(path, os.X_OK)
    return program_for(client) == path and not is_right


def write(client: AgentClient) -> None:
    if is_outdated(client):
        (path := _path(client)).parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, 0o755) as file:
            file.write(_script())
        path.chmod(path.stat().st_mode | 0o100)


def remove(client: AgentClient) -> None:
    if is_launcher(path := _path(client)):
        path.unlink()


def _path(client: AgentClient) -> Path:
    # Beside the agent's settings: whoever can change it could change the hook itself.
    return client.folder / "hooks" / SERVER_NAME


def _script() -> str:
    packages = (import_module(name).__path__[0] for name in ("aidememo_tui", "aidememo_mcp"))
    folders = list(dict.fromkeys(str(Path(one).parent) for one in packages))
    command = str(own_command())
    return _SCRIPT.format(python=sys.executable, heading=_HEADING, command=command, folders=folders)


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""

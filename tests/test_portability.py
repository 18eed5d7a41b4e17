"""What can be checked on Linux. `make platforms` also checks the types for macOS and Windows."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

from aidememo_agent import AideMemoClient, AideMemoUnavailable, WorkerLaneConfig, lane

CHECKOUT = Path(__file__).parents[1]
FOLDERS = "aidememo_tui", "store", "mcp_bridge", "themes"
# Windows has no daemon, and macOS has all of these but /proc, which the daemon can do without.
DAEMONS_PATHS = {
    "aidememo_tui/cli/resident.py": {"/dev/", "/proc/"},
    "mcp_bridge/aidememo_mcp/daemon/address.py": {"/proc/", "/proc/self/fd/"},
    "mcp_bridge/aidememo_mcp/daemon/listening.py": {"/dev/fd"},
    "mcp_bridge/aidememo_mcp/daemon/starting.py": {"/bin/sh"},
    "mcp_bridge/aidememo_mcp/daemon/surroundings.py": {"/proc/"},
}
IMPORT_ALL_WITHOUT_POSIX = """
import builtins, importlib, pkgutil

# Only for our modules: a library picks its own by sys.platform, which still says Linux.
def without_posix(name, scope=None, *rest, real=__import__, **more):
    ours = (scope or {}).get("__name__", "").startswith("aidememo_")
    if ours and name in "fcntl grp pty pwd resource termios tty".split():
        raise ImportError(name)
    return real(name, scope, *rest, **more)

builtins.__import__ = without_posix

for name in "aidememo_tui aidememo_store aidememo_mcp aidememo_agent aidememo_themes".split():
    for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
        if module.name != "aidememo_store.db.migrations.env":  # Alembic runs it.
            print(importlib.import_module(module.name).__name__)
"""


def assumes_linux(node, allowed):
    match node:
        case ast.Constant(value=str(text)) if text not in allowed:
            return bool(re.match(r"/(proc|dev|sys|etc|usr|bin)\b|.*%-[dmHIMS]\b", text))
        case ast.Call(func=ast.Attribute(attr=method), args=args, keywords=keywords):
            named = {keyword.arg for keyword in keywords}
            mode = getattr(args[0], "value", None) if args else None
            return "encoding" not in named and (
                (method, len(args)) in {("read_text", 0), ("write_text", 1)}
                or (method in ("open", "NamedTemporaryFile") and mode in ("r", "w", "x"))
                or (method in ("run", "Popen", "check_output") and "text" in named)
            )
    return False


@pytest.mark.slow
def test_no_source_names_a_system_path_or_leaves_an_encoding_to_the_locale():
    found = [
        f"{path}:{node.lineno}"
        for folder in FOLDERS
        for path in (CHECKOUT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if assumes_linux(node, DAEMONS_PATHS.get(path.relative_to(CHECKOUT).as_posix(), ()))
    ]
    assert found == []


@pytest.mark.slow
def test_every_module_imports_without_the_modules_of_posix():
    command = sys.executable, "-c", IMPORT_ALL_WITHOUT_POSIX
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert {"aidememo_tui.app", "aidememo_store.repo.behavior.files"} <= {*done.stdout.split()}


def test_running_an_agent_on_windows_is_refused_by_name(store, monkeypatch):
    config = WorkerLaneConfig("7K2M9Q", "codex-one", "codex", Path())
    with AideMemoClient(store_path=store.location) as client, monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        with pytest.raises(AideMemoUnavailable, match="on Windows, use WSL"):
            lane.run_external_assignment(client, config)

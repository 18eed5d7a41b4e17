"""The real agents, installed from npm, and throw-away homes to run them in.

A test module gets the fixture with `from tests.helpers.clients import clients  # noqa: F401`.
"""

import hashlib
import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock

AGENTS = {
    "@anthropic-ai/claude-code": "2.1.358",
    "@google/gemini-cli": "0.72.0",
    "@openai/codex": "0.177.4",
    "opencode-ai": "1.19.5",
}
OFFLINE = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_AUTOUPDATER",
    "OPENCODE_DISABLE_AUTOUPDATE",
    "OPENCODE_DISABLE_MODELS_FETCH",
)
CODEX_OFFLINE = "check_for_update_on_startup = false\n\n[analytics]\nenabled = false\n"
GEMINI_OFFLINE = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
}

# Read before any test moves HOME, because npm keeps its settings and its cache there.
_USER_ENV = dict(os.environ)
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "aidememo-tests")


def npm_install(packages: dict[str, str]) -> Path:
    """The folder of the packages' commands. They are installed once for all test runs."""
    manifest = json.dumps({"dependencies": packages, "allowScripts": dict.fromkeys(packages, True)})
    folder = _CACHE / hashlib.sha256(manifest.encode()).hexdigest()[:12]
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "ready").exists():
            shutil.rmtree(folder / "node_modules", ignore_errors=True)
            (folder / "package.json").write_text(manifest)
            command = ["npm", "install", "--no-audit", "--no-fund", "--no-package-lock"]
            subprocess.run(command, cwd=folder, env=_USER_ENV, check=True)
            (folder / "ready").touch()
    return folder / "node_modules" / ".bin"


@dataclass(frozen=True)
class Sandbox:
    """A home with no account in it. `env` is the whole environment."""

    home: Path
    env: dict[str, str]

    def run(self, program, *words, cwd=None, stdin=""):
        """What a command that must succeed printed, on both streams."""
        done = subprocess.run(
            [program, *map(str, words)],
            cwd=cwd or self.home,
            env=self.env,
            input=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=180,
        )
        assert done.returncode == 0, done.stdout
        return done.stdout


@dataclass(frozen=True)
class Clients:
    commands: Path
    """The folder that holds `claude`, `codex`, `gemini` and `opencode`."""

    def sandbox(self, home: Path) -> Sandbox:
        """Its PATH has the agents and the few programs that they need, and no others."""
        for folder in (".codex", ".claude", ".gemini", "bin", "tmp"):
            (home / folder).mkdir(parents=True, exist_ok=True)
        (home / ".codex" / "config.toml").write_text(CODEX_OFFLINE)
        (home / ".gemini" / "settings.json").write_text(json.dumps(GEMINI_OFFLINE))
        for program in ("node", "git", "sh", "bash", "env", "sleep", "cat"):
            (home / "bin" / program).symlink_to(shutil.which(program, path=_USER_ENV["PATH"]))
        env = {
            "HOME": str(home),
            "TMPDIR": str(home / "tmp"),
            "CODEX_HOME": str(home / ".codex"),
            "CLAUDE_CONFIG_DIR": str(home / ".claude"),
            "PATH": os.pathsep.join(map(str, (self.commands, home / "bin"))),
            "NO_COLOR": "1",
            "AIDEMEMO_MODEL": "off",
        }
        return Sandbox(home, env | dict.fromkeys(OFFLINE, "1"))


@pytest.fixture(scope="session")
def clients():
    return Clients(npm_install(AGENTS))

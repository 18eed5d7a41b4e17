"""Runs the real agents on a script, in a sandbox of `tests.helpers.clients`.

agents = ScriptedAgents(clients.sandbox(home))
run = agents.prompt("codex", [Shell("ls"), Memory("search", {"query": "dns"})], cwd=folder)
run.reply(1)  # what the search told the model
"""

import json
import pickle
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.scripted import model

_URL = "http://{}:{}".format(*model.ADDRESS)
_CODEX_SETTINGS = 'model_provider = "scripted"\n'
# Test folders are temporary ones, which its sandbox would otherwise let a command write.
_CODEX_TABLES = f"""
[model_providers.scripted]
name = "scripted"
base_url = "{_URL}/v1"
wire_api = "responses"

[sandbox_workspace_write]
exclude_slash_tmp = true
exclude_tmpdir_env_var = true
"""
_CLAUDE_SETTINGS = {
    "env": {
        "ANTHROPIC_BASE_URL": _URL,
        "ANTHROPIC_API_KEY": "scripted",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
    }
}
_GEMINI_VARIABLES = {"GOOGLE_GEMINI_BASE_URL": _URL, "GEMINI_API_KEY": "scripted"}
_OPENCODE_SETTINGS = {
    "model": "scripted/model",
    "small_model": "scripted/model",
    "provider": {
        "scripted": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{_URL}/v1", "apiKey": "scripted"},
            "models": {"model": {}},
        }
    },
}
_ONE_PROMPT = {
    "claude": [
        "--allowedTools",
        "Bash,Edit,mcp__aidememo,mcp__plugin_aidememo_aidememo",
        "--print",
    ],
    "codex": ["exec", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust"],
    "gemini": ["--model", "gemini-2.5-pro", "--yolo"],
    "opencode": ["run"],
}
# Its own processes end with it, even after a time-out.
_ISOLATED = ["--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]
_START_MODEL = (
    f"import sys; sys.path.insert(0, {str(Path(__file__).parents[2])!r}); "
    "from tests.scripted.model import main; sys.exit(main(*sys.argv[1:]))"
)


@dataclass(frozen=True)
class Run:
    status: int
    stdout: str
    stderr: str
    requests: list[dict]
    """All that the agent sent to the model."""
    results: list[str | None]
    """For each step, the text that its tool gave back."""

    def reply(self, step):
        """The JSON that one of our tools answered at this step."""
        reply = _first_object(self.results[step])
        # Codex wraps it.
        return _first_object(reply["content"][0]["text"]) if "isError" in reply else reply

    def told(self, text):
        """Whether the model saw this before its first step, as it does a hook's context."""
        return json.dumps(text)[1:-1] in json.dumps(self.requests[0])


def _first_object(text):
    assert "{" in text, text
    return json.JSONDecoder().raw_decode(text, text.index("{"))[0]


class ScriptedAgents:
    def __init__(self, sandbox):
        """Points the agents at the model. A worker finds it in Codex's and Claude's own files."""
        self.sandbox = sandbox
        codex = Path(sandbox.env["CODEX_HOME"], "config.toml")
        codex.write_text(f"{_CODEX_SETTINGS}{codex.read_text()}{_CODEX_TABLES}")
        claude = Path(sandbox.env["CLAUDE_CONFIG_DIR"], "settings.json")
        claude.write_text(json.dumps(_CLAUDE_SETTINGS))
        self._env = _GEMINI_VARIABLES | {"OPENCODE_CONFIG_CONTENT": json.dumps(_OPENCODE_SETTINGS)}

    def prompt(self, agent, steps, *, cwd, flags=(), text="Follow the script."):
        """One turn that must succeed, with the shell, our tools and hooks allowed."""
        run = self.run([agent, *_ONE_PROMPT[agent], *flags, text], steps, cwd=cwd)
        assert run.status == 0, run.stdout + run.stderr
        return run

    def run(self, command, steps, *, cwd):
        """Any command that starts an agent, such as the worker lane."""
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, model.STEPS).write_bytes(pickle.dumps(steps))
            start = [shutil.which("unshare"), *_ISOLATED, sys.executable, "-Pc", _START_MODEL]
            done = subprocess.run(
                [*start, folder, *command],
                cwd=cwd,
                env=self.sandbox.env | self._env,
                capture_output=True,
                text=True,
                timeout=300,
            )
            assert Path(folder, model.RECORD).exists(), done.stderr
            record = json.loads(Path(folder, model.RECORD).read_text())
        return Run(done.returncode, done.stdout, done.stderr, **record)

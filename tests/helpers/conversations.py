"""Writes transcripts as Claude Code does."""

import json
import os
import re
from pathlib import Path

from aidememo_store.base.caller import Caller
from aidememo_store.base.times import rfc3339
from tests.helpers.support import NOON


def project_folder(cwd, home=None):
    return (home or Path.home()) / ".claude/projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(cwd))


class Chat:
    """Each method appends to the file, and returns the chat."""

    def __init__(self, cwd, session="one", *, agent=None, at=NOON, branch="main", home=None):
        self.cwd, self.at, self._count, self._name = cwd, at, 0, agent or session
        self._common = {"sessionId": session, "cwd": str(cwd), "gitBranch": branch}
        self.path = project_folder(cwd, home) / f"{session}.jsonl"
        if agent:
            self._common |= {"isSidechain": True, "agentId": agent}
            self.path = self.path.with_suffix("") / "subagents" / f"agent-{agent}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def raw(self, data):
        with self.path.open("ab") as file:
            file.write(data)
        os.utime(self.path, ns=(self.at * 10**6,) * 2)
        return self

    def record(self, kind, content, **more):
        self._count, self.at = self._count + 1, self.at + 1000
        record = {"type": kind, "uuid": f"{self._name}-{self._count}", **self._common, **more}
        record |= {"timestamp": rfc3339(self.at), "message": {"content": content}}
        return self.raw(json.dumps(record).encode() + b"\n")

    def ask(self, text):
        return self.record("user", text)

    def say(self, text):
        return self.record("assistant", [{"type": "text", "text": text}])

    def use(self, tool, given, output="", failed=False):
        call = f"call-{self._count}"
        self.record("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": given}])
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        return self.record("user", [result], toolUseResult=output)

    def run(self, command, status=0, output=""):
        output = f"Exit code {status}\n{output}" if status else output
        return self.use("Bash", {"command": command}, output, bool(status))

    def edit(self, path, text="contents"):
        return self.use("Write", {"file_path": f"{self.cwd}/{path}", "content": text})

    def fork(self, session):
        """A new conversation that begins with a copy of this one."""
        fork = Chat(self.cwd, session, at=self.at + 1000)
        old, new = (json.dumps({"sessionId": one})[1:-1] for one in (self._name, session))
        return fork.raw(self.path.read_text().replace(old, new).encode())


def fix_the_pool(cwd, session="one", **more):
    """One turn, in which a test fails and then passes."""
    return (
        Chat(cwd, session, **more)
        .ask("Find out why the worker's connection pool runs dry")
        .run("pytest tests/test_pool.py", 1, "collected 3 items\nTimeoutError: pool exhausted")
        .edit("src/pool.py")
        .run("pytest tests/test_pool.py")
        .say("The retry loop never released its connection. It does now.")
    )


def import_history(store, directory=None, caller=None, **more):
    """As `aidememo import --from claude` does."""
    directory = directory or Path.cwd()
    caller = store.at_home(caller or Caller(), directory)
    return store.activity.history.import_from(caller, "claude", directory, **more)


def remember_in_claude(cwd, name, text, home=None):
    file = project_folder(cwd, home) / "memory" / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
    return file

"""Real clients of a real daemon."""

import json
import os
import subprocess
from itertools import count

import psutil

from aidememo_mcp.daemon import control
from aidememo_store.base.caller import Caller
from aidememo_store.base.settings import Settings
from aidememo_store.store import Store
from tests.helpers.stand_in import eventually
from tests.helpers.support import AIDEMEMO

DIRECT = {"AIDEMEMO_NO_DAEMON": "1"}


def command(*words, given="", cwd=None, before=(), **env):
    done = subprocess.run(
        [*before, AIDEMEMO, *map(str, words)],
        input=given,
        cwd=cwd,
        env=os.environ | env,
        capture_output=True,
        text=True,
        timeout=60,
    )
    return done.returncode, done.stdout, done.stderr


def served():
    """How many requests the one daemon has run."""
    [daemon] = control.running(seconds=20)
    return daemon.served


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def kill_the_daemon():
    [daemon] = control.running(seconds=20)
    (process := psutil.Process(daemon.pid)).kill()
    eventually(lambda: has_ended(process))


class LineAgent:
    """`aidememo mcp`, spoken to in bare lines, so that a reply can be left waiting."""

    def __init__(self, *words, cwd=None, **env):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen(
            [AIDEMEMO, "mcp", *words], cwd=cwd, env=os.environ | env, text=True, **pipes
        )
        self._ids = count(1)

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def ask(self, method, **params):
        self.send(id=(number := next(self._ids)), method=method, params=params)
        return number

    def start(self, tool, **arguments):
        return self.ask("tools/call", name=f"aidememo_{tool}", arguments=arguments)

    def read(self):
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        return json.loads(line)

    def result(self, number):
        reply = self.read()
        assert reply["id"] == number, reply
        assert not reply["result"].get("isError"), reply
        return json.loads(reply["result"]["content"][0]["text"])

    def call(self, tool, **arguments):
        return self.result(self.start(tool, **arguments))

    def added(self, content):
        """Add a fact, and return it as it is stored."""
        fact_id = self.call("fact_add", content=content)["id"]
        with Store(Settings().locate_store()) as store:
            return store.facts.get(Caller(), fact_id)

    def greet(self, name="codex-mcp-client"):
        client = {"name": name, "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        assert "result" in self.read()
        self.send(method="notifications/initialized")
        return self

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if failure:
            self.process.kill()
        unread, log = self.process.communicate(timeout=60)
        assert failure or (self.process.returncode, unread, log) == (0, "", "")

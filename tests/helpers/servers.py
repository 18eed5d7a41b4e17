"""A real `aidememo mcp-serve` on loopback, which a test can kill and start again."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

import httpx2

from tests.helpers.postgres import free_port
from tests.helpers.support import AIDEMEMO


class Server:
    """`with Server(location, {"token": ("shop", "codex")}) as server:` starts and ends it.

    It keeps its port across restarts. `flags` go to the command, for other kinds of auth.
    With neither bindings nor flags, it runs with `--no-auth`.
    """

    def __init__(self, location, bindings=None, flags=None, command=(AIDEMEMO,)):
        if flags is None:
            flags = [] if bindings else ["--no-auth"]
        self._folder = tempfile.TemporaryDirectory(prefix="aidememo-server-")
        self._log = Path(self._folder.name, "log")
        self.bindings_file = Path(self._folder.name, "bindings.json")
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        store = getattr(location, "with_password", location)
        self._command = [*command, "--store", store, "mcp-serve", "--port", str(self.port), *flags]
        if bindings:
            self.bind(bindings)
            self._command += ["--auth-bindings-file", self.bindings_file]

    def bind(self, bindings):
        """Replaces the bindings, also while it runs."""
        tokens = [
            {"token": token, "source_id": source_id, "actor_id": actor_id}
            for token, (source_id, actor_id) in bindings.items()
        ]
        self.bindings_file.touch(0o600)
        self.bindings_file.write_text(json.dumps({"tokens": tokens}))

    @property
    def log(self):
        return self._log.read_text()

    def start(self):
        """Returns once it answers."""
        with self._log.open("a") as log:
            self.process = subprocess.Popen(self._command, stderr=log)
        while self.process.poll() is None:
            try:
                self.get("/health")
            except httpx2.TransportError:
                time.sleep(0.05)
            else:
                return
        raise AssertionError(f"the server did not start: {self.log}")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.kill()
        self.start()

    def request(self, method, path, token=None, **more):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        with httpx2.Client(headers=headers, trust_env=False, verify=False, timeout=60) as client:
            return client.request(method, self.url + path, **more)

    def get(self, path, token=None, **query):
        return self.request("GET", path, token, params=query)

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        self._folder.cleanup()


def tool_call(tool, /, **arguments):
    """The body of a plain JSON-RPC post to /mcp."""
    params = {"name": f"aidememo_{tool}", "arguments": arguments}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}


def reply_of(response):
    return json.loads(response.json()["result"]["content"][0]["text"])

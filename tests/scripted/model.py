"""A model that follows a script, and the command that talks to it, cut off from every network.

`unshare --net python -m tests.scripted.model FOLDER COMMAND...` reads FOLDER/steps.pickle, serves
them on loopback while the command runs, and writes what it saw to FOLDER/record.json.
"""

import fcntl
import json
import pickle
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

from tests.scripted.apis import claude, codex, gemini, opencode
from tests.scripted.steps import Remark, Say, Subagent

# The namespace is new, so every port is free.
ADDRESS = "127.0.0.1", 8400
STEPS, RECORD = "steps.pickle", "record.json"
_APIS = {api.PATH: api for api in (claude, codex, gemini, opencode)}
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


class Model(ThreadingHTTPServer):
    def __init__(self, steps):
        super().__init__(ADDRESS, _Handler)
        self.calls = [_new_call_id() for _ in steps]
        self._script = zip(self.calls, steps, strict=True)
        self._subagents = []
        self.requests = []
        self.results = {}

    def reply(self, api, request):
        if api.is_aside(request):
            return api.events(_new_call_id(), "A scripted conversation", None)
        self.requests.append(request)
        self.results |= api.results(request)
        ended = _new_call_id(), Say("The script has ended.")
        call_id, step = next(self._script_for(json.dumps(request)), ended)
        if isinstance(step, Subagent):
            script = ((_new_call_id(), one) for one in step.steps)
            self._subagents.append((call_id, json.dumps(step.task)[1:-1], script))
        match step:
            case Say(text):
                return api.events(call_id, text, None)
            case Remark(text, then):
                return api.events(call_id, text, then)
        return api.events(call_id, "", step)

    def _script_for(self, request):
        """A subagent knows its task, but not the call that started it."""
        for call_id, task, script in self._subagents:
            if task in request and call_id not in request:
                return script
        return self._script


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        path = urlsplit(self.path).path
        if (api := next((_APIS[end] for end in _APIS if path.endswith(end)), None)) is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in self.server.reply(api, json.loads(body)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def _new_call_id():
    """A resumed conversation must not meet one of them again."""
    return f"step_{uuid4().hex}"


def _bring_up_loopback():
    interfaces = [name for _, name in socket.if_nameindex()]
    assert interfaces == ["lo"], f"an agent must reach no network, and here it has {interfaces}"
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))


def main(folder, *command):
    _bring_up_loopback()
    with Model(pickle.loads(Path(folder, STEPS).read_bytes())) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        status = subprocess.run(command, stdin=subprocess.DEVNULL).returncode
    record = {"requests": model.requests, "results": list(map(model.results.get, model.calls))}
    Path(folder, RECORD).write_text(json.dumps(record))
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

"""A model that follows a script, and the command that talks to it, cut off from every network.

`unshare --net python -m tests.scripted.model FOLDER COMMAND...` reads FOLDER/steps.json, serves
them on loopback while the command runs, and writes what it saw to FOLDER/record.json.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from tests.scripted.protocols import PROTOCOLS
from tests.scripted.steps import Say, load_steps

# The namespace is new, so every port is free.
ADDRESS = "127.0.0.1", 8400
STEPS, RECORD = "steps.json", "record.json"
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


class Model(ThreadingHTTPServer):
    def __init__(self, steps):
        super().__init__(ADDRESS, _Handler)
        self._steps = enumerate(steps)
        self.requests = []
        self.results = {}

    def reply(self, protocol, request):
        self.requests.append(request)
        self.results |= protocol.results(request)
        number, step = next(self._steps, ("end", Say("The script has ended.")))
        return protocol.events(step, call_id(number))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if (protocol := PROTOCOLS.get(urlsplit(self.path).path)) is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in self.server.reply(protocol, json.loads(body)):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def call_id(step_number):
    return f"step_{step_number}"


def _bring_up_loopback():
    interfaces = [name for _, name in socket.if_nameindex()]
    assert interfaces == ["lo"], f"an agent must reach no network, and here it has {interfaces}"
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))


def main(folder, *command):
    _bring_up_loopback()
    with Model(load_steps(Path(folder, STEPS).read_text())) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        status = subprocess.run(command, stdin=subprocess.DEVNULL).returncode
    record = {"requests": model.requests, "results": model.results}
    Path(folder, RECORD).write_text(json.dumps(record))
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

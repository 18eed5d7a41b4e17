"""A small program between the lane and an agent, so that nothing the agent starts outlives it.

It reads one line of JSON and starts the command in it. When the command exits, or its own input
closes, it ends every process below it. That input also closes when the lane is killed outright.
It is run by its path and imports nothing of ours, to start quickly.
"""

import ctypes
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress

import psutil

assert sys.platform != "win32"

_GRACE_SECONDS = 3
_PR_SET_CHILD_SUBREAPER = 36
_CANNOT_START = 127


class ProcessTree:
    def __init__(self, root: int) -> None:
        self.root = root
        self.exit_code = 128 + signal.SIGKILL
        self.over = threading.Event()
        self._seen: set[psutil.Process] = set()

    def members(self) -> set[psutil.Process]:
        """List the living descendants. They are remembered, since outside Linux orphans are
        lost."""
        below = psutil.Process().children(recursive=True)
        self._seen = {process for process in (*self._seen, *below) if process.is_running()}
        return self._seen

    def reap(self) -> None:
        with suppress(ChildProcessError):
            while True:
                pid, status = os.wait()
                if pid == self.root:
                    code = os.waitstatus_to_exitcode(status)
                    self.exit_code = code if code >= 0 else 128 - code
                    self.over.set()

    def watch_input(self) -> None:
        os.read(sys.stdin.fileno(), 1)
        self.over.set()

    def end(self) -> None:
        for number in (signal.SIGTERM, signal.SIGKILL):
            told: set[psutil.Process] = set()
            deadline = time.monotonic() + _GRACE_SECONDS
            while (left := self.members()) and time.monotonic() < deadline:
                for process in left - told:
                    with suppress(psutil.Error):
                        process.send_signal(number)
                told |= left
                time.sleep(0.02)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.root, signal.SIGKILL)


def main() -> int:
    order = json.loads(sys.stdin.readline())
    if sys.platform == "linux":
        # Orphans become our children, even those that made a session of their own.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # Unlike a pipe, a file never blocks its writer. This one has no name.
    with tempfile.TemporaryFile() as prompt:
        prompt.write(order["input"].encode())
        prompt.seek(0)
        try:
            child = subprocess.Popen(
                order["command"],
                stdin=prompt,
                cwd=order["folder"],
                env=order["env"],
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            print(f"cannot start {order['command'][0]}: {error}", file=sys.stderr)
            return _CANNOT_START
    tree = ProcessTree(child.pid)
    signal.signal(signal.SIGTERM, lambda *_: tree.over.set())
    reaper = threading.Thread(target=tree.reap, daemon=True)
    reaper.start()
    threading.Thread(target=tree.watch_input, daemon=True).start()
    while not tree.over.wait(1):
        tree.members()
    tree.end()
    reaper.join(1)
    return tree.exit_code


if __name__ == "__main__":
    sys.exit(main())

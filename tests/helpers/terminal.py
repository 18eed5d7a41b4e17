"""A program on a real pseudo-terminal, and the screen that it draws."""

import os
import time

import pexpect
import pyte

KEYS = {"enter": "\r", "tab": "\t", "ctrl+s": "\x13", "up": "\x1b[A", "down": "\x1b[B"}
KEYS["pagedown"] = "\x1b[6~"
_PATIENCE_SECONDS = 30


class _Screen(pyte.Screen):
    rings = 0

    def bell(self, *_):
        self.rings += 1


class Terminal:
    def __init__(self, command, size=(140, 40), env=os.environ, cwd=None):
        self.screen = _Screen(*size)
        self.written = ""
        """All that the program has sent, with its control codes."""
        self._stream = pyte.ByteStream(self.screen)
        # These would override the terminal's own size.
        env = {name: value for name, value in env.items() if name not in ("COLUMNS", "LINES")}
        self.process = pexpect.spawn(
            command[0], command[1:], dimensions=size[::-1], env=env, cwd=cwd
        )
        self.process.delaybeforesend = None

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def send(self, *keys):
        """Named keys, or text."""
        for key in keys:
            self.process.send(KEYS.get(key, key))

    def read(self, seconds):
        """Take in what arrives within the time. False if nothing did."""
        try:
            self._stream.feed(sent := self.process.read_nonblocking(1 << 20, seconds))
        except pexpect.TIMEOUT:
            return False
        except pexpect.EOF:
            raise AssertionError(f"the program ended:\n{self.text}") from None
        self.written += sent.decode(errors="replace")
        return True

    def sees(self, *texts):
        self.until(lambda screen: all(text in screen for text in texts), texts)

    def until(self, holds, what="that"):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not holds(self.text):
            assert time.monotonic() < deadline, f"{what} never appeared:\n{self.text}"
            self.read(0.1)

    def exit_code(self):
        self.process.expect(pexpect.EOF, timeout=_PATIENCE_SECONDS)
        return self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.close(force=True)

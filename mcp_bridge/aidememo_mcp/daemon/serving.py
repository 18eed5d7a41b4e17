"""Runs one client's command line in the daemon."""

import io
import json
import marshal
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TextIO

from aidememo_mcp.daemon import address, wire
from aidememo_mcp.daemon.relayed_locks import RelayedLocks
from aidememo_mcp.daemon.surroundings import Surroundings, surroundings
from aidememo_mcp.daemon.wire import Link
from aidememo_store.base.watching import Watcher, watcher

Runner = Callable[[list[str]], int | None]
"""Runs a command line and returns its exit status, or None for one that the caller must run."""


class Client(Watcher):
    """The process at the other end of a link. Any thread may send to it."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self.is_agent = False
        self.was_cut_off = False
        """Its input was lost, which is not the end of it."""
        self._sending = threading.Lock()

    def send(self, kind: bytes, payload: bytes = b"", file: int | None = None) -> None:
        with self._sending:
            self.link.send(kind, payload, file)

    def progress(self, stage: str, done: int, total: int | None) -> None:
        self.send(wire.WORKING)

    def before_commit(self, call_id: object = None) -> None:
        """Tell the client. If it is gone this fails, and so the write is rolled back."""
        self.send(wire.COMMITTING, json.dumps(call_id).encode())

    def serve(self, request: bytes, run: Runner) -> bool:
        """Run what is asked, or decline it. Returns whether it was run."""
        asked = marshal.loads(request)
        streams = [self._stream(number, *about) for number, about in enumerate(asked["streams"])]
        locks = RelayedLocks(
            asked["pid"], list(map(os.fsdecode, asked.get("locks", ()))), self.send
        )
        known = asked["folder"], asked["variables"], streams, asked["pid"], locks
        surroundings.set(Surroundings(*known, asked.get("state", b""), self._keep_state))
        watcher.set(self)
        status = run(asked["words"]) if asked["identity"] == address.identity() else None
        for stream in streams[1:]:
            stream.flush()
        if status is None:
            self.send(wire.DECLINED)
        elif not self.was_cut_off:
            self.send(wire.EXIT, str(status).encode())
        return status is not None

    def _keep_state(self, state: bytes) -> None:
        self.is_agent = True
        self.send(wire.STATE, state)

    def _stream(
        self, number: int, is_terminal: bool, encoding: str, errors: str, unbuffered: bool
    ) -> TextIO:
        """Make a standard stream that behaves as the client's own would."""
        kind = io.BufferedWriter if number else partial(io.BufferedReader, buffer_size=1 << 16)
        by_line = is_terminal or unbuffered or number == 2
        return io.TextIOWrapper(
            kind(_Pipe(self, number, is_terminal)), encoding, errors, None, by_line
        )


class _Pipe(io.RawIOBase):
    def __init__(self, client: Client, number: int, is_terminal: bool) -> None:
        self._client, self._number, self._is_terminal = client, number, is_terminal
        self._unread = b""

    def isatty(self) -> bool:
        return self._is_terminal

    def readable(self) -> bool:
        return not self._number

    def writable(self) -> bool:
        return bool(self._number)

    def readinto(self, buffer: Any) -> int:
        if not self._unread:
            try:
                self._client.send(wire.WANT_INPUT)
                _, self._unread = self._client.link.receive()
            except OSError:
                self._client.was_cut_off = True
                raise
        size = min(len(buffer), len(self._unread))
        buffer[:size], self._unread = self._unread[:size], self._unread[size:]
        return size

    def write(self, data: Any) -> int:
        """Pass it on. What nobody is there to take is dropped."""
        with suppress(OSError):
            self._client.send(str(self._number).encode(), bytes(data))
        return len(data)

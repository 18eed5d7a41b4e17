"""`aidememo mcp` as a client: passes an agent's lines to the daemon, and to the next if it ends."""

import json
import os
import select
import signal
import time

from aidememo_mcp.daemon import address, client, greetings, starting, wire
from aidememo_mcp.daemon.greetings import Json
from aidememo_mcp.daemon.unanswered import Request, Unanswered
from aidememo_mcp.daemon.wire import Link

# Beyond the server's limit. It refuses such a line by its two ends, so the middle is dropped.
_LONGEST_LINE = 32 << 20
_GREET_AFTER_SECONDS, _READY_SECONDS = 0.005, 10
# A connection may be lost once, in the queue of a daemon that was just leaving.
_TRIES_FOR_A_DAEMON = 2
_INTERNAL_ERROR = -32603
_CANNOT_START = "the server cannot start again; see its log, and try once more"


def relay(words: list[str], program: str) -> int | None:
    """Serve until the input ends. None, or OSError, if the caller has to serve by itself."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _Relay(words, program).run()


class _Relay:
    def __init__(self, words: list[str], program: str) -> None:
        self._program, self._described = program, client.describe(words)
        self._words: list[str] | None = words
        """None once a daemon has been ready, and no greeting is needed."""
        self._requests = Unanswered()
        self._input, self._output, self._unsent = bytearray(), bytearray(), bytearray()
        self._has_read = self._has_ended = False
        self._state, self._locks = b"", dict[bytes, int]()
        self._false_starts = 0
        self._is_ready = self._wants_input = self._is_alone = False
        self._link: Link | None = self._find_daemon()
        self._attached_at = time.monotonic()

    def run(self) -> int | None:
        while True:
            if self._link is None and self._has_ended and not self._requests.awaited():
                return 0
            try:
                if self._link is None and self._requests.awaited():
                    self._link, self._attached_at = self._reconnect(), time.monotonic()
                if (status := self._step()) is not None:
                    return status
            except OSError:
                if not (self._has_read or self._is_ready):
                    return None
                self._detach()

    def _step(self) -> int | None:
        """Wait for the agent or the daemon. Returns the exit status once there is one."""
        link, waited = self._link, time.monotonic() - self._attached_at
        is_starting = link and not self._is_ready
        is_early = is_starting and waited < _GREET_AFTER_SECONDS
        watched = [link.socket.fileno()] if link else []
        watched += [0] * (not (self._has_ended or is_early or self._unsent))
        is_busy = link and (is_starting or self._requests.in_flight or self._has_ended)
        wait = _GREET_AFTER_SECONDS if is_early else 1.0 if is_busy else None
        readable = select.select(watched, [], [], wait)[0]
        if link and link.socket.fileno() in readable:
            if (status := self._take(link, *link.receive())) is not None:
                return status
        elif readable:
            self._read_input()
        elif is_starting and waited > _READY_SECONDS and not self._is_alone:
            self._false_starts = _TRIES_FOR_A_DAEMON - 1
            raise TimeoutError
        elif link and self._is_ready and not self._is_alone and client.hang_up_if_stuck(link):
            self._false_starts = _TRIES_FOR_A_DAEMON
        if link and self._wants_input:
            self._pass_input(link)
        return None

    def _find_daemon(self) -> Link:
        try:
            link = address.connect(address.socket_path())
        except OSError:
            if not client.may_start():
                raise
            link = starting.start(self._program)
        link.socket.settimeout(None)
        return link

    def _reconnect(self) -> Link:
        self._is_alone = self._false_starts >= _TRIES_FOR_A_DAEMON
        return starting.start_alone(self._program) if self._is_alone else self._find_daemon()

    def _detach(self) -> None:
        if self._link:
            self._link.socket.close()
        self._false_starts += not self._is_ready
        self._link, self._is_ready, self._wants_input = None, False, False
        self._output.clear()
        self._unsent.clear()
        failed = self._requests.start_over()
        if self._false_starts > _TRIES_FOR_A_DAEMON:
            # As in the middle of an upgrade. The agent's next call tries again.
            failed += [(one, _CANNOT_START) for one in self._requests.give_up()]
            self._false_starts = 0
        for request, cause in failed:
            self._reply(request, {"error": {"code": _INTERNAL_ERROR, "message": cause}})

    def _take(self, link: Link, kind: bytes, payload: bytes) -> int | None:
        if kind == wire.OUTPUT:
            self._output += payload
            for line in filter(self._requests.is_news, _whole_lines(self._output, payload)):
                self._print(line)
        elif kind == wire.WANT_INPUT:
            if not self._is_ready:
                self._words, self._false_starts = None, 0
            self._is_ready = self._wants_input = True
        elif kind == wire.COMMITTING:
            self._requests.note_commit(payload.decode())
        elif kind == wire.STATE:
            self._state = payload
        elif kind == wire.HOLD:
            self._locks[payload] = link.files.pop()
        elif kind == wire.LET_GO:
            os.close(self._locks.pop(payload))
        elif kind == wire.ERRORS:
            client.write(2, payload)
        elif kind == wire.READY:
            held = {"state": self._state, "locks": list(self._locks)}
            link.send(wire.RUN, client.request(self._described | held))
        elif kind == wire.EXIT and (self._is_ready or self._words):
            return int(payload)
        elif kind in (wire.DECLINED, wire.EXIT):
            raise ConnectionRefusedError
        return None

    def _read_input(self) -> None:
        try:
            data = os.read(0, wire.CHUNK_BYTES)
        except OSError:
            data = b""
        self._has_read, self._has_ended = True, not data
        data = data or b"\n" * bool(self._input)
        if len(self._input) > _LONGEST_LINE:
            del self._input[_LONGEST_LINE - wire.CHUNK_BYTES : -wire.CHUNK_BYTES]
        self._input += data
        for request in map(Request, _whole_lines(self._input, data)):
            self._requests.add(request)
            may_greet = self._words and self._requests.awaited() == [request]
            if may_greet and (result := greetings.answer(self._words or [], request.message)):
                self._reply(request, {"result": result})

    def _pass_input(self, link: Link) -> None:
        while self._requests.waiting and len(self._unsent) < wire.CHUNK_BYTES:
            self._unsent += self._requests.next_line()
        if self._unsent or self._has_ended:
            self._wants_input, chunk = False, bytes(self._unsent[: wire.CHUNK_BYTES])
            del self._unsent[: wire.CHUNK_BYTES]
            try:
                link.send(wire.INPUT, chunk)
            except OSError:
                # A daemon that is leaving still answers what it has, and then hangs up.
                return

    def _reply(self, request: Request, outcome: Json) -> None:
        request.is_answered = True
        reply = {"jsonrpc": "2.0", "id": request.message["id"], **outcome}
        self._print(json.dumps(reply, separators=(",", ":")).encode() + b"\n")

    def _print(self, line: bytes) -> None:
        try:
            client.write(1, line)
        except client.CannotPrint as failure:
            if not isinstance(failure.args[0], BrokenPipeError):
                raise
            # The agent has gone. What it sent whole is still done.
            self._has_ended = True


def _whole_lines(buffer: bytearray, newest: bytes) -> list[bytes]:
    """Take the finished lines out of a buffer that ends with `newest`."""
    if b"\n" not in newest:
        return []
    *lines, buffer[:] = bytes(buffer).split(b"\n")
    return [line + b"\n" for line in lines]

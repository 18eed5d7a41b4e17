"""`aidememo mcp` as a client: passes an agent's lines to the daemon, and to the next if it ends.

A request that was not answered is sent again, unless the daemon had begun to commit it.
"""

import json
import os
import select
import signal
import time

from aidememo_mcp.daemon import address, client, greetings, starting, wire
from aidememo_mcp.daemon.greetings import Json
from aidememo_mcp.daemon.wire import Link

# Beyond the server's limit. It refuses such a line by its two ends, so the middle is dropped.
_LONGEST_LINE = 32 << 20
_GREET_AFTER_SECONDS, _READY_SECONDS = 0.005, 10
_MOST_SENDINGS = 3
_OPENING = "initialize", "notifications/initialized"
_INTERNAL_ERROR = -32603


class _Request:
    def __init__(self, line: bytes, message: Json) -> None:
        self.line, self.message = line, message
        self.key = json.dumps(message["id"]) if "id" in message and "method" in message else None
        """Its id, unless it gets no reply."""
        self.sendings = 0
        self.is_answered = self.is_committing = False


def relay(words: list[str], program: str) -> int | None:
    """Serve until the input ends. None, or OSError, if the caller has to serve by itself."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _Relay(words, program).run()


class _Relay:
    def __init__(self, words: list[str], program: str) -> None:
        self._words, self._program, self._described = words, program, client.describe(words)
        self._link: Link | None = None
        self._give_up_at = self._greet_at = 0.0
        self._is_ready = self._is_alone = self._wants_input = False
        self._false_starts = 0
        self._has_read = self._has_ended = False
        self._input, self._output, self._unsent = bytearray(), bytearray(), bytearray()
        self._waiting: list[_Request] = []
        """Not yet passed to this daemon."""
        self._in_flight: list[_Request] = []
        self._opening: dict[object, _Request] = {}
        self._greetings: dict[str, Json] | None = None
        self._state = b""
        self._attach(self._find_daemon())

    def run(self) -> int | None:
        while True:
            if self._link is None:
                is_needed = any(one.key and not one.is_answered for one in self._waiting)
                if self._has_ended and not is_needed:
                    return 0
                # Claims are locked by the daemon, so whoever may have some needs one at once.
                if is_needed or self._state:
                    self._reconnect()
            try:
                status = self._step()
            except OSError:
                if not self._has_read and not self._is_ready:
                    return None
                if self._is_alone:
                    client.write(2, b"Error: the server has ended\n")
                    return 1
                self._detach()
            else:
                if status is not None:
                    return status

    def _step(self) -> int | None:
        """Wait for the agent or the daemon. Returns the exit status once there is one."""
        link, now = self._link, time.monotonic()
        watched = [link.socket.fileno()] if link else []
        wait = None
        if link and not self._is_ready:
            if now > self._give_up_at and not self._is_alone:
                raise TimeoutError
            wait = _GREET_AFTER_SECONDS if now < self._greet_at else 1.0
        is_early = wait and now < self._greet_at
        if not (self._has_ended or is_early or self._unsent):
            watched.append(0)
        readable = select.select(watched, [], [], wait)[0]
        if link and link.socket.fileno() in readable:
            if (status := self._take(link, *link.receive())) is not None:
                return status
        elif readable:
            self._read_input()
        if link and self._wants_input:
            self._pass_input(link)
        return None

    def _find_daemon(self) -> Link:
        try:
            return address.connect(address.socket_path())
        except OSError:
            if not client.may_start():
                raise
        return starting.start(self._program)

    def _reconnect(self) -> None:
        try:
            link = None if self._false_starts > 1 else self._find_daemon()
        except OSError:
            link = None
        self._is_alone = link is None
        self._attach(link or starting.start_alone(self._program))

    def _attach(self, link: Link) -> None:
        link.socket.settimeout(None)
        self._link, now = link, time.monotonic()
        self._greet_at, self._give_up_at = now + _GREET_AFTER_SECONDS, now + _READY_SECONDS

    def _detach(self) -> None:
        """Give up a lost daemon, and line up what the next one must be told."""
        assert self._link
        self._link.socket.close()
        # A connection may be lost once, in the queue of a daemon that was just leaving.
        self._false_starts = 0 if self._is_ready else self._false_starts + 1
        again = [one for one in self._opening.values() if one not in self._waiting]
        for one in self._in_flight:
            if one.is_answered or one in again:
                continue
            if one.is_committing:
                self._fail(one, client.MAY_BE_SAVED)
            elif one.sendings >= _MOST_SENDINGS:
                self._fail(one, "the daemon ended each time that it was given this")
            else:
                again.append(one)
        self._waiting, self._in_flight = again + self._waiting, []
        self._link, self._is_ready, self._wants_input = None, False, False
        self._output.clear()
        self._unsent.clear()

    def _take(self, link: Link, kind: bytes, payload: bytes) -> int | None:
        if kind == wire.READY:
            link.send(wire.RUN, client.request(self._described, self._state))
        elif kind == wire.DECLINED:
            raise ConnectionRefusedError
        elif kind == wire.EXIT:
            return int(payload)
        elif kind == wire.WANT_INPUT:
            self._is_ready = self._wants_input = True
        elif kind == wire.ERRORS:
            client.write(2, payload)
        elif kind == wire.STATE:
            self._state = payload
        elif kind == wire.COMMITTING and (request := self._sent(payload.decode())):
            request.is_committing = True
        elif kind == wire.OUTPUT:
            self._output += payload
            for line in _whole_lines(self._output, payload):
                self._pass_reply(line)
        return None

    def _sent(self, key: str) -> _Request | None:
        return next((one for one in self._in_flight if one.key == key), None)

    def _pass_reply(self, line: bytes) -> None:
        message = _parsed(line)
        if "method" not in message and (request := self._sent(json.dumps(message.get("id")))):
            self._in_flight.remove(request)
            if request.is_answered:
                return
            request.is_answered = True
        self._print(line)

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
        for line in _whole_lines(self._input, data):
            self._accept(_Request(line, _parsed(line)))

    def _accept(self, request: _Request) -> None:
        match request.message:
            case {"method": "notifications/cancelled", "params": {"requestId": cancelled}}:
                key = json.dumps(cancelled)
                self._waiting = [one for one in self._waiting if one.key != key]
                self._in_flight = [one for one in self._in_flight if one.key != key]
            case {"method": method} if method in _OPENING:
                self._opening.setdefault(method, request)
        is_first = all(one.is_answered or not one.key for one in self._waiting)
        self._waiting.append(request)
        if request.key and is_first and not self._is_ready:
            if self._greetings is None:
                self._greetings = greetings.answers(self._words)
            if result := self._greetings.get(greetings.question(request.message)):
                self._reply(request, {"result": result})

    def _pass_input(self, link: Link) -> None:
        while self._waiting and len(self._unsent) < wire.CHUNK_BYTES:
            self._unsent += (request := self._waiting.pop(0)).line
            request.sendings += 1
            if request.key:
                self._in_flight.append(request)
        if self._unsent or self._has_ended:
            self._wants_input, chunk = False, bytes(self._unsent[: wire.CHUNK_BYTES])
            del self._unsent[: wire.CHUNK_BYTES]
            try:
                link.send(wire.INPUT, chunk)
            except OSError:
                # A daemon that is leaving still answers what it has, and then hangs up.
                return

    def _print(self, line: bytes) -> None:
        try:
            client.write(1, line)
        except client.CannotPrint as failure:
            if not isinstance(failure.args[0], BrokenPipeError):
                raise
            # The agent has gone. What it sent whole is still done.
            self._has_ended = True

    def _fail(self, request: _Request, cause: str) -> None:
        self._reply(request, {"error": {"code": _INTERNAL_ERROR, "message": cause}})

    def _reply(self, request: _Request, outcome: Json) -> None:
        request.is_answered = True
        reply = {"jsonrpc": "2.0", "id": request.message["id"], **outcome}
        self._print(json.dumps(reply, separators=(",", ":")).encode() + b"\n")


def _whole_lines(buffer: bytearray, newest: bytes) -> list[bytes]:
    """Take the finished lines out of a buffer that ends with `newest`."""
    if b"\n" not in newest:
        return []
    *lines, buffer[:] = bytes(buffer).split(b"\n")
    return [line + b"\n" for line in lines]


def _parsed(line: bytes) -> Json:
    """Read a message. The server says what is wrong with one that cannot be read."""
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return message if isinstance(message, dict) else {}

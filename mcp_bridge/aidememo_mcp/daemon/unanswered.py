"""An agent's requests that a relay has taken, and what becomes of them when a daemon is lost."""

import json

from aidememo_mcp.daemon.client import MAY_BE_SAVED
from aidememo_mcp.daemon.greetings import Json

_MOST_SENDINGS = 3
_OPENING = "initialize", "notifications/initialized"


class Request:
    def __init__(self, line: bytes) -> None:
        self.line, self.message = line, parsed(line)
        has_reply = "method" in self.message and type(self.message.get("id")) in (int, str)
        self.key = json.dumps(self.message["id"]) if has_reply else None
        self.sendings = 0
        self.is_answered = self.is_committing = False


class Unanswered:
    def __init__(self) -> None:
        self.waiting: list[Request] = []
        """Not yet passed to this daemon."""
        self.in_flight: list[Request] = []
        self._opening: dict[object, Request] = {}

    def awaited(self) -> list[Request]:
        """Those of the waiting ones whose reply the agent still needs."""
        return [one for one in self.waiting if one.key and not one.is_answered]

    def add(self, request: Request) -> None:
        match request.message:
            case {"method": "notifications/cancelled", "params": {"requestId": cancelled}}:
                key = json.dumps(cancelled)
                self.waiting = [one for one in self.waiting if one.key != key]
                self.in_flight = [one for one in self.in_flight if one.key != key]
            case {"method": method} if method in _OPENING:
                self._opening.setdefault(method, request)
        self.waiting.append(request)

    def next_line(self) -> bytes:
        request = self.waiting.pop(0)
        request.sendings += 1
        if request.key:
            self.in_flight.append(request)
        return request.line

    def note_commit(self, key: str) -> None:
        for request in self.in_flight:
            request.is_committing |= request.key == key

    def is_news(self, line: bytes) -> bool:
        """Note a line of the daemon's. False for a reply that the agent has had already."""
        message = parsed(line)
        key = None if "method" in message else json.dumps(message.get("id"))
        if (request := next((one for one in self.in_flight if one.key == key), None)) is None:
            return True
        self.in_flight.remove(request)
        was_answered, request.is_answered = request.is_answered, True
        return not was_answered

    def start_over(self) -> list[tuple[Request, str]]:
        """Line up what the next daemon must be told. Returns what it must not, and why."""
        again, failed = [one for one in self._opening.values() if one not in self.waiting], []
        for one in self.in_flight:
            if one.is_answered or one in again:
                continue
            if one.is_committing:
                failed.append((one, MAY_BE_SAVED))
            elif one.sendings >= _MOST_SENDINGS:
                failed.append((one, "the daemon ended each time that it was given this"))
            else:
                again.append(one)
        self.waiting, self.in_flight = again + self.waiting, []
        return failed

    def give_up(self) -> list[Request]:
        """Drop what waits, and return those that need a reply."""
        awaited = self.awaited()
        self.waiting = [one for one in self.waiting if one in self._opening.values()]
        return awaited


def parsed(line: bytes) -> Json:
    """Read a message. The server says what is wrong with one that cannot be read."""
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return message if isinstance(message, dict) else {}

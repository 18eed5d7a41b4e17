"""Has the daemon run a command line. Whenever it cannot, the caller runs the line itself."""

import _socket
import io
import marshal
import os
import sys
import time

from aidememo_mcp.daemon import address, wire
from aidememo_mcp.daemon.wire import Link

HOOK_SECONDS = 3
STUCK_SECONDS = 4
MAY_BE_SAVED = "the daemon ended while this was being saved; check whether it was"
# A log is of one process, and under a pinned clock two stores cannot be told apart.
_OFF = "AIDEMEMO_NO_DAEMON", "AIDEMEMO_LOG", "AIDEMEMO_NOW_MS"
_FLAGS = "--json", "-j", "--all-sources", "--no-global", "--operator"
_READY_SECONDS = 0.5


def why_unused() -> str:
    """Say why this process may not use a daemon, if it may not."""
    if sys.platform == "win32":
        return address.ON_WINDOWS
    if None in (sys.stdin, sys.stdout, sys.stderr):
        return "a standard stream is closed"
    # Some agents pass `${NAME}` for a variable that is not set.
    named = [name for name in _OFF if os.environ.get(name, "").strip()[:2] not in ("", "0", "${")]
    return f"{named[0]} is set" if named else ""


def may_start() -> bool:
    """Whether a daemon would be left to run. The worker lane ends all that its agent starts."""
    return "AIDEMEMO_WORKER" not in os.environ


def run(words: list[str], program: str) -> int | None:
    """Return the command's exit status, or None if it is still to be run. `program` is the module
    that runs as the daemon."""
    if not words or why_unused():
        return None
    plain = _without_options(words)
    is_hook = plain in (["hook"], ["hook", "session-start"])
    try:
        if plain[:1] == ["mcp"] and not {"-h", "--help"} & {*words}:
            from aidememo_mcp.daemon.relay import relay

            return relay(words, program)
        link = address.connect(address.socket_path())
    except OSError:
        if is_hook and may_start():
            start_quietly(program)
        return None
    try:
        return _converse(link, words, _hook_deadline(words) if is_hook else None)
    finally:
        link.socket.close()


def start_quietly(program: str) -> None:
    """Start the daemon if that can be done, without waiting for it."""
    from aidememo_mcp.daemon.starting import start

    try:
        start(program).socket.close()
    except OSError:
        return


def describe(words: list[str]) -> dict[str, object]:
    """Describe the command and all of this process that it may depend on."""
    variables = dict(os.environ)
    streams = [
        (os.isatty(number), stream.encoding, stream.errors, getattr(stream, "write_through", False))
        for number, stream in enumerate((sys.stdin, sys.stdout, sys.stderr))
    ]
    terminals = [number for number, (is_terminal, *_) in enumerate(streams) if is_terminal]
    if terminals and variables.get("TERM") not in ("dumb", "unknown"):
        columns, lines = os.get_terminal_size(terminals[0])
        variables = {"COLUMNS": str(columns or 80), "LINES": str(lines or 25)} | variables
    process = {"pid": os.getpid(), "folder": os.getcwd(), "variables": variables}
    return {"words": words, "streams": streams, **process}


def request(described: dict[str, object]) -> bytes:
    return marshal.dumps({**described, "identity": address.identity()})


def hang_up_if_stuck(link: Link) -> bool:
    """After a long silence, see whether the daemon still greets a new client. If not, shut the
    link: what has arrived can still be read, and the daemon can commit nothing more."""
    if time.monotonic() < link.heard_at + STUCK_SECONDS:
        return False
    try:
        probe = address.connect(address.socket_path())
    except OSError:
        probe = None
    try:
        if probe:
            probe.socket.settimeout(STUCK_SECONDS)
            probe.receive()
    except TimeoutError:
        link.socket.shutdown(_socket.SHUT_RDWR)
        return True
    except OSError:
        pass
    finally:
        link.heard_at = time.monotonic()
        if probe:
            probe.socket.close()
    return False


class CannotPrint(Exception):
    """Holds the OSError of the caller's own output, which must not pass for the daemon's."""


def write(number: int, data: bytes) -> None:
    rest = memoryview(data)
    try:
        while rest:
            rest = rest[os.write(number, rest) :]
    except OSError as error:
        raise CannotPrint(error) from None


def _converse(link: Link, words: list[str], deadline: float | None) -> int | None:
    taken: list[bytes] = []
    has_printed = has_committed = False
    try:
        link.socket.settimeout(_READY_SECONDS)
        link.receive()
        link.send(wire.RUN, request(describe(words)))
    except OSError:
        return None
    try:
        while True:
            kind, payload = _next_frame(link, deadline)
            if kind == wire.EXIT:
                return int(payload)
            if kind == wire.DECLINED:
                return None
            if kind == wire.WANT_INPUT:
                taken.append(os.read(0, wire.CHUNK_BYTES))
                link.send(wire.INPUT, taken[-1])
            elif kind in (wire.OUTPUT, wire.ERRORS):
                has_printed |= kind == wire.OUTPUT
                write(int(kind), payload)
            has_committed |= kind == wire.COMMITTING
    except OSError:
        if deadline:
            return 0
    if has_committed or has_printed:
        cause = MAY_BE_SAVED if has_committed else "the daemon ended while it was answering"
        write(2, f"Error: {cause}\n".encode())
        return 1
    if taken:
        whole = b"".join(taken) + (sys.stdin.buffer.read() if taken[-1] else b"")
        sys.stdin = io.TextIOWrapper(io.BytesIO(whole), sys.stdin.encoding)
    return None


def _next_frame(link: Link, deadline: float | None) -> tuple[bytes, bytes]:
    link.socket.settimeout(max(deadline - time.monotonic(), 0.001) if deadline else STUCK_SECONDS)
    while not deadline:
        try:
            link.socket.recv(1, _socket.MSG_PEEK)
            break
        except TimeoutError:
            hang_up_if_stuck(link)
    return link.receive()


def _without_options(words: list[str]) -> list[str]:
    """List the words that are neither an option nor, as far as can be told, its value."""
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if word[:1] != "-" and (before[:1] != "-" or "=" in before or before in _FLAGS)
    ]


def _hook_deadline(words: list[str]) -> float:
    """When to give up: a little after the hook itself, which can say why."""
    parts = [part for word in words for part in word.split("=")]
    try:
        seconds = min(float(parts[parts.index("--timeout") + 1]), 86_400)
    except (ValueError, IndexError):
        seconds = HOOK_SECONDS
    return time.monotonic() + (seconds if seconds > 0 else 0) + _READY_SECONDS

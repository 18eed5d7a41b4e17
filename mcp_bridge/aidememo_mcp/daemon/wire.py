"""The frames that pass between a client and the daemon: a kind, a length and a payload.

A relay outlives an upgrade, so a kind never changes its meaning.
"""

import _socket
import sys
import time

# From a client. RUN's payload is a marshalled dictionary, which `client.request` makes.
RUN, STATUS = b"R", b"S"
INPUT = b"0"
"""Answers WANT_INPUT. It is empty at the end of the input."""

# From the daemon.
READY = b"r"
"""A client sends nothing before it, so one that has given up is sure that nothing will be run."""
DECLINED = b"d"
WANT_INPUT, OUTPUT, ERRORS, EXIT = b"i", b"1", b"2", b"x"
COMMITTING = b"c"
"""Comes before each commit, with a call's id as JSON. Work without one can safely be repeated."""
STATE = b"s"
"""What an agent's connection would need in order to go on in another daemon."""
HOLD, LET_GO = b"h", b"l"
"""Each has the path of a claim's lock. HOLD brings the locked file."""
WORKING = b"w"
"""Sent during long work, which ends when nobody is there to take it."""

CHUNK_BYTES = 1 << 16
_HEADER_BYTES = 5


class Link:
    """One connection. Both methods raise OSError once it is lost."""

    def __init__(self, connection: _socket.socket) -> None:
        self.socket = connection
        self.files: list[int] = []
        """Those that have come with frames."""
        self.heard_at = time.monotonic()

    def send(self, kind: bytes, payload: bytes = b"", file: int | None = None) -> None:
        frame = kind + len(payload).to_bytes(_HEADER_BYTES - 1) + payload
        if file is not None and sys.platform != "win32":
            rights = _socket.SOL_SOCKET, _socket.SCM_RIGHTS, file.to_bytes(4, sys.byteorder)
            frame = frame[self.socket.sendmsg([frame], [rights]) :]
        self.socket.sendall(frame)

    def receive(self) -> tuple[bytes, bytes]:
        header = b""
        if sys.platform != "win32":
            header, rights, *_ = self.socket.recvmsg(_HEADER_BYTES, _socket.CMSG_SPACE(4))
            self.files += [int.from_bytes(file, sys.byteorder) for _, _, file in rights]
        header += self._exactly(_HEADER_BYTES - len(header))
        self.heard_at = time.monotonic()
        return header[:1], self._exactly(int.from_bytes(header[1:]))

    def _exactly(self, size: int) -> bytes:
        parts = []
        while size:
            if not (part := self.socket.recv(size)):
                raise ConnectionResetError("the other end has closed the connection")
            parts.append(part)
            size -= len(part)
        return b"".join(parts)

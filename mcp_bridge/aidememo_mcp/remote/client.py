"""HTTP to a team's server. Its refusals arrive as the store's named errors."""

import json
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self
from urllib.parse import quote, urlsplit

import httpx2

from aidememo_mcp.addresses import is_loopback
from aidememo_mcp.remote.errors import Denied, Unreachable, error_for
from aidememo_mcp.remote.profiles import ServerProfile
from aidememo_mcp.tool import Json
from aidememo_store.base.documents import check_size, load_json
from aidememo_store.base.errors import InvalidInput, StoreError, Unavailable
from aidememo_store.base.limits import LINE_BYTES, LINE_VALUES
from aidememo_store.base.text import one_line, quoted

TIMEOUT = httpx2.Timeout(30, connect=5)
_MESSAGE_LENGTH = 500


class HttpClient:
    """Calls one server, from any thread. Paths are under the profile's project, if it has one."""

    def __init__(self, profile: ServerProfile, timeout: httpx2.Timeout | float = TIMEOUT) -> None:
        self.profile = profile
        project = profile.project_id and f"/v1/projects/{quote(profile.project_id, safe=':@')}"
        try:
            # Loading the certificates takes longer than a request does.
            is_tls = profile.url.startswith("https:")
            trusted = (
                httpx2.create_ssl_context() if is_tls else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            )
            self._http = httpx2.Client(
                base_url=profile.url + (project or ""),
                headers={"Authorization": f"Bearer {profile.token}"} if profile.token else {},
                timeout=timeout,
                follow_redirects=False,
                verify=trusted,
                # A proxy from the environment would see the token, and cannot reach this machine.
                trust_env=not is_loopback(urlsplit(profile.url).hostname or ""),
            )
        except OSError as error:
            raise Unavailable(f"cannot load the certificates in SSL_CERT_FILE: {error}") from None
        except httpx2.InvalidURL as error:
            raise InvalidInput(f"{one_line(profile.url)} is not an address: {error}") from None

    def get(self, path: str, /, **query: Any) -> Json:
        return self._json("GET", path, params=_given(query))

    def post(self, path: str, command_id: str, payload: Mapping[str, Any]) -> Json:
        """Send a command. It is safe to repeat: a known command id gets the answer that it got
        before."""
        body = json.dumps({"command_id": command_id, "payload": payload})
        return self._json("POST", path, content=body, headers={"Content-Type": "application/json"})

    @contextmanager
    def stream(self, path: str, /, **query: Any) -> Iterator[httpx2.Response]:
        """Get a long reply, to be read as it arrives."""
        with self._exchange("GET", path, params=_given(query)) as response:
            yield response

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _json(self, method: str, path: str, **request: Any) -> Json:
        with self._exchange(method, path, **request) as response:
            if (reply := _object_in(response)) is None:
                raise Unreachable(f"what answers at {self.profile.url} is not an AideMemo server")
            return reply

    @contextmanager
    def _exchange(self, method: str, path: str, **request: Any) -> Iterator[httpx2.Response]:
        try:
            with self._http.stream(method, path, **request) as response:
                if not response.is_success:
                    raise self._refusal(response)
                yield response
        except httpx2.RequestError as error:
            cause = "no answer in time" if isinstance(error, httpx2.TimeoutException) else error
            reason = one_line(str(cause) or "the connection was lost", _MESSAGE_LENGTH)
            raise Unreachable(f"cannot reach {self.profile.url}: {reason}") from None

    def _refusal(self, response: httpx2.Response) -> StoreError:
        url, status = self.profile.url, response.status_code
        match _object_in(response):
            case _ if status == httpx2.codes.UNAUTHORIZED:
                return Denied(f"{url} does not accept the token; give a new one to 'auth login'")
            case {"error": {"message": str(message)}}:
                return error_for(status)(one_line(message, _MESSAGE_LENGTH))
        answer = f"{url} answered {status} {httpx2.codes.get_reason_phrase(status)}"
        if response.has_redirect_location:
            return InvalidInput(f"{answer}. A token follows no redirect: log in at the new address")
        if status == httpx2.codes.NOT_FOUND:
            return InvalidInput(f"{answer}; give the address of mcp-serve, without /mcp")
        return error_for(status)(answer)


def segment(name: str) -> str:
    """An id as one part of a path."""
    if "/" in name or not name.strip(". "):
        raise InvalidInput(f"{quoted(name)} is not an id")
    return quote(name.strip(), safe="", errors="replace")


def _given(query: Mapping[str, Any]) -> Json:
    return {name: value for name, value in query.items() if value is not None}


def _object_in(response: httpx2.Response) -> Json | None:
    body = bytearray()
    # Piece by piece, since a compressed reply may unpack to any size.
    for chunk in response.iter_bytes():
        body += chunk
        check_size(len(body), "the server's reply", LINE_BYTES)
    try:
        reply = load_json(bytes(body), "the server's reply", LINE_VALUES)
    except ValueError:
        return None
    return reply if isinstance(reply, dict) else None

"""Turns a plain function into a route under `/v1/projects/{project_id}`."""

import json
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import anyio
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from aidememo_mcp.parameters import Arguments, Parameter, read_arguments
from aidememo_mcp.remote.errors import Denied, status_of
from aidememo_mcp.tool import Json
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, StoreError, Unavailable

if TYPE_CHECKING:
    from aidememo_store.store import Store

PREFIX = "/v1/projects/{project_id}"

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class HttpRequest:
    """One request, from a token that is bound to the project that it names."""

    store: "Store"
    caller: Caller
    path: Mapping[str, str]
    given: Mapping[str, Any]
    """The query of a GET, or the body of a POST."""

    def arguments(self, **parameters: Parameter) -> Arguments:
        return read_arguments(parameters, self.given)


Handler = Callable[[HttpRequest], Json]


def endpoint(store: "Store", method: str, path: str, handler: Handler) -> Route:
    """Make a route of a handler, run in a worker thread. A `StoreError` becomes a status and
    JSON."""

    async def respond(request: Request) -> Response:
        try:
            caller = await anyio.to_thread.run_sync(_admitted, store, request)
            given = await _body(request) if method == "POST" else request.query_params
            asked = HttpRequest(store, caller, request.path_params, given)
            return await anyio.to_thread.run_sync(lambda: _reply(handler(asked)))
        except Unavailable as error:
            # The cause names the server's file or database, which is not a client's business.
            log.error("%s %s failed: %s", method, path, error)
            return _failure(Unavailable("the server cannot use its store now; see its log"))
        except StoreError as error:
            return _failure(error)
        except ClientDisconnect:
            return _failure(InvalidInput("the request was cut off"))
        except Exception as error:
            log.exception("%s %s failed", method, path)
            return _failure(StoreError(f"{type(error).__name__}; see the server's log"))

    return Route(PREFIX + path, respond, methods=[method])


def _admitted(store: "Store", request: Request) -> Caller:
    """Return the caller, if its token is for this project under its new or an old name. No refusal
    tells which others exist."""
    caller: Caller = request.state.caller
    if not caller.bound:
        raise Denied("remote profiles need a token that is bound to a source and an actor")
    names, named = store.renamed_sources(), request.path_params["project_id"]
    caller = caller.following(names)
    if names.get(named, named) != caller.source_id:
        raise Denied(f"this token is for project '{caller.source_id}' only")
    return caller


async def _body(request: Request) -> Json:
    try:
        body = json.loads(await request.body())
    except ValueError:
        body = None
    if not isinstance(body, dict):
        raise InvalidInput("the body must be a JSON object")
    return body


def _reply(reply: Json, status: int = 200) -> Response:
    return Response(json.dumps(reply), status, media_type="application/json")


def _failure(error: StoreError) -> Response:
    return _reply({"error": {"code": error.kind, "message": str(error)}}, status_of(error))

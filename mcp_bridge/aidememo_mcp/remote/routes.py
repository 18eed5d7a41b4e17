"""Every route under `/v1/projects/{project_id}`. They expect `request.state.caller`."""

from typing import TYPE_CHECKING

from starlette.routing import Route

from aidememo_mcp.remote import feed
from aidememo_mcp.remote.endpoints import HttpRequest, endpoint
from aidememo_mcp.remote.handoff_routes import HANDLERS
from aidememo_mcp.tool import Json

if TYPE_CHECKING:
    from aidememo_store.store import Store


def _identity(request: HttpRequest) -> Json:
    caller = request.caller
    return {
        "tenant_id": caller.source_id,
        "project_id": caller.source_id,
        "project_epoch": request.store.team.feed.epoch(caller),
        "actor_id": caller.actor_id,
        "role": "writer",
    }


def routes(store: "Store") -> list[Route]:
    handlers = [("GET", "/identity", _identity), *HANDLERS, *feed.HANDLERS]
    return [endpoint(store, *handler) for handler in handlers]

"""Every route under `/v1/projects/{project_id}`. They expect `request.state.caller`."""

from typing import TYPE_CHECKING

from starlette.routing import Route

from aidememo_mcp.parameters import count, text
from aidememo_mcp.remote.endpoints import HttpRequest, endpoint
from aidememo_mcp.remote.handoff_routes import HANDLERS
from aidememo_mcp.tool import Json
from aidememo_store.team.replica.values import LARGEST_PAGE, PAGE, check_kind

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


def _snapshot(request: HttpRequest) -> Json:
    args = request.arguments(page=text(), limit=count(default=LARGEST_PAGE), mark=text())
    return request.store.team.feed.snapshot(request.caller, args.page, args.limit, args.mark)


def _changes(request: HttpRequest) -> Json:
    args = request.arguments(
        project_epoch=text(), after_seq=count(default=0), limit=count(default=PAGE), mark=text()
    )
    return request.store.team.feed.changes(
        request.caller, args.after_seq, args.limit, args.project_epoch, args.mark
    )


def _resource(request: HttpRequest) -> Json:
    kind, record_id = request.path["kind"], request.path["id"]
    check_kind(kind)
    record_id = request.store.team.server.resolve(
        request.caller, kind.removesuffix("_context"), record_id
    )
    return request.store.team.feed.resource(request.caller, kind, record_id)


def routes(store: "Store") -> list[Route]:
    handlers = [
        ("GET", "/identity", _identity),
        *HANDLERS,
        # What a replica is filled from.
        ("GET", "/snapshot", _snapshot),
        ("GET", "/changes/materialized", _changes),
        ("GET", "/resources/{kind}/{id}", _resource),
    ]
    return [endpoint(store, *handler) for handler in handlers]

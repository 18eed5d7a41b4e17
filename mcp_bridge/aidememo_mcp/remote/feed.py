"""The routes that a replica is filled from."""

from aidememo_mcp.parameters import count, text
from aidememo_mcp.remote.endpoints import Handler, HttpRequest
from aidememo_mcp.tool import Json
from aidememo_store.team.replica.values import LARGEST_PAGE, PAGE, check_kind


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


HANDLERS: list[tuple[str, str, Handler]] = [
    ("GET", "/snapshot", _snapshot),
    ("GET", "/changes/materialized", _changes),
    ("GET", "/resources/{kind}/{id}", _resource),
]

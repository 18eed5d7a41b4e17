"""The routes that a replica is filled from."""

from aidememo_mcp.parameters import count, text
from aidememo_mcp.remote.endpoints import Asked, Handler
from aidememo_mcp.tool import Json
from aidememo_store.team.replica.values import LARGEST_PAGE, PAGE, check_kind


def _snapshot(asked: Asked) -> Json:
    args = asked.arguments(page=text(), limit=count(default=LARGEST_PAGE), mark=text())
    return asked.store.team.feed.snapshot(asked.caller, args.page, args.limit, args.mark)


def _changes(asked: Asked) -> Json:
    args = asked.arguments(
        project_epoch=text(), after_seq=count(default=0), limit=count(default=PAGE), mark=text()
    )
    return asked.store.team.feed.changes(
        asked.caller, args.after_seq, args.limit, args.project_epoch, args.mark
    )


def _resource(asked: Asked) -> Json:
    kind, record_id = asked.path["kind"], asked.path["id"]
    check_kind(kind)
    record_id = asked.store.team.server.resolve(
        asked.caller, kind.removesuffix("_context"), record_id
    )
    return asked.store.team.feed.resource(asked.caller, kind, record_id)


HANDLERS: list[tuple[str, str, Handler]] = [
    ("GET", "/snapshot", _snapshot),
    ("GET", "/changes/materialized", _changes),
    ("GET", "/resources/{kind}/{id}", _resource),
]

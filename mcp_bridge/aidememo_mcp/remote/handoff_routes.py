"""The routes that send, list and advance handoffs."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from aidememo_mcp.parameters import (
    REQUIRED,
    Arguments,
    Parameter,
    Parameters,
    choice,
    count,
    flag,
    read_arguments,
    text,
    texts,
)
from aidememo_mcp.remote import wire
from aidememo_mcp.remote.endpoints import Handler, HttpRequest
from aidememo_mcp.tool import Json
from aidememo_store.team.remote.values import CommandReceipt
from aidememo_store.work.handoffs.steps import RULES
from aidememo_store.work.handoffs.urgency import parse_new_due
from aidememo_store.work.handoffs.values import HandoffStep

Command = Callable[[HttpRequest, Arguments], CommandReceipt]

_NEEDED = text(default=REQUIRED)


def _object(parts: Parameters | None = None, default: Any = None) -> Parameter:
    def read(value: Any) -> Any:
        if not isinstance(value, Mapping):
            raise TypeError
        return value if parts is None else read_arguments(parts, value)

    return Parameter({}, read, "an object", default)


def _command(name: str, run: Command, **parameters: Parameter) -> Handler:
    """A handler that runs a command once. It replies with the first receipt and current records."""

    def handle(request: HttpRequest) -> Json:
        body = request.arguments(
            command_id=_NEEDED, payload=_object(default=REQUIRED), expected_revision=count()
        )
        given = {"expected_revision": body.expected_revision, **body.payload}
        args = read_arguments(parameters, given)
        identity = name, request.path.get("id"), given
        remote, caller = request.store.team.server, request.caller
        receipt = remote.once(caller, body.command_id, identity, partial(run, request, args))
        reply = {"recovered": receipt.recovered, "receipt": asdict(receipt)}
        if receipt.kind != "handoff":
            return reply
        first, *others = map(wire.record_json, remote.records(caller, receipt.ids))
        return reply | first | {"others": others}

    return handle


def _open_session(request: HttpRequest, args: Arguments) -> CommandReceipt:
    return request.store.team.server.open_session(
        request.store.following(request.caller, args.source_id), wire.session_from(args)
    )


def _add_fact(request: HttpRequest, args: Arguments) -> CommandReceipt:
    return request.store.team.server.add_fact(request.caller, args.session_id, wire.fact_from(args))


def _add_context(request: HttpRequest, args: Arguments) -> CommandReceipt:
    facts = list(map(wire.fact_from, args.facts))
    return request.store.team.server.add_context(
        request.caller, args.session_id, args.content, facts
    )


def _dispatch(request: HttpRequest, args: Arguments) -> CommandReceipt:
    """With `session`, all that a send uploads arrives together or not at all."""
    remote, caller = request.store.team.server, request.caller
    brief = wire.brief_from(args, request.store.clock(), request.store.zone)
    opened = args.session and remote.open_session(caller, wire.session_from(args.session))
    sent = remote.dispatch(caller, args.handoff_id, brief, unless_open=args.unless_open)
    return replace(sent, notices=[*(opened.notices if opened else ()), *sent.notices])


def _step(action: str, request: HttpRequest, args: Arguments) -> CommandReceipt:
    step = HandoffStep(action, **{name: getattr(args, name) for name in wire.STEP})
    store = request.store
    step = replace(step, due_at=parse_new_due(args.due_at, store.clock(), store.zone()))
    ids, result = [request.path["id"], *args.others], args.result and wire.fact_from(args.result)
    return request.store.team.server.step(request.caller, ids, step, result, args.expected_revision)


def _box(request: HttpRequest) -> Json:
    args = request.arguments(
        box=choice(("inbox", "outbox"), default="inbox"),
        order=choice(("newest", "urgency"), default="newest"),
        source_id=text(),
        include_completed=flag(),
        before_seq=count(),
        limit=count(default=20),
    )
    found, next_seq = request.store.team.server.box(
        request.store.following(request.caller, args.source_id),
        args.box,
        args.include_completed,
        args.limit,
        args.before_seq,
        by_urgency=args.order == "urgency",
    )
    more = {} if next_seq is None else {"next_before_seq": next_seq}
    return {"assignments": list(map(wire.record_json, found)), **more}


def _show(request: HttpRequest) -> Json:
    return wire.record_json(
        request.store.team.server.records(request.caller, [request.path["id"]])[0]
    )


def _packet(request: HttpRequest) -> Json:
    packet, shared = request.store.team.server.packet(request.caller, request.path["id"])
    return {"content": packet.markdown, "session": wire.session_json(shared)}


def _desk(request: HttpRequest) -> Json:
    found = list(map(asdict, request.store.team.server.desk(request.caller)))
    return {"actor_id": request.caller.actor_id, "now": request.store.clock(), "handoffs": found}


def _step_parameters(action: str) -> Parameters:
    needed = [*RULES[action].needs, *["claim_id"] * (action in wire.CLAIMED_STEPS)]
    beside = {"others": texts(), "result": _object(wire.FACT), "expected_revision": count()}
    return {**wire.STEP, **dict.fromkeys(needed, _NEEDED), **beside}


_COMMANDS: dict[str, tuple[Command, Parameters]] = {
    "/sessions": (_open_session, {**wire.SESSION, "source_id": text()}),
    "/facts": (_add_fact, {**wire.FACT, "session_id": _NEEDED}),
    "/handoff-contexts": (
        _add_context,
        {"session_id": _NEEDED, "content": _NEEDED, "facts": wire.SESSION["facts"]},
    ),
    "/handoffs": (
        _dispatch,
        {
            **wire.BRIEF,
            "handoff_id": _NEEDED,
            "session": _object(wire.SESSION),
            "unless_open": flag(),
        },
    ),
    **{
        f"/handoffs/{{id}}/{action}": (partial(_step, action), _step_parameters(action))
        for action in RULES
        # A remote handoff is never closed without a result.
        if action != "complete"
    },
}

HANDLERS: list[tuple[str, str, Handler]] = [
    ("GET", "/handoffs", _box),
    ("GET", "/handoffs/{id}", _show),
    ("GET", "/handoffs/{id}/packet", _packet),
    ("GET", "/desk", _desk),
    *(("POST", path, _command(path, run, **given)) for path, (run, given) in _COMMANDS.items()),
]

"""aidememo_behavior."""

from dataclasses import replace
from typing import Any, NamedTuple

from aidememo_mcp.budget import fit
from aidememo_mcp.parameters import REQUIRED, Arguments, choice, flag, text, texts
from aidememo_mcp.tool import (
    FORMAT,
    Call,
    Json,
    Operation,
    Reply,
    destructive,
    require_arguments,
    tool,
)
from aidememo_mcp.tools import behavior_shapes as shapes
from aidememo_store.base.errors import Conflict, NotFound
from aidememo_store.repo.behavior.values import Affected, MapCheck, MapListing, Promoted, StaleRead
from aidememo_store.repo.workspaces.values import Where

_LISTS = "same_area", "unclaimed", "overlays", "conflicts", "flagged", "entries"
# Each action, with the arguments that it cannot do without.
_NEEDS = {
    "show": (),
    "save": ("id", "text"),
    "confirm": ("id",),
    "remove": ("id",),
    "affected": (),
    "check": (),
    "promote": ("branch",),
    "resolve": ("branch", "id", "text"),
}


class ShownMap(NamedTuple):
    listing: MapListing | NotFound
    """The base may have removed the entry that is in conflict."""
    conflicts: list[Json]


def _show(call: Call, args: Arguments, where: Where) -> ShownMap:
    behavior = call.store.repo.behavior
    name = (args.id or "").strip().lower().rstrip("/")
    waiting = behavior.conflicts(call.caller, where) if name else []
    clashes = [shapes.clash(one) for one in waiting if f"{one.entry_id}/".startswith(f"{name}/")]
    try:
        return ShownMap(behavior.show(call.caller, where, name, branch=args.branch), clashes)
    except NotFound as absent:
        if not clashes:
            raise
        return ShownMap(absent, clashes)


def _act(call: Call, args: Arguments) -> Any:
    """Take the action on the map, and return the store's value."""
    require_arguments(args, _NEEDS[args.action])
    call = replace(call, caller=call.in_role(args.actor_id))
    maps, caller, where = call.store.repo.behavior, call.caller, Where(call.directory, args.repo)
    match args.action:
        case "show":
            return _show(call, args, where)
        case "save":
            flags = {"force": args.force, "rebased": args.rebased}
            return maps.save(caller, where, args.id, args.text, branch=args.branch, **flags)
        case "confirm":
            return maps.confirm(caller, where, args.id, branch=args.branch)
        case "remove":
            return maps.remove(caller, where, args.id, branch=args.branch)
        case "affected":
            return maps.affected(caller, where, args.paths, since=args.since, branch=args.branch)
        case "check":
            return maps.check(caller, where, branch=args.branch, offline=args.offline)
        case "promote":
            return maps.promote(caller, where, args.branch, force=args.force, offline=args.offline)
        case "resolve":
            return maps.resolve(caller, where, args.branch, args.id, args.text, force=args.force)


def _present(_: Call, args: Arguments, done: Any) -> Json:
    match done:
        case ShownMap(listing, clashes):
            conflicts = {"conflicts": clashes} if clashes else {}
            if isinstance(listing, NotFound):
                return {"entries": [], **conflicts}
            return shapes.listing(listing, in_full=bool((args.id or "").strip(" /"))) | conflicts
        case Affected():
            return shapes.affected(done)
        case MapCheck():
            return shapes.checked(done)
        case Promoted():
            hint = "show gives each conflict's text; edit it and pass it to resolve."
            return done._asdict() | ({"next": hint} if done.conflicts else {})
    return shapes.written(done)


@destructive
@tool(
    "The repository's map of what users depend on. Call affected before a change. After it, verify "
    "each entry: confirm it if it holds, else save it.",
    read_only=False,
    action=choice(tuple(_NEEDS), default=REQUIRED),
    id=text("area/name, or an area"),
    text=text(
        "Edit show's text, keeping line 1. New: ---\nid: a/b\nstatus: unverified|verified\n"
        "verified_date: YYYY-MM-DD\nanchors: [path, path::symbol, dir/]\nverify: command\n---\n"
        "Trigger: …\nExpect: …\nMust not: …"
    ),
    paths=texts("Default: the branch's changes"),
    since=text("A commit"),
    branch=text(),
    repo=text(),
    force=flag(),
    rebased=flag(),
    offline=flag(listed=False),
    format=FORMAT,
)
def behavior(call: Call, args: Arguments) -> Reply:
    try:
        reply = _present(call, args, _act(call, args))
    except StaleRead as error:
        advice = f"Nothing was saved. Take in these changes, and start with {error.header}"
        raise Conflict(f"{error}. {advice}\n{error.changes}") from error
    lists = {name: reply[name] for name in _LISTS if reply.get(name)}
    hint = "show takes an area or an id, and affected takes paths."
    return fit(reply, lists, call.max_bytes, hint) if lists else reply


MAP_ACTION = Operation(**vars(behavior), work=_act, present=_present, told=lambda _: ())

"""aidememo_behavior."""

from dataclasses import replace
from typing import NamedTuple

from aidememo_mcp.budget import fit
from aidememo_mcp.parameters import REQUIRED, Arguments, choice, flag, text, texts
from aidememo_mcp.tool import Call, Json, Operation, Reply, ToolAction, chosen, destructive, tool
from aidememo_mcp.tools import behavior_shapes as shapes
from aidememo_store.base.errors import Conflict, NotFound
from aidememo_store.repo.behavior.values import MapListing, StaleRead
from aidememo_store.repo.workspaces.values import Where

_LISTS = "same_area", "unclaimed", "overlays", "conflicts", "flagged", "entries"


def _where(call: Call, args: Arguments) -> Where:
    return Where(call.directory, args.repo)


class ShownMap(NamedTuple):
    listing: MapListing | NotFound
    """The base may have removed the entry that is in conflict."""
    conflicts: list[Json]


def _find(call: Call, args: Arguments) -> ShownMap:
    behavior, where = call.store.repo.behavior, _where(call, args)
    name = (args.id or "").strip().lower().rstrip("/")
    waiting = behavior.conflicts(call.caller, where) if name else []
    clashes = [shapes.clash(one) for one in waiting if f"{one.entry_id}/".startswith(f"{name}/")]
    try:
        return ShownMap(behavior.show(call.caller, where, name, branch=args.branch), clashes)
    except NotFound as absent:
        if not clashes:
            raise
        return ShownMap(absent, clashes)


def _shown(_: Call, args: Arguments, shown: ShownMap) -> Json:
    conflicts = {"conflicts": shown.conflicts} if shown.conflicts else {}
    if isinstance(shown.listing, NotFound):
        return {"entries": [], **conflicts}
    return shapes.listing(shown.listing, in_full=bool((args.id or "").strip(" /"))) | conflicts


def _save(call: Call, args: Arguments) -> Json:
    options = {"branch": args.branch, "force": args.force, "rebased": args.rebased}
    where = _where(call, args)
    return shapes.written(
        call.store.repo.behavior.save(call.caller, where, args.id, args.text, **options)
    )


def _confirm(call: Call, args: Arguments) -> Json:
    done = call.store.repo.behavior.confirm(
        call.caller, _where(call, args), args.id, branch=args.branch
    )
    return shapes.written(done)


def _remove(call: Call, args: Arguments) -> Json:
    where = _where(call, args)
    return shapes.written(
        call.store.repo.behavior.remove(call.caller, where, args.id, branch=args.branch)
    )


def _affected(call: Call, args: Arguments) -> Json:
    found = call.store.repo.behavior.affected(
        call.caller, _where(call, args), args.paths, since=args.since, branch=args.branch
    )
    return shapes.affected(found)


def _check(call: Call, args: Arguments) -> Json:
    found = call.store.repo.behavior.check(
        call.caller, _where(call, args), branch=args.branch, offline=args.offline
    )
    return shapes.checked(found)


def _promote(call: Call, args: Arguments) -> Json:
    done = call.store.repo.behavior.promote(
        call.caller, _where(call, args), args.branch, force=args.force, offline=args.offline
    )
    hint = "show gives each conflict's text; edit it and pass it to resolve."
    return done._asdict() | ({"next": hint} if done.conflicts else {})


def _resolve(call: Call, args: Arguments) -> Json:
    done = call.store.repo.behavior.resolve(
        call.caller, _where(call, args), args.branch, args.id, args.text, force=args.force
    )
    return shapes.written(done)


_ACTIONS = {
    "show": ToolAction(lambda call, args: _shown(call, args, _find(call, args))),
    "save": ToolAction(_save, ("id", "text")),
    "confirm": ToolAction(_confirm, ("id",)),
    "remove": ToolAction(_remove, ("id",)),
    "affected": ToolAction(_affected),
    "check": ToolAction(_check),
    "promote": ToolAction(_promote, ("branch",)),
    "resolve": ToolAction(_resolve, ("branch", "id", "text")),
}


@destructive
@tool(
    "The repository's map of what users depend on. Call affected before a change. After it, verify "
    "each entry: confirm it if it holds, else save it.",
    read_only=False,
    action=choice(tuple(_ACTIONS), default=REQUIRED),
    id=text("area/name; show also takes an area"),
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
    rebased=flag("Clears drift"),
    offline=flag(listed=False),
)
def behavior(call: Call, args: Arguments) -> Reply:
    call = replace(call, caller=call.in_role(args.actor_id))
    try:
        reply = chosen(_ACTIONS, args).run(call, args)
    except StaleRead as error:
        advice = f"Nothing was saved. Take in these changes, and start with {error.header}"
        raise Conflict(f"{error}. {advice}\n{error.changes}") from error
    lists = {name: reply[name] for name in _LISTS if reply.get(name)}
    hint = "show takes an area or an id, and affected takes paths."
    return fit(reply, lists, call.max_bytes, hint) if lists else reply


SHOW = Operation(**vars(behavior), work=_find, present=_shown, told=lambda _: ())

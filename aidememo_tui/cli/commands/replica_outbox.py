"""`aidememo replica outbox` and `publish`: the sends that have not reached their server."""

from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from aidememo_mcp.remote.profiles import ServerProfile, chosen_profile
from aidememo_mcp.tool import Json
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.times import system_clock
from aidememo_tui.cli.options import DEFAULTS, Options
from aidememo_tui.cli.output import Column, print_json, print_table, say

if TYPE_CHECKING:
    from aidememo_mcp.remote.outbox import QueuedSend

_COLUMNS = (
    Column("ID", "id"),
    Column("State"),
    Column("Profile"),
    Column("To"),
    Column("Work", wraps=True),
    Column("Last error", "muted", wraps=True),
)


def outbox(
    *,
    remote_profile: Annotated[str | None, Parameter(help="Default: every profile.")] = None,
    discard: Annotated[str | None, Parameter(help="Give up the send with this id.")] = None,
    options: Options = DEFAULTS,
) -> None:
    """List the handoffs that are waiting to be delivered."""
    from aidememo_mcp.remote import outbox

    entries = [outbox.discard(discard)] if discard else outbox.waiting(remote_profile)
    if options.json:
        print_json({"count": len(entries), "entries": list(map(_shown, entries))})
    else:
        print_table(_COLUMNS, list(map(_row, entries)), "Nothing is queued.")


def publish(
    *,
    remote_profile: Annotated[
        str | None, Parameter(help="Default: AIDEMEMO_REMOTE_PROFILE.")
    ] = None,
    options: Options = DEFAULTS,
) -> None:
    """Deliver the handoffs that are waiting. None arrives twice."""
    from aidememo_mcp.remote import outbox
    from aidememo_mcp.remote.team_client import TeamClient

    profile = required_profile(remote_profile)
    team = TeamClient.of(profile)
    with team.client:
        tried = outbox.publish(team, system_clock()())
    ended = Counter(entry.status for entry in tried)
    counts = {
        "attempted": len(tried),
        "published": ended["committed"],
        "failed": ended["queued"],
        "conflicts": ended["conflict"],
    }
    if options.json:
        print_json({"remote_profile": profile.name, **counts, "entries": list(map(_shown, tried))})
    else:
        say(" ".join(f"{name}={count}" for name, count in counts.items()))
        print_table(_COLUMNS, list(map(_row, tried)))
    if refused := next((entry for entry in tried if entry.status == "conflict"), None):
        raise InvalidInput(
            f"{refused.operation_id} was refused: {refused.last_error}. It is kept until you run: "
            f"aidememo replica outbox --discard {refused.operation_id}"
        )


def required_profile(name: str | None) -> ServerProfile:
    if (profile := chosen_profile(name)) is None:
        raise InvalidInput("name the server with --remote-profile")
    return profile


def _shown(entry: "QueuedSend") -> Json:
    shape = asdict(entry)
    payload = shape.pop("payload")
    asked = {key: payload[key] for key in ("session_id", "to_actor", "focus", "done_when")}
    return shape | asked | {"handoff_id": entry.handoff_id, "topic": payload["session"]["topic"]}


def _row(entry: "QueuedSend") -> tuple[str, ...]:
    one = _shown(entry)
    about = one["remote_profile"], one["to_actor"], one["focus"] or one["topic"]
    return entry.operation_id, entry.status, *about, entry.last_error or ""


COMMANDS = [outbox, publish]

"""`aidememo replica`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

from aidememo_mcp.remote.profiles import ServerProfile, chosen_profile
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.settings import Settings
from aidememo_store.base.text import plural
from aidememo_store.base.times import rfc3339, system_clock
from aidememo_store.team.replica.values import PAGE, Json, check_page, scope_of
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import Column, print_fields, print_json, print_table, say
from aidememo_tui.cli.progress import progress_bar

if TYPE_CHECKING:
    from aidememo_mcp.remote.outbox import QueuedSend
    from aidememo_store.team.replica.service import Replica

app = App(name="replica", help_epilogue="")

_COLUMNS = (
    Column("ID", "id"),
    Column("State"),
    Column("Profile"),
    Column("To"),
    Column("Work", wraps=True),
    Column("Last error", "muted", wraps=True),
)
ReplicaPath = Annotated[
    Path | None, Parameter(help="Default: the store's path, with .replica.sqlite added.")
]


@app.command(help_epilogue=examples("replica pull --remote-profile team"))
def pull(
    *,
    remote_profile: Annotated[str | None, Parameter(help="Saved by 'auth login'.")] = None,
    limit: Annotated[int, Parameter(help="Changes to a request, from 1 to 1000.")] = PAGE,
    replica_path: ReplicaPath = None,
    options: Options = DEFAULTS,
) -> None:
    """Make the replica equal to the project on the server. A pull that stopped goes on."""
    from aidememo_mcp.remote.client import HttpClient

    check_page(limit)
    profile = _required_profile(remote_profile)
    path, name = _located(replica_path, options), profile.name or ""
    with _opened(path) as replica, HttpClient(profile) as client, progress_bar() as progress:
        replica.require_for(name, profile.project_id or "")
        pulled = replica.pull(name, client.get, limit, progress)
        now = _status(replica)
    if options.json:
        identity = now["scope"] | {key: now[key] for key in ("project_epoch", "actor_id")}
        kept = {key: now[key] for key in ("after_seq", "resource_count", "tombstone_count")}
        report = pulled._asdict() | kept | {"identity": identity | {"role": "writer"}}
        print_json({"replica_path": str(path), "remote_profile": name, "report": report})
    else:
        news = "a snapshot" if pulled.bootstrapped else plural(pulled.changes, "change")
        say(f"Pulled {news}. {path} holds {plural(now['resource_count'], 'record')}.")


@app.command(help_epilogue=examples("replica status"))
def status(*, replica_path: ReplicaPath = None, options: Options = DEFAULTS) -> None:
    """Say whose replica it is, and how old. It needs no server."""
    now = _status(None)
    if (path := _located(replica_path, options)).exists():
        with _opened(path) as replica:
            now = _status(replica)
    if options.json:
        print_json({"replica_path": str(path), "status": now})
    elif not now["initialized"]:
        say(f"Nothing has been pulled into {path}")
    else:
        held = plural(now["resource_count"], "record"), plural(now["tombstone_count"], "tombstone")
        print_fields(
            {
                "Replica": str(path),
                "Profile": now["remote_profile"],
                "Project": now["scope"]["project_id"],
                "Actor": now["actor_id"],
                "Holds": ", ".join(held) + ("" if now["complete"] else "; pull again for the rest"),
                "Pulled": rfc3339(now["updated_at_ms"], Settings.load().zone()),
            }
        )


@app.command(help_epilogue=examples("replica get fact 01MB858GFG7Q0W3V1T5N2XK4ZC"))
def get(
    kind: Annotated[str, Parameter(help="session, fact, handoff or handoff_context.")],
    id: Annotated[str, Parameter(help="Its whole id.")],
    /,
    *,
    replica_path: ReplicaPath = None,
    options: Options = DEFAULTS,
) -> None:
    """Print one record as JSON, as the server last gave it. It needs no server."""
    if not (path := _located(replica_path, options)).exists():
        raise NotFound(f"there is no replica at {path}; run 'aidememo replica pull'")
    with _opened(path) as replica:
        print_json(replica.get(kind.lower(), id.strip()))


@app.command(help_epilogue=examples("replica reset --force"))
def reset(
    *,
    force: Annotated[bool, Parameter(alias="-f", help="Confirm it.")] = False,
    replica_path: ReplicaPath = None,
    options: Options = DEFAULTS,
) -> None:
    """Empty the replica, so that any profile can fill it. Queued sends stay."""
    path = _located(replica_path, options)
    if not force:
        raise InvalidInput(f"this empties {path}; confirm it with --force")
    if path.exists():
        with _opened(path) as replica:
            replica.reset()
    options.report({"replica_path": str(path), "reset": True}, f"Emptied {path}")


@app.command(help_epilogue=examples("replica outbox --remote-profile team"))
def outbox(
    *,
    remote_profile: Annotated[str | None, Parameter(help="Default: every profile.")] = None,
    discard: Annotated[str | None, Parameter(help="Give up the send with this id.")] = None,
    options: Options = DEFAULTS,
) -> None:
    """List the handoffs that are waiting to be delivered."""
    from aidememo_mcp.remote import outbox

    entries = [outbox.discard(discard)] if discard else outbox.waiting(remote_profile)
    shape = {"count": len(entries), "entries": list(map(_shown, entries))}
    options.report_table(shape, _COLUMNS, list(map(_row, entries)), "Nothing is queued.")


@app.command(help_epilogue=examples("replica publish --remote-profile team"))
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

    profile = _required_profile(remote_profile)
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


def _required_profile(name: str | None) -> ServerProfile:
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


def _located(named: Path | None, options: Options) -> Path:
    if named:
        return named.expanduser().absolute()
    if not isinstance(store := options.store_path(Settings.load()), Path):
        raise InvalidInput("a replica is a file, and this store is not; give --replica-path")
    return Path(f"{store}.replica.sqlite")


@contextmanager
def _opened(path: Path) -> Iterator["Replica"]:
    from aidememo_store.store import Store

    with Store(path) as store:
        yield store.team.replica


def _status(replica: "Replica | None") -> Json:
    own = replica.state() if replica else None
    present, tombstones = replica.counts() if replica else (0, 0)
    return {
        "initialized": own is not None,
        "scope": own and scope_of(own.project_id),
        "project_epoch": own and own.project_epoch,
        "actor_id": own and own.actor_id,
        "after_seq": own.after_seq if own else 0,
        "resource_count": present,
        "tombstone_count": tombstones,
        "updated_at_ms": own and own.updated_at,
        "remote_profile": own and own.profile,
        "complete": own is not None and own.next_page is None,
    }

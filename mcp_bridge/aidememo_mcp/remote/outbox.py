"""`~/.aidememo/remote-outbox/`: each send, from before it leaves until the server has answered."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from aidememo_mcp.remote.errors import Unreachable
from aidememo_mcp.remote.profiles import ServerProfile
from aidememo_mcp.tool import Json
from aidememo_store.base.caller import Caller
from aidememo_store.base.copies import note_sent
from aidememo_store.base.errors import Conflict, InvalidInput, NotFound, StoreError
from aidememo_store.base.files import PRIVATE, replacing
from aidememo_store.base.ids import HANDOFF_PREFIX, new_id
from aidememo_store.base.location import Location, may_exist, parse_location
from aidememo_store.base.settings import home
from aidememo_store.base.text import quoted
from aidememo_store.base.times import SECOND
from aidememo_store.team.remote.values import digest, handoff_id_for

if TYPE_CHECKING:
    from aidememo_mcp.remote.team_client import CommandReply, TeamClient

_LATE_GRACE = 60 * SECOND


@dataclass(frozen=True, slots=True)
class QueuedSend:
    operation_id: str
    """The same for the same request, so a rerun finds its entry."""
    remote_profile: str | None
    url: str
    project_id: str | None
    payload: Json
    queued_at: int
    status: str = "queued"
    """Then committed, or conflict if the server refuses it."""
    last_error: str | None = None
    token_digest: str = ""
    """The token names the sender."""
    store: str = ""
    """Where its facts came from."""

    @property
    def handoff_id(self) -> str:
        return handoff_id_for(self.project_id, self.payload["handoff_id"])


def outbox_folder() -> Path:
    return home() / "remote-outbox"


def waiting(profile_name: str | None = None) -> list[QueuedSend]:
    """The queued sends, oldest first."""
    with _locked() as folder:
        entries = list(map(_read, folder.glob("*.json")))
    mine = (entry for entry in entries if profile_name in (None, entry.remote_profile))
    return sorted(mine, key=lambda entry: entry.queued_at)


def send(
    team: "TeamClient", payload: Json, store: Location, now: int
) -> tuple[QueuedSend, "CommandReply | None"]:
    """Deliver a handoff, or queue it if the server does not answer. A refusal is raised."""
    entry, is_rerun = _enqueue(team.profile, payload, store, now)
    note_sent(payload["session_id"], entry.url)
    try:
        done = team.deliver(entry.payload)
    except Unreachable as error:
        return _keep(entry, "queued", error), None
    except StoreError:
        # Its sender has been told that an earlier one is queued, so that one must not vanish.
        if not is_rerun:
            _drop(entry)
        raise
    return _drop(entry), done


def publish(team: "TeamClient", now: int) -> list[QueuedSend]:
    """Tries the profile's entries in order, until the server cannot be reached."""
    tried: list[QueuedSend] = []
    for entry in waiting(team.profile.name):
        try:
            if (entry.url, entry.project_id) != (team.profile.url, team.profile.project_id):
                raise Conflict(f"it was written for {entry.project_id} at {entry.url}")
            if entry.token_digest != digest(team.profile.token):
                raise Conflict("it was written under another token, perhaps another actor's")
            _refuse_withdrawn(entry)
            # The server takes no due time that has passed, and late work is still wanted.
            due_at = entry.payload["due_at"] and max(entry.payload["due_at"], now + _LATE_GRACE)
            team.deliver(entry.payload | {"due_at": due_at})
        except Unreachable as error:
            return [*tried, _keep(entry, "queued", error)]
        except StoreError as error:
            tried.append(_keep(entry, "conflict", error))
        else:
            tried.append(_drop(entry))
    return tried


def discard(operation_id: str) -> QueuedSend:
    for entry in waiting():
        if operation_id.strip() in (entry.operation_id, entry.handoff_id):
            return replace(_drop(entry), status="discarded")
    raise NotFound(f"no queued send {quoted(operation_id)}")


def _refuse_withdrawn(entry: QueuedSend) -> None:
    """Refuse a send with a fact that was purged or binned while it waited."""
    from aidememo_store.store import Store

    if may_exist(location := parse_location(entry.store)):
        with Store(location, if_missing="empty") as store:
            try:
                for fact in entry.payload["session"]["facts"]:
                    store.facts.get(Caller(), fact["fact_id"])
            except NotFound:
                raise Conflict("one of its facts has been removed since; send it anew") from None


def _enqueue(
    profile: ServerProfile, payload: Json, store: Location, now: int
) -> tuple[QueuedSend, bool]:
    place = profile.name, profile.url, profile.project_id
    # Between two runs the session may grow, and a due time such as `2h` moves.
    operation_id = digest(place, payload | {"session": None, "due_at": None})[:12]
    with _locked():
        is_rerun = (path := _path(operation_id)).exists()
        given_id = _read(path).payload["handoff_id"] if is_rerun else new_id(HANDOFF_PREFIX)
        entry = QueuedSend(
            operation_id,
            *place,
            # As it will be read back, since `_drop` compares the two.
            json.loads(json.dumps(payload | {"handoff_id": given_id})),
            now,
            token_digest=digest(profile.token),
            store=str(store),
        )
        _write(entry)
    return entry, is_rerun


def _keep(entry: QueuedSend, status: str, error: StoreError) -> QueuedSend:
    # Another process may have delivered, discarded or renewed it meanwhile.
    with _locked(), suppress(FileNotFoundError):
        _write(replace(_read(_path(entry.operation_id)), status=status, last_error=str(error)))
    return replace(entry, status=status, last_error=str(error))


def _drop(entry: QueuedSend) -> QueuedSend:
    with _locked(), suppress(FileNotFoundError):
        path = _path(entry.operation_id)
        if _read(path).payload == entry.payload:
            path.unlink()
    return replace(entry, status="committed", last_error=None)


def _path(operation_id: str) -> Path:
    return outbox_folder() / f"{operation_id}.json"


def _read(path: Path) -> QueuedSend:
    try:
        return QueuedSend(**json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        raise InvalidInput(f"{path} is not a send that this version queued; move it away") from None


def _write(entry: QueuedSend) -> None:
    with replacing(_path(entry.operation_id), PRIVATE) as file:
        json.dump(asdict(entry), file)


@contextmanager
def _locked() -> Iterator[Path]:
    folder = outbox_folder()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(folder / "lock", mode=PRIVATE):
        yield folder

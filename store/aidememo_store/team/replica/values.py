from collections.abc import Callable
from typing import Any, NamedTuple

from aidememo_store.base.change_names import ChangeKind
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import quoted
from aidememo_store.work.handoffs.values import Packet

Json = dict[str, Any]

KINDS = ChangeKind.SESSION, ChangeKind.FACT, ChangeKind.HANDOFF
CONTEXT = "handoff_context"
"""A handoff's packet. It is rendered when asked for, so no feed carries it."""
PAGE = 100
LARGEST_PAGE = 1000

Get = Callable[..., Json]
"""Takes a path under the project, and the query as keywords."""


def check_page(limit: int) -> None:
    if not 1 <= limit <= LARGEST_PAGE:
        raise InvalidInput(f"limit must be between 1 and {LARGEST_PAGE:,}, not {limit}")


def check_kind(kind: str) -> None:
    if kind not in (*KINDS, CONTEXT):
        raise InvalidInput(f"the kind must be {', '.join(KINDS)} or {CONTEXT}, not {quoted(kind)}")


def scope_of(project_id: str | None) -> Json:
    return {"tenant_id": project_id, "project_id": project_id}


def resource(kind: str, record_id: str, revision: int = 0, body: Json | None = None) -> Json:
    """A record as a feed shows it. Without a body it is a tombstone."""
    state = {"state": "deleted"} if body is None else {"state": "present", "body": body}
    return {"resource": {"kind": kind, "id": record_id}, "revision": revision, "state": state}


def context(packet: Packet) -> Json:
    handoff = packet.handoff
    assert handoff
    named = {"context_id": handoff.id, "handoff_id": handoff.id, "session_id": handoff.session_id}
    body = named | {"to_actor": handoff.to_actor, "content": packet.markdown}
    found = resource(CONTEXT, handoff.id, handoff.revision, body)
    return {"scope": scope_of(handoff.source_id)} | found


class ReplicaState(NamedTuple):
    """Whose replica it is, and how far it has got."""

    profile: str
    project_id: str
    actor_id: str
    project_epoch: str
    after_seq: int
    mark: str
    """The server's history as of its latest reply."""
    next_page: str | None
    """Of a snapshot that has not all arrived."""
    snapshot_size: int
    holds_residue: bool
    """Removed text may linger in the file's free pages."""
    updated_at: int


class ReplicaPull(NamedTuple):
    bootstrapped: bool = False
    batches: int = 0
    changes: int = 0

"""`memory.progress`."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, Unpack

from aidememo_agent.client import MethodGroup
from aidememo_agent.errors import check_keywords
from aidememo_mcp.tool import Json
from aidememo_mcp.tools.track import track
from aidememo_store.work.tracking.values import HISTORY_LENGTH


class ProgressFields(TypedDict, total=False):
    """One that is left out keeps its value. `completed` adds, and the others replace."""

    completed: Sequence[str]
    in_progress: str
    in_progress_item: str
    next: Sequence[str]
    blocked: Sequence[Mapping[str, str] | str]
    """Each `{"item": ..., "reason": ...}`, or "item: reason"."""
    summary: str
    last_action: str
    total: int
    status: str
    source_id: str
    actor_id: str


class ProgressMethods(MethodGroup):
    """`session` is an id or a name. It defaults to the accepted or the current session."""

    def create(self, name: str, **fields: Unpack[ProgressFields]) -> Json:
        """Start a session that answers to this name."""
        return self._call("create", name=name, **check_keywords(fields, ProgressFields))

    def update(self, session: str | None = None, **fields: Unpack[ProgressFields]) -> Json:
        given = check_keywords(fields, ProgressFields)
        return self._call("update", session_id=session, **given)

    def get(self, session: str | None = None, *, source_id: str | None = None) -> Json:
        return self._call("get", session_id=session, source_id=source_id)

    def history(
        self,
        session: str | None = None,
        limit: int = HISTORY_LENGTH,
        *,
        source_id: str | None = None,
    ) -> list[Json]:
        """Newest first."""
        reply = self._call("get", session_id=session, history=limit, source_id=source_id)
        return list(reply.get("history", ()))

    def _call(self, action: str, /, **arguments: Any) -> Json:
        return dict(self._client.call(track, action=f"progress_{action}", **arguments))

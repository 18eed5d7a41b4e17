"""The session and handoff methods that `Memory` and its client both have."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, TypedDict, Unpack

from aidememo_agent.errors import check_keywords
from aidememo_mcp.tool import Json, Tool
from aidememo_mcp.tools.handoff_inbox import handoff_inbox
from aidememo_mcp.tools.handoffs import handoff
from aidememo_mcp.tools.recall import profile_export
from aidememo_mcp.tools.sessions import session_canvas
from aidememo_store.activity.recall.values import PROFILE_FACTS
from aidememo_store.memory.sessions.values import CANVAS_FACTS
from aidememo_store.work.handoffs.values import STALE_AFTER


class HandoffOptions(TypedDict, total=False):
    from_actor: str | None
    from_route: str | None
    to_route: str | None
    from_agent: str | None
    from_profile: str | None
    to_agent: str | None
    to_profile: str | None
    to_actor: str | None
    focus: str | None
    done_when: str | None
    priority: str | None
    due: str | int | None
    template: str | None
    note: str | None
    behaviors: bool
    kanban_task: str | None
    kanban_board: str | None
    source_id: str | None
    dispatch: bool
    limit: int
    include_superseded: bool


class HandoffMethods(ABC):
    @abstractmethod
    def call(self, tool: Tool, /, **arguments: Any) -> Any: ...

    def session_canvas(
        self,
        session_id: str | None = None,
        *,
        limit: int = CANVAS_FACTS,
        include_superseded: bool = False,
        source_id: str | None = None,
    ) -> str:
        canvas = self.call(
            session_canvas,
            session=session_id,
            limit=limit,
            include_superseded=include_superseded,
            source_id=source_id,
        )
        return str(canvas["content"])

    def project_profile(
        self,
        *,
        limit: int = PROFILE_FACTS,
        source_id: str | None = None,
        include_sessions: bool = False,
    ) -> str:
        profile = self.call(
            profile_export, limit=limit, source_id=source_id, include_sessions=include_sessions
        )
        return str(profile["content"])

    def handoff_packet(
        self, session_id: str | None = None, **options: Unpack[HandoffOptions]
    ) -> Json:
        """Preview a packet or, with `dispatch=True`, send it."""
        check_keywords(options, HandoffOptions)
        return dict(self.call(handoff, session=session_id, **options))

    def handoff(self, session_id: str | None = None, **options: Unpack[HandoffOptions]) -> str:
        return str(self.handoff_packet(session_id, **options)["content"])

    def handoff_inbox(
        self,
        *,
        actor_id: str | None = None,
        source_id: str | None = None,
        include_completed: bool = False,
        limit: int = 20,
    ) -> list[Json]:
        return list(
            self._list("list", actor_id, source_id, include_completed, limit)["assignments"]
        )

    def handoff_outbox(
        self,
        *,
        actor_id: str | None = None,
        source_id: str | None = None,
        include_completed: bool = True,
        limit: int = 20,
    ) -> list[Json]:
        """Each assignment's `result` is the fact that was returned with it."""
        sent = self._list("outbox", actor_id, source_id, include_completed, limit)
        return list(sent["assignments"])

    def handoff_board(
        self,
        *,
        actor_id: str | None = None,
        source_id: str | None = None,
        stale_after: str = STALE_AFTER,
        include_completed: bool = False,
        limit: int = 50,
    ) -> Json:
        return self._list("board", actor_id, source_id, include_completed, limit, stale_after)

    def handoff_accept(
        self, handoff_id: str, *, actor_id: str | None = None, claim_id: str | None = None
    ) -> Json:
        """Until it is returned, this object writes to the handoff's session, as its receiver."""
        return self._act("accept", handoff_id, actor_id=actor_id, claim_id=claim_id)

    def handoff_return(
        self,
        handoff_id: str,
        result_fact_id: str,
        *,
        outcome: str,
        actor_id: str | None = None,
        claim_id: str | None = None,
        facts_used: Sequence[str] = (),
    ) -> Json:
        """The outcome votes on the `facts_used`."""
        return self._act(
            "return",
            handoff_id,
            result_fact_id=result_fact_id,
            outcome=outcome,
            facts_used=facts_used,
            actor_id=actor_id,
            claim_id=claim_id,
        )

    def handoff_show(self, handoff_id: str) -> Json:
        return self._act("show", handoff_id)

    def handoff_status(self, handoff_id: str, *, actor_id: str | None = None) -> Json:
        return self._act("status", handoff_id, actor_id=actor_id)

    def handoff_heartbeat(self, handoff_id: str, *, actor_id: str | None = None) -> Json:
        return self._act("heartbeat", handoff_id, actor_id=actor_id)

    def handoff_complete(self, handoff_id: str, *, actor_id: str | None = None) -> Json:
        return self._act("complete", handoff_id, actor_id=actor_id)

    def handoff_decline(self, handoff_id: str, reason: str, *, actor_id: str | None = None) -> Json:
        return self._act("decline", handoff_id, text=reason, actor_id=actor_id)

    def handoff_ask(self, handoff_id: str, question: str, *, actor_id: str | None = None) -> Json:
        """The answer appears as `remark` in `handoff_status`."""
        return self._act("ask", handoff_id, text=question, actor_id=actor_id)

    def handoff_answer(self, handoff_id: str, answer: str, *, actor_id: str | None = None) -> Json:
        return self._act("answer", handoff_id, text=answer, actor_id=actor_id)

    def handoff_approve(
        self,
        handoff_id: str,
        reason: str | None = None,
        *,
        result_revision: int | None = None,
        actor_id: str | None = None,
    ) -> Json:
        """A result that has changed since its return needs the `result_revision` that was read."""
        return self._act(
            "approve", handoff_id, text=reason, result_revision=result_revision, actor_id=actor_id
        )

    def handoff_reject(
        self,
        handoff_id: str,
        reason: str,
        *,
        send_back: bool = False,
        result_revision: int | None = None,
        actor_id: str | None = None,
    ) -> Json:
        return self._act(
            "reject",
            handoff_id,
            text=reason,
            send_back=send_back,
            result_revision=result_revision,
            actor_id=actor_id,
        )

    def handoff_cancel(
        self, handoff_id: str, reason: str | None = None, *, actor_id: str | None = None
    ) -> Json:
        return self._act("cancel", handoff_id, text=reason, actor_id=actor_id)

    def handoff_release(
        self, handoff_id: str, reason: str | None = None, *, actor_id: str | None = None
    ) -> Json:
        return self._act("release", handoff_id, text=reason, actor_id=actor_id)

    def handoff_prioritize(
        self,
        handoff_id: str,
        *,
        priority: str | None = None,
        due: str | None = None,
        actor_id: str | None = None,
    ) -> Json:
        """Change the priority or the due time. `due="none"` removes the due time."""
        return self._act("prioritize", handoff_id, priority=priority, due=due, actor_id=actor_id)

    def _act(self, action: str, handoff_id: str | None, **arguments: Any) -> Json:
        return dict(self.call(handoff_inbox, action=action, handoff_id=handoff_id, **arguments))

    def _list(
        self,
        action: str,
        actor_id: str | None,
        source_id: str | None,
        include_completed: bool,
        limit: int,
        stale_after: str | None = None,
    ) -> Json:
        return self._act(
            action,
            None,
            actor_id=actor_id,
            source_id=source_id,
            include_completed=include_completed,
            limit=limit,
            stale_after=stale_after,
        )

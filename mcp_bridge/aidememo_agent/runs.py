"""`memory.runs`."""

from collections.abc import Mapping, Sequence
from typing import Any

from aidememo_agent.client import MethodGroup
from aidememo_mcp import shapes
from aidememo_mcp.tool import Json
from aidememo_mcp.tools.track import track


class RunMethods(MethodGroup):
    def start(
        self,
        run_id: str | None = None,
        *,
        task_type: str | None = None,
        session_id: str | None = None,
        facts_used: Sequence[str] = (),
    ) -> Json:
        return dict(self._client.call(track, action="run_start", **locals())["run"])

    def complete(
        self,
        run_id: str,
        outcome: str,
        *,
        facts_used: Sequence[str] = (),
        error: str | None = None,
        evaluation: Mapping[str, Any] | None = None,
        logs: Mapping[str, Any] | None = None,
        vote: bool = True,
        reflect: bool = True,
    ) -> Json:
        """`succeeded` or `failed` votes on the facts that it used; a failure leaves a lesson."""
        reply = self._client.call(track, action="run_finish", **locals())
        return {**reply["run"], "votes": reply["votes"]}

    def abort(self, run_id: str, error: str | None = None) -> Json:
        return self.complete(run_id, "abort", error=error)

    def get(self, run_id: str) -> Json:
        with self._client.at_store() as (store, caller):
            return shapes.run(store.work.runs.get(caller, run_id))

    def list(
        self,
        limit: int = 20,
        *,
        status: str | None = None,
        from_actor: str | None = None,
        session_id: str | None = None,
    ) -> list[Json]:
        """Newest first."""
        with self._client.at_store() as (store, caller):
            found = store.work.runs.newest(
                caller, limit, status=status, actor_id=from_actor, session_id=session_id
            )
        return [shapes.run(run) for run in found]

"""`memory.activity`."""

from collections.abc import Sequence
from typing import Any, Literal, cast

from aidememo_agent import replies
from aidememo_agent.client import MethodGroup
from aidememo_mcp.tools import activity_shapes
from aidememo_mcp.tools.activity import activity
from aidememo_store.base.times import When


class ActivityMethods(MethodGroup):
    """`since` and `until` are local dates, both included, or durations such as `30d`."""

    def days(self, since: str | None = None, until: str | None = None) -> list[replies.Day]:
        """The newest first. By default, of the last two weeks."""
        return cast(list[replies.Day], self._call("days", since=since, until=until)["days"])

    def patterns(self, status: str | None = None, limit: int = 30) -> list[replies.Pattern]:
        reply = self._call("patterns", status=status, limit=limit)
        return cast(list[replies.Pattern], reply["patterns"])

    def summary(
        self, period: Literal["month", "year"] | None = None, key: str | None = None
    ) -> replies.Rollup:
        return cast(replies.Rollup, self._call("summary", period=period, key=key))

    def status(self) -> replies.ActivityStatus:
        return cast(replies.ActivityStatus, self._call("status"))

    def record(
        self,
        kind: Literal["ship", "ship_intent", "abort"],
        message: str | None = None,
        *,
        tool: str | None = None,
        files: Sequence[str] = (),
        files_count: int | None = None,
        intent: str | None = None,
        at: When | None = None,
        key: str | None = None,
    ) -> replies.Recorded:
        """A second call with the same `key` adds nothing."""
        detail = {"tool": tool, "files": files, "files_count": files_count, "intent": intent}
        reply = self._call("record", kind=kind, message=message, at=at, key=key, **detail)
        return cast(replies.Recorded, reply)

    def events(
        self,
        since: str | None = None,
        until: str | None = None,
        kind: str | None = None,
        limit: int = 50,
    ) -> list[replies.Event]:
        """The newest ones, oldest first."""
        with self._client.at_store() as (store, caller):
            history = store.activity.digests.history(caller)
            found = history.events(since, until, kind, limit)
        self._client.notices = history.notices
        return cast(list[replies.Event], list(map(activity_shapes.event, found)))

    def rollups(self, period: Literal["month", "year"] = "month") -> list[replies.Rollup]:
        """The final ones, oldest first."""
        with self._client.at_store() as (store, caller):
            found = store.activity.digests.history(caller).rollups(period)
        return cast(list[replies.Rollup], list(map(activity_shapes.rollup, found)))

    def refresh(self) -> dict[str, int]:
        """How many events were new, and how many days were digested."""
        with self._client.at_store() as (store, caller):
            done = store.activity.digests.refresh(caller)
        return {"events": done.events, "days": done.days}

    def _call(self, action: str, **arguments: object) -> Any:
        reply = self._client.call(activity, action=action, **arguments)
        self._client.notices = reply.get("notices", [])
        return reply

"""`memory.notes`."""

import builtins
from pathlib import Path
from typing import Any

from aidememo_agent.client import MethodGroup
from aidememo_mcp.tool import Json
from aidememo_mcp.tools.track import track
from aidememo_store.repo.notes.values import LISTED_NOTES
from aidememo_store.repo.workspaces.values import Where


class NoteMethods(MethodGroup):
    """Of the working directory's repository. A topic may also be given as `repo/topic`."""

    def save(self, topic: str, text: str, *, session_id: str | None = None) -> Json:
        return self._call("save", topic=topic, text=text, session_id=session_id)

    def show(self, topic: str, *, prev: bool = False, version: int | None = None) -> Json:
        return self._call("show", topic=topic or " ", prev=prev, version=version)

    def resume(self, topic: str) -> Json:
        """The note, with `since_save`, `approvals` and its session's `resume`."""
        return self._call("show", topic=topic, resume=True)

    def list(
        self,
        *,
        repo: str | None = None,
        all_repos: bool = False,
        include_removed: bool = False,
        limit: int = LISTED_NOTES,
    ) -> builtins.list[Json]:
        """Newest first, without their texts."""
        reply = self._call(
            "list", repo=repo, all_repos=all_repos, include_removed=include_removed, limit=limit
        )
        return list(reply["notes"])

    def template(self, session_id: str | None = None) -> str:
        return str(self._call("show", session_id=session_id)["template"])

    def remove(self, topic: str) -> Json:
        """Take it off the list. It can still be shown, restored or saved again."""
        return self._call("save", topic=topic, done=True)

    def restore(self, topic: str) -> Json:
        from aidememo_mcp.tools.note_shapes import summary

        with self._client.writing() as call:
            notes, where = call.store.repo.notes, Where(Path.cwd())
            return summary(
                call.as_receiver(
                    lambda who: notes.set_removed(who, notes.get(who, where, topic), False)
                )
            )

    def _call(self, action: str, /, **arguments: Any) -> Json:
        return dict(self._client.call(track, action=f"note_{action}", **arguments))

"""`memory.behavior`. Without `repo`, the map is that of the working directory's repository."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from aidememo_agent.client import MethodGroup
from aidememo_mcp.tool import Json
from aidememo_mcp.tools import behavior_shapes as shapes
from aidememo_mcp.tools.behavior import behavior
from aidememo_store.repo.workspaces.values import Where


class BehaviorMethods(MethodGroup):
    def show(
        self, id: str | None = None, *, branch: str | None = None, repo: str | None = None
    ) -> Json:
        """An index, or the whole entries of an area or an id."""
        return dict(self._client.call(behavior, action="show", **locals()))

    def save(
        self,
        id: str,
        text: str,
        *,
        branch: str | None = None,
        force: bool = False,
        rebased: bool = False,
        repo: str | None = None,
    ) -> Json:
        """To change an entry, edit the `text` that `show` gave and keep its first line."""
        return dict(self._client.call(behavior, action="save", **locals()))

    def confirm(self, id: str, *, branch: str | None = None, repo: str | None = None) -> Json:
        """Record that you verified it today, and that it holds as it is written."""
        return dict(self._client.call(behavior, action="confirm", **locals()))

    def remove(self, id: str, *, branch: str | None = None, repo: str | None = None) -> Json:
        return dict(self._client.call(behavior, action="remove", **locals()))

    def affected(
        self,
        paths: str | Path | Iterable[str | Path] = (),
        *more: str | Path,
        since: str | None = None,
        branch: str | None = None,
        repo: str | None = None,
    ) -> Json:
        """Without paths: by what the branch has changed, committed or not."""
        named = [paths, *more] if isinstance(paths, str | Path) else [*paths, *more]
        given = {"paths": list(map(str, named)), "since": since, "branch": branch, "repo": repo}
        return dict(self._client.call(behavior, action="affected", **given))

    def check(
        self, *, branch: str | None = None, offline: bool = False, repo: str | None = None
    ) -> Json:
        return dict(self._client.call(behavior, action="check", **locals()))

    def promote(
        self, branch: str, *, force: bool = False, offline: bool = False, repo: str | None = None
    ) -> Json:
        """Entries listed in `conflicts` wait for `resolve`."""
        return dict(self._client.call(behavior, action="promote", **locals()))

    def resolve(
        self, branch: str, id: str, text: str, *, force: bool = False, repo: str | None = None
    ) -> Json:
        return dict(self._client.call(behavior, action="resolve", **locals()))

    def drop(self, branch: str, id: str | None = None, *, repo: str | None = None) -> Sequence[str]:
        with self._client.writing() as call:
            return call.store.repo.behavior.drop(call.in_role(), self._where(repo), branch, id)

    def history(self, id: str | None = None, *, repo: str | None = None) -> list[Json]:
        """Newest first."""
        with self._client.at_store() as (store, caller):
            revisions = store.repo.behavior.history(caller, self._where(repo), id)
        return list(map(shapes.revision, revisions))

    def restore(self, revision: str, *, repo: str | None = None) -> Json:
        with self._client.writing() as call:
            done = call.store.repo.behavior.restore(call.in_role(), self._where(repo), revision)
        return shapes.written(done)

    def export(self, folder: str | Path, *, force: bool = False, repo: str | None = None) -> Json:
        with self._client.at_store() as (store, caller):
            done = store.repo.behavior.export(caller, self._where(repo), Path(folder), force=force)
        return done._asdict() | {"folder": str(done.folder)}

    def _where(self, repo: str | None) -> Where:
        return Where(self._client.connection.directory, repo)

"""One call, one operation. `Memory` builds its batches on this."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypedDict, Unpack, cast

from aidememo_agent import replies
from aidememo_agent.errors import AideMemoUnavailable, check_keywords, translated
from aidememo_agent.handoffs import HandoffMethods
from aidememo_agent.marking import marks_replies
from aidememo_mcp import shapes
from aidememo_mcp.connection import Connection
from aidememo_mcp.exchange_shapes import merged_json, pushed_json
from aidememo_mcp.parameters import ignored_notices, read_arguments, read_call
from aidememo_mcp.remote.profiles import chosen_profile
from aidememo_mcp.tool import Call, Json, Tool
from aidememo_mcp.tools import (
    aggregate,
    curate,
    facts,
    graph,
    health,
    lists,
    recall,
    search,
    sessions,
)
from aidememo_store.activity.recall.values import PINNED_FACTS
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.settings import Settings, ambient_caller, trust_notices
from aidememo_store.base.times import When
from aidememo_store.memory.facts.values import CURRENT, FactFilter
from aidememo_store.memory.graph.values import Direction, EntityFilter
from aidememo_store.store import Store


class SearchFilters(TypedDict, total=False):
    kind: str | Sequence[str]
    user_id: str
    cross_agent_ids: Sequence[str]
    """Written by one of these actors. It grants nothing."""
    min_effectiveness: float
    file: str
    """Citing this path, file name or folder."""
    turns: bool
    """Only turns of agents' conversations, or none."""


log = logging.getLogger(__name__)


@marks_replies
class AideMemoClient(HandoffMethods):
    """The store is found, and the source and actor default, as they do for the CLI."""

    backend = "aidememo-python"

    def __init__(
        self,
        store_path: str | Path | None = None,
        lock_retry_ms: int | None = None,
        source_id: str | None = None,
        actor_id: str | None = None,
        storage_backend: str | None = None,
        remote_profile: str | None = None,
    ) -> None:
        if storage_backend not in (None, "sqlite", "libsqlite"):
            message = f"the backend {storage_backend!r} is not supported; use sqlite"
            raise AideMemoUnavailable(message, InvalidInput.kind)
        with translated:
            settings, profile = Settings.load(), chosen_profile(remote_profile)
            self._store = Store(
                settings.locate_store(store_path),
                settings,
                lock_wait_ms=lock_retry_ms,
                if_missing="defer",
            )
            caller = self._store.at_home(ambient_caller(source_id, actor_id), Path.cwd())
        team = None
        if profile:
            from aidememo_mcp.remote.errors import Unreachable
            from aidememo_mcp.remote.team_client import TeamClient

            team = TeamClient.of(profile, self._store.location)
            if caller.actor_id is None:
                # A script may write, and queue a send, while the server is away.
                with translated, suppress(Unreachable):
                    caller = team.as_its_actor(caller)
        self.connection = Connection(self._store, caller, transport="sdk", team=team)
        self.location = self._store.location
        self.store_path = str(self.location)
        self.storage_backend = storage_backend
        self.lock_retry_ms = lock_retry_ms
        self.default_source_id = caller.source_id
        self.default_actor_id = caller.actor_id
        self.notices = [*trust_notices(self.location), *self._store.notices]
        """What the opening, or the last fact write or search, had to say."""
        self._store.notices.clear()
        # A program that never looks at them must not use another memory than it means to.
        for notice in self.notices:
            log.warning("%s", notice)

    def call(self, tool: Tool, /, **arguments: Any) -> Any:
        """Run a tool. Methods whose parameters are their tool's pass `locals()`."""
        return self._call(tool, **arguments)

    def _call(self, tool: Tool, /, **arguments: Any) -> Any:
        """As `call`, for a public method, which marks the reply itself."""
        arguments.pop("self", None)
        with translated:
            self._prepare(arguments.get("bm25_only", True))
            return self.connection.call(tool, arguments)

    @contextmanager
    def at_store(self) -> Iterator[tuple[Store, Caller]]:
        """Give the store and the caller, for a read that no tool does."""
        with translated:
            self.connection.follow_renames()
            yield self._store, self.connection.caller

    @contextmanager
    def writing(self) -> Iterator[Call]:
        """Give a tool's context, for a write that follows accepted handoffs and started
        sessions."""
        with translated:
            yield self.connection.context()

    def search(
        self,
        query: str,
        limit: int = 10,
        source_id: str | None = None,
        *,
        bm25_only: bool = False,
        where: FactFilter = CURRENT,
        explain: bool = False,
        no_global: bool = False,
        **filters: Unpack[SearchFilters],
    ) -> list[replies.Hit]:
        check_keywords(filters, SearchFilters)
        arguments = {"query": query, "limit": limit, "source_id": source_id, "explain": explain}
        arguments |= {"bm25_only": bm25_only, "no_global": no_global, **filters}
        with translated:
            self._prepare(bm25_only)
            found = self.connection.perform(search.search, arguments, within=where).value
        self.notices = found.notices + self._store.take_notices()
        return cast(list[replies.Hit], list(map(shapes.hit, found.hits)))

    def query(
        self,
        topic: str,
        limit: int = 5,
        depth: int = 2,
        recent_limit: int = 5,
        source_id: str | None = None,
        *,
        bm25_only: bool = False,
        file: str | None = None,
    ) -> replies.QueryResult:
        return cast(replies.QueryResult, self._call(recall.query, **locals()))

    def context(
        self,
        topic: str | None = None,
        limit: int = 10,
        pinned_limit: int = PINNED_FACTS,
        recent_limit: int = 10,
        recent_days: int = 7,
        depth: int = 2,
        source_id: str | None = None,
        format: str = "full",
        preview_chars: int | None = None,
        max_chars: int | None = None,
        *,
        bm25_only: bool = False,
    ) -> Any:
        """A dict, or Markdown for `format="text"`."""
        return self._call(recall.context, **locals())

    def aggregate(
        self,
        query: str,
        op: str = "count",
        limit: int = 50,
        fact_type: str | None = None,
        entity: str | None = None,
        since: When | None = None,
        source_id: str | None = None,
        current_only: bool = True,
        preview_chars: int = 120,
        relevance_threshold: float | None = None,
        *,
        match: str = "all",
        group_by: str | None = None,
        tag: str | None = None,
        file: str | None = None,
        from_actor: str | None = None,
        in_session: str | None = None,
        until: When | None = None,
        as_of: When | None = None,
        include_archive: bool = False,
    ) -> Json:
        return dict(self.call(aggregate.aggregate, **locals()))

    def workflow_start(
        self,
        title: str,
        body: str | None = None,
        source: str | None = None,
        source_id: str | None = None,
        actor_id: str | None = None,
        parent_session_id: str | None = None,
        limit: int = 8,
        depth: int = 2,
        recent_limit: int = 5,
        bm25_only: bool = False,
        *,
        new: bool = False,
    ) -> replies.Workflow:
        """Open a session, or resume the open one of this title unless a `new` one is wanted."""
        return cast(replies.Workflow, self._call(sessions.workflow_start, **locals()))

    def fact_add(
        self,
        content: str,
        entities: Sequence[str] | None = None,
        fact_type: str | None = None,
        tags: Sequence[str] | None = None,
        confidence: float | None = None,
        source_id: str | None = None,
        actor_id: str | None = None,
        session_id: str | None = None,
        *,
        source: str | None = None,
        observed_at: When | None = None,
        supersedes: str | None = None,
        kind: str | None = None,
        user_id: str | None = None,
        visibility: str | None = None,
        shared_with: Sequence[str] | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> str:
        arguments = locals() | {"dedup_check": False}
        with translated:
            # Activity shows a write from the change log, so a script's many are not also calls.
            args = read_arguments(facts.fact_add.parameters, arguments)
            added = facts.fact_add.work(self.connection.context(), args).added
        self.notices = added.notices
        return added.receipts[0].id

    def fact_add_many(self, items: Iterable[Mapping[str, Any]]) -> list[str]:
        """All or none. Each item has the keys of `fact_add`."""
        with translated:
            args = read_call(facts.fact_add_many.parameters, {"items": list(items)})
            added = facts.add_items(self.connection.context(), args.items, None, None)
        self.notices = added.notices + ignored_notices(args)
        return [receipt.id for receipt in added.receipts]

    def fact_share(
        self, id: str, visibility: str | None = None, shared_with: Sequence[str] = ()
    ) -> replies.Fact:
        """Give a fact to more readers. Returns the fact that supersedes it."""
        with self.writing() as call:
            fact, self.notices = call.as_receiver(
                lambda caller: call.store.review.publishing.share(
                    caller, id, visibility, shared_with
                )
            )
        return cast(replies.Fact, shapes.fact(fact))

    def fact_confirm(self, id: str) -> Json:
        """Say that a fact still holds, although the code that it cites has changed."""
        return dict(self.call(curate.curate, action="confirm", fact_id=id))

    def fact_get(self, id: str, source_id: str | None = None) -> Json:
        return dict(self.call(facts.fact_get, **locals()))

    def recent(
        self, last: str = "7d", limit: int = 10, source_id: str | None = None
    ) -> list[replies.Fact]:
        """Newest first, superseded ones included."""
        arguments = {"last": last, "limit": limit, "source_id": source_id}
        with translated:
            newest = self.connection.perform(lists.recent, arguments).value
        return cast(list[replies.Fact], list(map(shapes.fact, newest)))

    def entity_list(
        self, limit: int = 50, source_id: str | None = None
    ) -> list[replies.EntitySummary]:
        with translated:
            caller = self._store.following(self.connection.caller, source_id)
            listed = self._store.graph.listing(caller, EntityFilter(), "updated-at", limit).entities
        return cast(list[replies.EntitySummary], list(map(shapes.entity_summary, listed)))

    def traverse(
        self,
        entity: str,
        depth: int = 2,
        source_id: str | None = None,
        *,
        direction: Direction = "forward",
    ) -> replies.Traversal:
        return cast(replies.Traversal, self.call(graph.traverse, **locals()))

    def stats(self) -> replies.Stats:
        with self.at_store() as (store, caller):
            return cast(replies.Stats, shapes.stats(store.review.health.stats(caller)))

    def lint(self) -> replies.Lint:
        with self.at_store() as (store, caller):
            report = shapes.lint(store.review.health.stats(caller), store.issues(caller))
        return cast(replies.Lint, report)

    def doctor(self) -> Json:
        return dict(self.call(health.doctor))

    def branch_push(
        self, branch: str, destination: str | Path, *, base: str | Path | None = None
    ) -> Json:
        """The default source, or the whole store; with `base`, what changed since that backup."""
        with self.at_store() as (store, caller):
            return pushed_json(store.transfer.branches.push(caller, destination, branch, base))

    def branch_merge(self, source: str | Path, *, branch: str | None = None) -> Json:
        """A record that cannot be read is counted in `errors`, and named in `problems`."""
        with self.at_store() as (store, caller):
            return merged_json(store.transfer.branches.merge(caller, source, branch), branch)

    def close(self) -> None:
        if self.connection.team:
            self.connection.team.client.close()
        self.connection.accepted.close()
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _prepare(self, keywords_only: bool) -> None:
        """Start embedding, if the search is by meaning. Other programs do not pay for the model."""
        if not keywords_only:
            self._store.search.meaning.keep_up()


class MethodGroup:
    """Methods under one attribute of `Memory`, such as `memory.notes`. Their replies are marked."""

    def __init__(self, client: AideMemoClient) -> None:
        self._client = client

    def __init_subclass__(cls) -> None:
        marks_replies(cls)

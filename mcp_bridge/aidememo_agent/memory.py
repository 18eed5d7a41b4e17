"""Many searches or writes in one call, for agents that write code."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, Unpack

from aidememo_agent.activity import ActivityMethods
from aidememo_agent.behavior import BehaviorMethods
from aidememo_agent.capsules import CapsuleMethods
from aidememo_agent.client import AideMemoClient, SearchFilters
from aidememo_agent.curation import CurationMethods
from aidememo_agent.errors import AideMemoUnavailable, check_keywords, translated
from aidememo_agent.features import FeatureMethods
from aidememo_agent.handoffs import HandoffMethods
from aidememo_agent.notes import NoteMethods
from aidememo_agent.progress import ProgressMethods
from aidememo_agent.rows import RowMethods
from aidememo_agent.runs import RunMethods
from aidememo_mcp.filters import FILTERS
from aidememo_mcp.parameters import count, flag, ignored_notices, read_call, respelled, text, texts
from aidememo_mcp.tool import Json, Tool
from aidememo_mcp.tools import aggregate, recall
from aidememo_store.base.errors import InvalidInput

Requests = Iterable[str | Mapping[str, Any]]


def _spelled_out(requests: Requests, key: str) -> list[Json]:
    """A string stands for the request `{key: string}`."""
    if isinstance(requests, str | Mapping):
        requests = [requests]
    return [{key: request} if isinstance(request, str) else dict(request) for request in requests]


class Memory(HandoffMethods, RowMethods, CurationMethods):
    """`concurrency` is accepted for AideMemo's sake: in process, calls are quickest in turn."""

    def __init__(self, client: AideMemoClient) -> None:
        self.client = client
        self.progress = ProgressMethods(client)
        self.features = FeatureMethods(client)
        self.runs = RunMethods(client)
        self.kb = CapsuleMethods(client)
        self.activity = ActivityMethods(client)
        self.notes = NoteMethods(client)
        self.behavior = BehaviorMethods(client)

    @classmethod
    def open(
        cls,
        *,
        store_path: str | Path | None = None,
        source_id: str | None = None,
        actor_id: str | None = None,
        lock_retry_ms: int | None = None,
        storage_backend: str | None = None,
        remote_profile: str | None = None,
    ) -> Self:
        settings = lock_retry_ms, source_id, actor_id, storage_backend, remote_profile
        return cls(AideMemoClient(store_path, *settings))

    def call(self, tool: Tool, /, **arguments: Any) -> Any:
        return self.client.call(tool, **arguments)

    def branch_push(
        self, branch: str, destination: str | Path, *, base: str | Path | None = None
    ) -> Json:
        return self.client.branch_push(branch, destination, base=base)

    def branch_merge(self, source: str | Path, *, branch: str | None = None) -> Json:
        return self.client.branch_merge(source, branch=branch)

    def close(self) -> None:
        self.client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def search_many(
        self,
        queries: Requests,
        *,
        limit_per_query: int = 10,
        source_id: str | None = None,
        concurrency: int = 8,
        bm25_only: bool = False,
        **filters: Unpack[SearchFilters],
    ) -> list[Json]:
        """Each query's keys, and its `hits`. A key that is no keyword of this only labels them."""
        check_keywords(filters, SearchFilters)
        batches = _spelled_out(queries, "query")
        parameters = {
            "query": text(default=""),
            "limit": count(default=limit_per_query),
            "source_id": text(default=source_id),
            "bm25_only": flag(default=bm25_only),
            **{name: FILTERS[name] for name in SearchFilters.__annotations__ if name in FILTERS},
            "cross_agent_ids": texts(),
        }
        notices = []
        for batch in batches:
            with translated:
                args = read_call(parameters, batch)
            given = {name: value for name, value in vars(args).items() if value not in (None, ())}
            batch["hits"] = self.client.search(**{**filters, **given})
            notices += self.client.notices + ignored_notices(args)
        self.client.notices = list(dict.fromkeys(notices))
        return batches

    def search_rows(
        self,
        queries: Requests,
        *,
        limit_per_query: int = 10,
        source_id: str | None = None,
        concurrency: int = 8,
        dedupe: bool = True,
        bm25_only: bool = False,
        **filters: Unpack[SearchFilters],
    ) -> list[Json]:
        batches = self.search_many(
            queries,
            limit_per_query=limit_per_query,
            source_id=source_id,
            bm25_only=bm25_only,
            **filters,
        )
        rows = self.flatten_hits(batches)
        return self.dedupe_by_fact(rows) if dedupe else rows

    def query_many(
        self,
        topics: Requests,
        *,
        limit: int = 5,
        depth: int = 2,
        recent_limit: int = 5,
        source_id: str | None = None,
        concurrency: int = 8,
        bm25_only: bool = False,
    ) -> list[Json]:
        """Each topic's keys, and its `context`."""
        defaults = {
            "limit": limit,
            "depth": depth,
            "recent_limit": recent_limit,
            "source_id": source_id,
            "bm25_only": bm25_only,
        }
        return self._ask_each(recall.query, defaults, _spelled_out(topics, "topic"), "context")

    def aggregate_many(
        self,
        requests: Requests,
        *,
        op: str = "count",
        limit: int = 50,
        source_id: str | None = None,
        concurrency: int = 8,
    ) -> list[Json]:
        """Each request's keys, and its `result`."""
        defaults = {"op": op, "limit": limit, "source_id": source_id}
        return self._ask_each(
            aggregate.aggregate, defaults, _spelled_out(requests, "query"), "result"
        )

    def remember(
        self,
        observations: Requests,
        *,
        default_fact_type: str | None = None,
        default_entities: Sequence[str] | None = None,
        source_id: str | None = None,
        actor_id: str | None = None,
        session_id: str | None = None,
        tags: Sequence[str] | None = None,
    ) -> list[str]:
        """Store the observations, all or none, and return their ids."""
        items = self.to_fact_batch(
            observations,
            default_fact_type=default_fact_type,
            default_entities=default_entities,
            source_id=source_id,
            actor_id=actor_id,
            session_id=session_id,
            tags=tags,
        )
        return self.commit_fact_batch(items)

    def to_fact_batch(
        self,
        observations: Requests,
        *,
        default_fact_type: str | None = None,
        default_entities: Sequence[str] | None = None,
        source_id: str | None = None,
        actor_id: str | None = None,
        session_id: str | None = None,
        tags: Sequence[str] | None = None,
    ) -> list[Json]:
        """The items that `remember` would write. Blank observations are left out."""
        defaults = {
            "fact_type": default_fact_type,
            "entities": default_entities,
            "source_id": source_id,
            "actor_id": actor_id,
            "session_id": session_id,
            "tags": tags,
        }
        items = []
        for observation in _spelled_out(observations, "content"):
            observed = observation.pop("observation", None)
            if content := str(observation.get("content") or observed or "").strip():
                given = (*defaults.items(), *observation.items(), ("content", content))
                items.append({key: value for key, value in given if value is not None})
            elif observed is None and "content" not in observation and any(observation.values()):
                keys = ", ".join(map(repr, observation))
                message = f"an observation needs content; one has only {keys}"
                raise AideMemoUnavailable(message, InvalidInput.kind)
        return items

    def commit_fact_batch(self, items: Iterable[Mapping[str, Any]]) -> list[str]:
        return self.client.fact_add_many(items)

    def _ask_each(
        self, tool: Tool, defaults: Mapping[str, Any], requests: list[Json], key: str
    ) -> list[Json]:
        """Call a tool for each request, put its reply under `key`, and keep all the notices."""
        notices = []
        for request in requests:
            with translated:
                # Its names are checked alone, or a default would hide a misspelt one.
                given, labels = respelled(tool.parameters, request)
                if unknown := [name for name in labels if name in FILTERS]:
                    raise InvalidInput(f"{tool.name} cannot filter by {unknown[0]}")
            request[key] = reply = self.call(tool, **{**defaults, **given})
            notices += reply.get("notices", [])
        self.client.notices = list(dict.fromkeys(notices))
        return requests

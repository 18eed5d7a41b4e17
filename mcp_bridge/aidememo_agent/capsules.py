"""`memory.kb`."""

from pathlib import Path

from aidememo_agent.client import MethodGroup
from aidememo_mcp import curation_shapes
from aidememo_mcp.parameters import read_arguments
from aidememo_mcp.tool import Json
from aidememo_mcp.tools.facts import fact_add
from aidememo_mcp.tools.search import search
from aidememo_store.base.text import comma_separated
from aidememo_store.review.capsules.values import Labels, capsule_filter, workspace_name


class CapsuleMethods(MethodGroup):
    def remember(
        self,
        title: str,
        body: str,
        *,
        kind: str | None = None,
        scope: str | None = None,
        workspace: str | Path | None = None,
        project: str | None = None,
        source: str | None = None,
        confidence: float | None = None,
        domains: Labels = (),
        refs: Labels = (),
        tags: Labels = (),
        verified_by: str | None = None,
        visibility: str | None = None,
        shared_with: Labels = (),
        supersedes: str | None = None,
        force: bool = False,
        session_id: str | None = None,
    ) -> str:
        """Returns its id. Warnings are in `client.notices`."""
        arguments = locals() | {
            "content": body,
            "workspace": workspace_name(workspace),
            "domains": comma_separated(domains),
            "refs": comma_separated(refs),
            "tags": comma_separated(tags) or None,
            "shared_with": comma_separated(shared_with),
            "dedup_check": False,
        }
        with self._client.writing() as call:
            args = read_arguments(fact_add.parameters, arguments)
            added = fact_add.work(call, args, as_capsule=True).added
        self._client.notices = added.notices
        return added.receipts[0].id

    def search(
        self,
        query: str,
        *,
        limit: int = 5,
        kind: str | None = None,
        scope: str | None = None,
        domain: str | None = None,
        workspace: str | Path | None = None,
        bm25_only: bool = False,
    ) -> list[Json]:
        """The capsules of a `workspace` get a bonus."""
        where = capsule_filter(kind, scope, domain)._replace(capsules=True)
        arguments = {"query": query, "limit": limit, "bm25_only": bm25_only}
        arguments["workspace"] = workspace_name(workspace)
        with self._client.at_store() as (store, _):
            if not bm25_only:
                store.search.meaning.keep_up()
            found = self._client.connection.perform(search, arguments, within=where).value
        self._client.notices = found.notices + store.take_notices()
        return list(map(curation_shapes.capsule_hit, found.hits))

    def get(self, id: str) -> Json:
        with self._client.writing() as call:
            capsule = call.as_receiver(lambda caller: call.store.review.capsules.get(caller, id))
            self._client.connection.record("kb_get", told=[capsule.id])
        return curation_shapes.capsule(capsule)

    def curate(self) -> Json:
        """Merge the capsules that say the same, and decay the unused ones."""
        with self._client.writing() as call:
            done = call.store.review.curation.apply(call.in_role(), capsules=True)
        return curation_shapes.curation_pass(done)

    def list(
        self,
        *,
        limit: int = 20,
        kind: str | None = None,
        scope: str | None = None,
        domain: str | None = None,
    ) -> list[Json]:
        """Newest first. Browsing is not retrieval."""
        with self._client.at_store() as (store, caller):
            newest = store.review.capsules.newest(
                caller, capsule_filter(kind, scope, domain), limit
            )
        return [curation_shapes.capsule(capsule) for capsule in newest]

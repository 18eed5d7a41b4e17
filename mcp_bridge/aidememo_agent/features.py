"""`memory.features`."""

from collections.abc import Sequence
from typing import Any, TypedDict, Unpack

from aidememo_agent.client import MethodGroup
from aidememo_agent.errors import check_keywords
from aidememo_mcp.tool import Json
from aidememo_mcp.tools.track import track
from aidememo_store.base.limits import LARGEST_COUNT


class FeatureFields(TypedDict, total=False):
    """One that is left out keeps its value."""

    description: str
    category: str
    test_steps: Sequence[str]
    """Steps to add."""
    passed: Sequence[str | int]
    """Steps, by their text or their number from 1. So are `failed` and `pending`."""
    failed: Sequence[str | int]
    pending: Sequence[str | int]
    status: str
    reason: str
    implemented_by: str
    notes: str
    session_id: str
    source_id: str
    actor_id: str


class FeatureMethods(MethodGroup):
    def create(self, feature_id: str, **fields: Unpack[FeatureFields]) -> Json:
        """On `session_id`, else on the accepted or the current session, if there is one."""
        given = check_keywords(fields, FeatureFields)
        return self._call("create", feature_id=feature_id, **given)

    def update(
        self, feature_id: str, *, move_to: str | None = None, **fields: Unpack[FeatureFields]
    ) -> Json:
        """`move_to` gives it to another session."""
        given = check_keywords(fields, FeatureFields)
        return self._call("update", feature_id=feature_id, move_to=move_to, **given)

    def fail(self, feature_id: str, reason: str, *, source_id: str | None = None) -> Json:
        return self._call("update", **locals(), status="failed")

    def complete(
        self,
        feature_id: str,
        verified_by: str,
        notes: str | None = None,
        *,
        session_id: str | None = None,
        source_id: str | None = None,
    ) -> Json:
        """Refused while a step fails. Pending steps pass in the verifier's name."""
        return self._call("complete", **locals())

    def get(self, feature_id: str, *, source_id: str | None = None) -> Json:
        return dict(self._call("list", **locals())["features"][0])

    def list(
        self,
        session_id: str | None = None,
        status: str | None = None,
        *,
        all_sessions: bool = False,
        source_id: str | None = None,
    ) -> list[Json]:
        """Open ones first. Outside a session, all of the source's."""
        return [*self._call("list", **locals(), limit=LARGEST_COUNT)["features"]]

    def _call(self, action: str, /, **arguments: Any) -> Json:
        return dict(self._client.call(track, action=f"feature_{action}", **arguments))

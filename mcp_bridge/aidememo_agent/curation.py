"""Votes and curation."""

from typing import Literal

from aidememo_agent.client import AideMemoClient
from aidememo_agent.marking import marks_replies
from aidememo_mcp import curation_shapes
from aidememo_mcp.tool import Json
from aidememo_mcp.tools import curate as tools


@marks_replies
class CurationMethods:
    client: AideMemoClient

    def vote(
        self,
        fact_id: str,
        vote: Literal["helpful", "harmful"],
        *,
        run_id: str | None = None,
        reason: str | None = None,
    ) -> Json:
        """Returns the fact's new counts and its effectiveness."""
        return dict(self.client.call(tools.curate, action="vote", **locals()))

    def curate(self, *, apply: bool = False, limit: int | None = None) -> Json:
        """The report. With `apply`, also what was then merged and decayed, under `applied`."""
        report = dict(self.client.call(tools.curate, action="report", limit=limit))
        if apply:
            with self.client.writing() as call:
                done = call.store.review.curation.apply(call.in_role())
            report["applied"] = curation_shapes.curation_pass(done)
        return report

    def curate_undo(self, number: int | None = None) -> Json:
        """Take back a pass, by default your latest."""
        with self.client.writing() as call:
            return curation_shapes.undone(call.store.review.curation.undo(call.in_role(), number))

"""The JSON of imports and branches, shared by the SDK and `--json`."""

from typing import TYPE_CHECKING

from aidememo_mcp.shapes import only
from aidememo_mcp.tool import Json
from aidememo_store.base.imported import ImportReport
from aidememo_store.transfer.values import KINDS

if TYPE_CHECKING:
    from aidememo_store.transfer.values import Merged, Pushed


def counts_json(report: ImportReport) -> Json:
    outcomes = {"inserted": report.added, "updated": report.updated, "skipped": report.skipped}
    counts = {
        f"{name.replace(' ', '_')}_{outcome}": counter[kind]
        for kind, name in KINDS.items()
        for outcome, counter in outcomes.items()
    }
    problems = [problem._asdict() for problem in report.problems]
    faults = {"conflicts": report.conflicts, "errors": report.errors, "problems": problems}
    return counts | faults | {"notices": report.notices}


def pushed_json(pushed: "Pushed") -> Json:
    manifest = pushed.manifest
    return {
        **only(manifest, "branch_id", "segment_id", "export_mode", "base_backup_id", "end_cursor"),
        "destination": str(pushed.destination),
        "manifest_uri": str(pushed.manifest_path),
        "segment_uri": str(pushed.manifest_path.with_name(manifest["object"])),
        "records_exported": manifest["records"],
        "notices": pushed.notices,
    }


def merged_json(merged: "Merged", branch: str | None) -> Json:
    named = {"source": str(merged.source), "branch": branch, "segments_merged": merged.segments}
    return named | counts_json(merged.report)

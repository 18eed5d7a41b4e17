"""What an import did."""

import sys

from aidememo_mcp.exchange_shapes import counts_json
from aidememo_mcp.tool import Json
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.imported import ImportReport
from aidememo_store.base.text import one_line, plural
from aidememo_store.transfer.values import counted
from aidememo_tui.cli.output import notify, print_json, say

_HISTORY = {"conversation": "conversation", "turn": "turn", "fix": "mended error", "fact": "memory"}
_HISTORY_KEYS = {"conversation": "conversations", "turn": "turns", "fix": "fixes"}


def report_import(
    report: ImportReport, as_json: bool, *, dry_run: bool = False, **more: object
) -> None:
    """Print what an import did, and fail if any record was refused."""
    if as_json:
        print_json(more | counts_json(report) | ({"dry_run": True} if dry_run else {}))
    else:
        done = "Would import" if dry_run else "Imported"
        first_three, _, others = counted(report.added).partition(" facts")
        say(f"{done}: {first_three} facts ({report.errors} errors)")
        if others:
            say(f"Also: {others.removeprefix(', ')}")
        same, updated = report.skipped.total() - report.repeated, report.updated.total()
        if same or updated:
            say(f"Already here: {same} unchanged, {updated} updated")
        if report.repeated:
            say(f"Repeated in the input, and stored once: {report.repeated}")
    _conclude(report, dry_run)


def history_counts(report: ImportReport) -> str:
    """What an import of an agent's conversations has added, or "" for nothing."""
    counts = {noun: report.added[kind] for kind, noun in _HISTORY.items()}
    counts |= {"longer turn": report.updated["turn"], "changed memory": report.updated["fact"]}
    return ", ".join(plural(count, noun) for noun, count in counts.items() if count)


def history_json(report: ImportReport) -> Json:
    counts = {f"{name}_inserted": report.added[kind] for kind, name in _HISTORY_KEYS.items()}
    return counts | {"turns_updated": report.updated["turn"]} | counts_json(report)


def report_history(report: ImportReport, as_json: bool, *, dry_run: bool = False) -> None:
    """As `report_import`, for an agent's conversations."""
    if as_json:
        print_json(history_json(report) | ({"dry_run": True} if dry_run else {}))
    elif counts := history_counts(report):
        say(f"{'Would import' if dry_run else 'Imported'}: {counts}")
    else:
        say(f"Nothing new in {plural(report.skipped['conversation'], 'transcript')}.")
    _conclude(report, dry_run)


def _conclude(report: ImportReport, dry_run: bool) -> None:
    notify(report.notices + ["This was a dry run; nothing was stored."] * dry_run)
    for where, cause in report.problems:
        print(one_line(f"{where}: {cause}", 300), file=sys.stderr)
    if report.errors:
        sys.stdout.flush()
        others = f"; all others {'would be' if dry_run else 'were'} imported"
        has_others = bool(report.added + report.updated + report.skipped)
        raise InvalidInput(
            f"{plural(report.errors, 'record')} could not be read{others * has_others}"
        )

"""Counts, the overview and lint's issues."""

from collections.abc import Sequence

from aidememo_mcp import shapes
from aidememo_mcp.tool import Json
from aidememo_store.base.location import Location
from aidememo_store.review.health.values import Issue, Stats
from aidememo_tui.cli.output import (
    Cell,
    Column,
    Styled,
    on_terminal,
    print_fields,
    print_table,
    say,
)
from aidememo_tui.cli.views.cells import time_writer, type_cell

_COUNT = Column("Count", right=True)


def print_stats(location: Location, stats: Stats) -> None:
    counts = {
        "Entities": stats.entity_count,
        "Facts": stats.fact_count,
        "Archived": stats.archived_count or None,
        "Relations": stats.relation_count,
        "Sessions": stats.session_count,
        "Bytes": stats.total_size_bytes,
    }
    ingested = stats.last_ingest_at
    print_fields(
        {
            "Store": str(location),
            "Source ID": stats.source_id,
            **{label: _number(count) for label, count in counts.items() if count is not None},
            "Last ingest": time_writer()(ingested) if ingested else None,
        }
    )


def print_issues(issues: Sequence[Issue]) -> None:
    columns = Column("Severity"), Column("Code", "muted"), Column("Issue", wraps=True)
    rows = [(issue.severity.value, issue.code, issue.message) for issue in issues]
    print_table(columns, rows, "No issues.")
    if issues and on_terminal():
        say("")
        groups = shapes.issues_by_code(issues)
        print_fields({f"{group['count']:,} {group['code']}": group["action"] for group in groups})


def print_overview(held: Json, recent_days: int) -> None:
    counts = {
        "Facts": held["stats"]["facts"],
        "Current": held["current_facts"],
        f"In {recent_days}d": held["recent_facts"],
        "Pinned": held["pinned_facts"],
        "Entities": held["stats"]["entities"],
        "Without facts": held["orphans"],
        "Relations": held["stats"]["relations"],
    }
    print_fields({label: _number(count) for label, count in counts.items()})
    tables: dict[str, tuple[Sequence[Column], Sequence[Sequence[Cell]]]] = {
        "Fact types": (
            (Column("Type"), _COUNT),
            [(type_cell(kind["type"]), _number(kind["count"])) for kind in held["fact_types"]],
        ),
        "Entity types": (
            (Column("Type"), _COUNT, Column("Such as", "muted", wraps=True)),
            [
                (kind["type"], _number(kind["count"]), ", ".join(e["name"] for e in kind["top"]))
                for kind in held["entity_types"]
            ],
        ),
        "Top entities": (
            (Column("Name", wraps=True), Column("Type", "muted"), Column("Facts", right=True)),
            [(e["name"], e["type"], _number(e["facts"])) for e in held["top_entities"]],
        ),
    }
    for title, (columns, rows) in tables.items():
        if rows:
            say("", Styled(title, "heading"))
            print_table(columns, rows)


def _number(count: int) -> str:
    return f"{count:,}" if on_terminal() else str(count)

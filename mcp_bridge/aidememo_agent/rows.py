"""Helpers for the rows that searches return. They touch no store."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from aidememo_mcp.outlines import NO_ENTITY
from aidememo_mcp.tool import Json

Rows = Iterable[Mapping[str, Any]]


class RowMethods:
    @staticmethod
    def flatten_hits(batches: Rows, *, hit_key: str = "hits") -> list[Json]:
        """One row per hit: its batch's other keys, overlaid by the hit."""
        return [
            {**{key: value for key, value in batch.items() if key != hit_key}, **hit}
            for batch in batches
            for hit in batch.get(hit_key) or ()
        ]

    @staticmethod
    def dedupe_by_fact(rows: Rows) -> list[Json]:
        first: dict[object, Json] = {}
        for place, row in enumerate(rows):
            keys = (row.get(key) for key in ("fact_id", "id", "url", "content"))
            first.setdefault(next(map(str, filter(None, keys)), place), dict(row))
        return list(first.values())

    @staticmethod
    def filter_by_source(rows: Rows, source_id: str | None) -> list[Json]:
        return [dict(row) for row in rows if row.get("source_id") == source_id]

    @staticmethod
    def group_by_entity(rows: Rows) -> dict[str, list[Json]]:
        """A row is listed under each of its entities."""
        groups = defaultdict(list)
        for row in rows:
            for name in row.get("entity_names") or row.get("entities") or [NO_ENTITY]:
                groups[name].append(dict(row))
        return dict(groups)

    @staticmethod
    def coverage_by(rows: Rows, keys: str | Sequence[str]) -> Json:
        """How many rows there are for each combination of these keys' values."""
        names = [keys] if isinstance(keys, str) else list(keys)
        counts = Counter(
            tuple("" if row.get(name) is None else str(row[name]) for name in names) for row in rows
        )
        return {
            "keys": names,
            "total": counts.total(),
            "missing": sum(count for values, count in counts.items() if not all(values)),
            "groups": [
                {**dict(zip(names, values, strict=True)), "count": count}
                for values, count in sorted(counts.items())
            ],
        }

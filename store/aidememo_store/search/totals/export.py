"""An aggregation as a file: Markdown to read, JSON or CSV to work on."""

import csv
import io
import json
from pathlib import Path

from aidememo_store.base import markdown
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import one_line, printable, quoted
from aidememo_store.search.totals.values import Aggregation, Mention

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def exported(result: Aggregation, query: str, path: Path) -> str:
    """Write an aggregation in the format of the path's suffix."""
    match path.suffix.lower():
        case ".md":
            return as_markdown(result, query)
        case ".json":
            return _as_json(result, query)
        case ".csv":
            return _as_csv(result)
    raise InvalidInput(f"{quoted(path.name)} must end in .md, .json or .csv")


def as_markdown(result: Aggregation, query: str) -> str:
    def bullet(mention: Mention) -> str:
        amount = f"**{mention.display}** " if mention.display else ""
        aside = "" if mention.counted else f" (not counted: {markdown.inline(mention.reason)})"
        return f"- `{mention.fact.id}` {amount}{markdown.inline(mention.fact.content, 240)}{aside}"

    figures = [f"- **{f.display}** {markdown.inline(f.label)}" for f in result.figures]
    return markdown.document(
        f"# {markdown.inline(query or 'Every fact')}: {markdown.inline(result.headline)}",
        "\n".join(f"- {markdown.block(notice)}" for notice in result.notices),
        markdown.section(f"## By {result.group_by or 'unit'}", figures),
        markdown.section("## Evidence", list(map(bullet, result.mentions + result.ambiguous))),
    )


def _record(mention: Mention) -> dict[str, object]:
    fact = mention.fact
    return {
        "fact_id": fact.id,
        "when": mention.when,
        "value": None if mention.value is None else str(mention.value),
        "unit": mention.unit,
        "counted": mention.counted,
        "reason": mention.reason,
        "matched_text": mention.text,
        "type": fact.fact_type.value,
        "actor": fact.actor_id,
        "entities": ", ".join(fact.entities),
        "content": fact.content,
        "edited_by": ", ".join(fact.editors),
    }


def _as_json(result: Aggregation, query: str) -> str:
    document = {
        "query": query,
        "op": result.op,
        "headline": result.headline,
        "notices": result.notices,
        "totals": {total.unit: str(total.value) for total in result.totals},
        "figures": [
            {"label": f.label, "value": str(f.value), "unit": f.unit, "fact_ids": f.fact_ids}
            for f in result.figures
        ],
        "evidence": list(map(_record, result.mentions + result.ambiguous)),
    }
    return json.dumps(document, indent=2) + "\n"


def _as_csv(result: Aggregation) -> str:
    records = list(map(_record, result.mentions + result.ambiguous))
    if not records:
        raise InvalidInput("there is nothing to put in a table")
    # The mark is how spreadsheets know that a CSV file is UTF-8.
    file = io.StringIO("\ufeff")
    file.seek(1)
    writer = csv.writer(file)
    writer.writerow(records[0])
    for record in records:
        writer.writerow(
            value if name == "value" else _cell(value) for name, value in record.items()
        )
    return file.getvalue()


def _cell(value: object) -> object:
    """Make a CSV cell safe: a spreadsheet would run stored text that starts like a formula."""
    if not isinstance(value, str):
        return value
    return "'" * one_line(value, 1).startswith(_FORMULA_STARTS) + printable(value)

"""`aidememo ingest`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import one_line, plural
from aidememo_store.repo.wiki.values import Ingested
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import notify, print_fields, print_json
from aidememo_tui.cli.progress import progress_bar

app = App(
    name="ingest", help_epilogue=examples("ingest docs AGENTS.md", "ingest . --exclude docs/ja")
)

Exclude = Annotated[
    list[str] | None,
    Parameter(help="Leave out what matches this pattern, as in .gitignore.", negative=()),
]


@app.default
def ingest(
    paths: Annotated[list[Path], Parameter(help="Markdown files, or folders of them.")],
    /,
    *,
    exclude: Exclude = None,
    # AideMemo's scripts ask for what always happens.
    incremental: Annotated[bool, Parameter(alias="-i", show=False)] = False,
    options: Options = DEFAULTS,
) -> None:
    """Read Markdown: an entity for each page, a fact for each section or rule, and its links.

    Run it again after any change: an edited section supersedes its fact, and a removed one
    archives it.
    """
    with options.connect() as memory, progress_bar() as progress:
        given = [path.expanduser() for path in paths]
        report = memory.store.repo.wiki.ingest(memory.caller, given, progress, exclude or ())
    if options.json:
        print_json(as_json(report))
    else:
        print_fields(counts(report) | {"Store": str(memory.store.location)})
    warn(report)
    if report.problems:
        raise InvalidInput(f"{plural(len(report.problems), 'file')} could not be read; see above")


def as_json(report: Ingested) -> dict[str, Any]:
    return asdict(report) | {"problems": [problem._asdict() for problem in report.problems]}


def counts(report: Ingested) -> dict[str, str]:
    """Word what was ingested: each kind's first count, and its others unless they are zero."""
    lines: dict[str, list[str]] = {}
    for name, count in vars(report).items():
        kind, _, verb = name.partition("_")
        if verb and (count or kind not in lines):
            lines.setdefault(kind, []).append(f"{count} {verb}")
    return {kind.title(): ", ".join(parts) for kind, parts in lines.items()}


def warn(report: Ingested) -> None:
    notify(report.notices)
    for problem in report.problems:
        print(one_line(str(problem)), file=sys.stderr)

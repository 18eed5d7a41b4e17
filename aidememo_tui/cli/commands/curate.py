"""`aidememo curate`."""

from typing import Annotated, Literal

from cyclopts import App, Parameter

from aidememo_mcp import curation_shapes
from aidememo_mcp.tool import with_notices
from aidememo_store.base.text import plural
from aidememo_store.review.curation.values import Finding
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import notify, print_json
from aidememo_tui.cli.progress import progress_bar
from aidememo_tui.cli.views.curation import print_pass, print_report, report_pass

app = App(name="curate", help_epilogue=examples("curate", "curate --apply", "curate undo"))


@app.default
def curate(
    *,
    apply: Annotated[
        bool, Parameter(help="Merge capsules that say the same, and decay unused facts.")
    ] = False,
    limit: Annotated[int | None, Parameter(alias="-l", help="For each list.")] = None,
    options: Options = DEFAULTS,
) -> None:
    """List the proven, harmful, duplicate, contradictory and unused facts."""
    with options.connect() as memory, progress_bar() as progress:
        curation = memory.store.review.curation
        report = curation.report(memory.caller, limit, progress=progress)
        done = curation.apply(memory.caller) if apply else None
    notify(report.notices)
    if options.json:
        applied = {"applied": curation_shapes.curation_pass(done)} if done else {}
        print_json(with_notices(curation_shapes.report(report) | applied, report.notices))
    elif done:
        print_pass(done)
    else:
        print_report(report)


@app.command
def merge(keep: str, retire: str, /, *, options: Options = DEFAULTS) -> None:
    """Supersede one fact by another, which gains its entities and tags."""
    with options.connect() as memory:
        report_pass(options, memory.store.review.curation.merge(memory.caller, keep, retire))


@app.command(help_epilogue=examples("curate dismiss contradictions 7K2M9Q 4TX0BD --operator"))
def dismiss(
    label: Annotated[
        Literal["promoted", "flagged", "duplicates", "contradictions", "decayed"],
        Parameter(name="LIST"),
    ],
    /,
    *ids: str,
    options: Options = DEFAULTS,
) -> None:
    """Take a fact or a pair off a list until it is reworded or voted on. Needs --operator."""
    with options.connect() as memory:
        memory.store.review.curation.dismiss(memory.caller, Finding[label.upper()], ids)
    options.report({"dismissed": ids}, f"Dismissed from {label}")


@app.command
def undo(
    number: Annotated[int | None, Parameter(name="PASS", help="Default: your latest.")] = None,
    /,
    *,
    options: Options = DEFAULTS,
) -> None:
    """Take back all that one 'curate --apply', 'kb curate', 'consolidate' or merge did."""
    with options.connect() as memory:
        undone = memory.store.review.curation.undo(memory.caller, number)
    count = plural(len(undone.restored) + undone.refreshed, "fact")
    options.report(curation_shapes.undone(undone), f"Took back pass {undone.num} ({count})")

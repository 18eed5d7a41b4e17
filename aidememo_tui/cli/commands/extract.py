"""`aidememo extract`."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_store.base.errors import InvalidInput
from aidememo_tui.cli.files import read_text
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import Column, Styled, on_terminal, print_json, print_table, say
from aidememo_tui.cli.views.cells import listed_id, type_cell
from aidememo_tui.cli.views.facts import CONTENT, ID, TYPE

app = App(
    name="extract",
    help_epilogue=examples("extract --file standup.txt", "extract --from-stdin --apply < chat.txt"),
)


@app.default
def extract(
    text: str | None = None,
    /,
    *,
    file: Path | None = None,
    from_stdin: bool = False,
    apply: bool = False,
    max_candidates: int = 20,
    min_confidence: float = 0.5,
    llm: Annotated[bool, Parameter(show=False)] = False,
    options: Options = DEFAULTS,
) -> None:
    """
    Args:
        text: A transcript, or any other text.
        file: Read it from this file.
        from_stdin: Read it from standard input.
        apply: Store the candidates as facts.
        max_candidates: How many to pick at most.
        min_confidence: From 0 to 1.
    """
    if sum((text is not None, file is not None, from_stdin)) != 1:
        raise InvalidInput("give one of TEXT, --file and --from-stdin")
    text = read_text(file) if text is None else text
    limits = {"max_candidates": max_candidates, "min_confidence": min_confidence}
    reply = options.call("extract", text=text, apply=apply, llm=llm, **limits)
    if options.json:
        print_json(reply)
        return
    prefix = "" if apply else "suggested_"
    rows = [
        (
            listed_id(item["id"]) if apply else "",
            item["content"],
            type_cell(item[f"{prefix}fact_type"]),
            ", ".join(item[f"{prefix}entities"]),
            f"{item['confidence']:.2f}",
        )
        for item in reply["added" if apply else "candidates"]
    ]
    columns = ID, CONTENT, TYPE, Column("Entities"), Column("Confidence", "muted", right=True)
    print_table(columns, rows, "No sentence looks worth keeping.")
    if rows and not apply and on_terminal():
        say(Styled("Nothing was stored. Add --apply to keep these.", "muted"))

"""`aidememo undo`."""

from typing import Annotated

from cyclopts import App, Parameter

from aidememo_store.base.text import plural
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import Styled, print_json, say

app = App(name="undo", help_epilogue=examples("undo", "undo 412 413"))


@app.default
def undo(
    *seqs: Annotated[
        int, Parameter(name="CHANGE", help="As 'fact history' numbers them. Default: your last.")
    ],
    options: Options = DEFAULTS,
) -> None:
    """Take back changes to facts, all or none. Undoing an undo makes the change again."""
    with options.connect() as memory:
        undoing, caller = memory.store.review.undo, memory.caller
        reverted = undoing.revert(caller, seqs) if seqs else undoing.revert_last(caller)
    if options.json:
        print_json({"ids": reverted.fact_ids, "changes": reverted.seqs})
    elif reverted.seqs:
        say(
            f"Changed back {plural(len(reverted.fact_ids), 'fact')}",
            *(Styled(f"  {fact_id}", "id") for fact_id in reverted.fact_ids),
            Styled(f"Redo: aidememo undo {' '.join(map(str, reverted.seqs))}", "muted"),
        )
    else:
        say("There was nothing to change back")

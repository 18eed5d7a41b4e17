"""`aidememo edit`."""

from cyclopts import App

from aidememo_store.memory.facts.amendment import Amendment
from aidememo_tui.cli.options import DEFAULTS, FactId, Options, examples
from aidememo_tui.cli.output import Styled, notify, print_fields, print_json, say

app = App(name="edit", help_epilogue="")


@app.command(help_epilogue=examples("edit fact 7K2M9Q --find 30s --replace 45s"))
def fact(
    fact_id: FactId,
    /,
    *,
    append: str | None = None,
    prepend: str | None = None,
    find: str | None = None,
    replace: str | None = None,
    content: str | None = None,
    options: Options = DEFAULTS,
) -> None:
    """Change a fact's text. Its history keeps the old one.

    Args:
        append: Add a last line.
        prepend: Add a first line.
        find: Text to replace, wherever it occurs.
        replace: What replaces it.
        content: The whole new text.
    """
    amendment = Amendment(append, prepend, find, replace, content)
    with options.connect() as memory:
        before, (after, notices) = memory.store.facts.amend(memory.caller, fact_id, amendment)
    notify(notices)
    if options.json:
        print_json({"fact_id": after.id, "before": before.content, "after": after.content})
    else:
        say(f"Edited fact {after.id}")
        print_fields({"Before": Styled(before.content, "retired"), "After": after.content})

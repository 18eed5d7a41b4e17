"""`aidememo purge`."""

from collections.abc import Sequence

from cyclopts import App

from aidememo_store.text import plural
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import answer_to, notify, print_json, require_answer, say

app = App(name="purge", help_epilogue=examples("purge --operator"))


@app.default
def purge(*, options: Options = DEFAULTS) -> None:
    """Erase a leaked text for good, from every kind of record in every source.

    It asks for the text, which so stays out of your shell's history, and shows what holds it
    before it erases anything. Needs --operator.
    """
    with options.connect() as memory:
        memory.caller.require_operator("purging")
        text = answer_to("The text to erase:")
        found = memory.store.facts.find_text(memory.caller, text)
        counts = {"fact": len(found.fact_ids), **found.records}
        held = ", ".join(plural(count, noun) for noun, count in counts.items())
        notify(f"Fact {fact_id} holds it, and would be purged whole." for fact_id in found.fact_ids)
        confirm_purge(f"It is in {held}. Erase it for good?")
        leak = memory.store.facts.purge_text(memory.caller, text)
    if options.json:
        print_json(leak._asdict())
    else:
        print_purged(f"it from {held}", leak.out_of_reach)


def confirm_purge(question: str) -> None:
    require_answer(f"{question} Type purge:", "purge")


def print_purged(what: str, out_of_reach: Sequence[str]) -> None:
    say(f"Purged {what}. A purge cannot reach:", *(f"  {place}" for place in out_of_reach))

"""`aidememo purge`."""

from collections.abc import Sequence
from getpass import getpass

from cyclopts import App

from aidememo_store.base.text import plural
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import notify, print_json, require_answer, say

app = App(name="purge", help_epilogue=examples("purge --operator"))


@app.default
def purge(*, options: Options = DEFAULTS) -> None:
    """Erase a leaked text for good, from every kind of record in every source.

    It asks for the text without showing it, and says what holds it and who was told before it
    erases anything. Needs --operator.
    """
    with options.connect() as memory:
        memory.caller.require_operator("purging")
        text = _asked_for_text()
        found = memory.store.upkeep.purge.find_text(memory.caller, text)
        held = ", ".join(found.holders) or "no record"
        notify(f"Fact {fact_id} holds it, and would be purged whole." for fact_id in found.fact_ids)
        notify(
            f"{one.actor_id} was told it {plural(one.times, 'time')}"
            + f" in {one.source_id}" * bool(one.source_id)
            for one in found.told
        )
        confirm_purge(f"It is in {held}. Erase it for good?")
        leak = memory.store.upkeep.purge.text(memory.caller, text)
    if options.json:
        print_json(leak._asdict() | {"told": [one._asdict() for one in leak.told]})
    else:
        print_purged(f"it from {held}", leak.out_of_reach)


def _asked_for_text() -> str:
    try:
        return getpass("The text to erase: ")
    except EOFError:
        return ""


def confirm_purge(question: str) -> None:
    require_answer(f"{question} Type purge:", "purge")


def print_purged(what: str, out_of_reach: Sequence[str]) -> None:
    say(f"Purged {what}. A purge cannot reach:", *(f"  {place}" for place in out_of_reach))

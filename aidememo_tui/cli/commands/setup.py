"""`aidememo setup`."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from shutil import get_terminal_size
from textwrap import fill
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

from aidememo_store.base.errors import InvalidInput, Unavailable
from aidememo_store.base.text import one_line, plural
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import Styled, notify, on_terminal, print_json, require_answer, say
from aidememo_tui.cli.progress import progress_bar

if TYPE_CHECKING:
    from aidememo_mcp.setup.values import SetupOutcome, SetupPlan

_WIDEST = 100

app = App(
    name="setup",
    help_epilogue=examples("setup", "setup --target codex --no-history --yes", "setup --undo"),
)


@app.default
def setup(
    *,
    yes: Annotated[bool, Parameter(alias="-y", help="Do not ask.")] = False,
    targets: Annotated[
        list[str] | None,
        Parameter(name="--target", help="Only this agent. Repeatable.", negative=()),
    ] = None,
    no_history: Annotated[bool, Parameter(help="Leave the agents' conversations alone.")] = False,
    undo: Annotated[bool, Parameter(help="Take back what setup has done.")] = False,
    options: Options = DEFAULTS,
) -> None:
    """Connect the agents on this machine, and fill the memory.

    Each agent gets the server, the skill and the hook. Their past conversations and memory files
    are read, and so are this repository's instructions and decision records. It shows all that and
    asks first. Run it again at any time: it only adds what is new.
    """
    from aidememo_mcp.setup.running import carry_out, plan_setup, question_to_try
    from aidememo_mcp.setup.undoing import plan_undo
    from aidememo_mcp.setup.values import SetupPlace

    with options.connect() as memory:
        caller, is_named = replace(memory.caller, session_id=None), options.store or options.project
        place = SetupPlace(memory.store, caller, Path.cwd(), bool(is_named))
        plan = (plan_undo if undo else plan_setup)(place, targets or [], not no_history)
        _agree(plan, yes, options.json)
        with progress_bar() as progress:
            outcome = carry_out(plan, progress)
        question = question_to_try(place)
    if options.json:
        learned = {kind.replace(" ", "_"): n for kind, n in (+outcome.learned.added).items()}
        shape = {"done": outcome.done, "learned": learned, "failures": outcome.failures}
        print_json(shape | {"notices": [*plan.remarks, *outcome.advice, *outcome.learned.notices]})
    else:
        _print_outcome(outcome, "" if undo else question)
    for line in outcome.problems:
        print(one_line(line, 400), file=sys.stderr)
    if outcome.failures:
        raise Unavailable(f"{plural(len(outcome.failures), 'step')} failed; the others are done")


def _agree(plan: "SetupPlan", yes: bool, as_json: bool) -> None:
    """Show the plan, and return only once the person has agreed to it."""
    if not as_json:
        for subject, steps in plan.to_agree.items():
            say(Styled(subject, "heading"), *(_wrapped(what, "  ", "    ") for what in steps), "")
        say(*(line for remark in plan.remarks for line in (Styled(_wrapped(remark), "muted"), "")))
    if plan.to_agree and not yes:
        if as_json or not (sys.stdin and sys.stdin.isatty()):
            sys.stdout.flush()
            raise InvalidInput("nothing was done; give --yes to go ahead")
        require_answer("Go ahead? [y/N]", "y", "yes")
        say("")


def _print_outcome(outcome: "SetupOutcome", question: str) -> None:
    if not outcome.done:
        if not outcome.failures:
            say("Nothing has changed." if question else "Nothing to undo.")
        return
    _print_aligned("Done", {subject: ", ".join(done) for subject, done in outcome.done.items()})
    sys.stdout.flush()
    notify([*outcome.learned.notices, *outcome.advice])
    if question:
        say("")
        _print_aligned(
            "Try next",
            {
                "Ask a new agent": question,
                "Search": "aidememo search WORDS",
                "Look around": "aidememo",
            },
        )


def _print_aligned(heading: str, lines: Mapping[str, str]) -> None:
    width = max(map(len, lines))
    rows = (
        _wrapped(text, f"  {label:{width}}  ", " " * (width + 4)) for label, text in lines.items()
    )
    say(Styled(heading, "heading"), *rows)


def _wrapped(text: str, first: str = "", later: str = "") -> str:
    if not on_terminal():
        return first + text
    width = min(get_terminal_size().columns, _WIDEST)
    return fill(text, width, initial_indent=first, subsequent_indent=later, break_on_hyphens=False)

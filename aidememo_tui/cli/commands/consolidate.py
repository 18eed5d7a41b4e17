"""`aidememo consolidate`."""

from typing import Annotated

from cyclopts import App, Parameter

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import plural
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import say
from aidememo_tui.cli.progress import progress_bar
from aidememo_tui.cli.views.curation import print_merges, report_pass

app = App(name="consolidate", help_epilogue=examples("consolidate", "consolidate --apply"))


@app.default
def consolidate(
    *,
    apply: Annotated[bool, Parameter(help="Make the merges. Default: only show them.")] = False,
    # AideMemo's scripts ask for what is the default here.
    dry_run: Annotated[bool, Parameter(show=False)] = False,
    options: Options = DEFAULTS,
) -> None:
    """Merge the facts that have the same words. 'curate' lists the looser matches."""
    if apply and dry_run:
        raise InvalidInput("give --apply or --dry-run, not both")
    with options.connect() as memory, progress_bar() as progress:
        done = memory.store.review.curation.consolidate(
            memory.caller, apply=apply, progress=progress
        )
    if apply or options.json:
        report_pass(options, done)
    elif done.merges:
        print_merges(done.merges)
        say(f"Would merge {plural(len(done.merges), 'duplicate')}; add --apply to do it")
    else:
        say("No facts have the same words; 'aidememo curate' lists the looser matches")

"""`aidememo source`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import App, Parameter

from aidememo_store.base.text import plural, quoted
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import Column, notify

if TYPE_CHECKING:
    from aidememo_store.upkeep.sources.values import Source

app = App(name="source", help_epilogue="")

Old = Annotated[str, Parameter(help="The source that goes.")]


@app.command(name="list", help_epilogue=examples("source list --all-sources"))
def list_sources(*, options: Options = DEFAULTS) -> None:
    """List the sources in view, with what each holds."""
    with options.connect() as memory:
        sources = memory.store.upkeep.sources.counted(memory.caller)
    counts = (Column(heading, right=True) for heading in ("Facts", "Sessions", "Handoffs"))
    columns, rows = (Column("Source", wraps=True), *counts), [[*map(str, one)] for one in sources]
    options.report_table([one._asdict() for one in sources], columns, rows, "No sources yet.")


@app.command(help_epilogue=examples("source rename project:shop project:store --operator"))
def rename(
    old: Old,
    new: Annotated[str, Parameter(help="Its new name.")],
    /,
    *,
    options: Options = DEFAULTS,
) -> None:
    """Rename a source. Everything in it follows, and so do its checkouts."""
    with options.connect() as memory:
        _report(options, memory.store.upkeep.sources.rename(memory.caller, old, new), new)


@app.command(help_epilogue=examples("source merge project:shop-2 project:shop --operator"))
def merge(
    old: Old,
    into: Annotated[str, Parameter(help="The source that remains.")],
    /,
    *,
    options: Options = DEFAULTS,
) -> None:
    """Move everything in one source into another."""
    with options.connect() as memory:
        _report(options, memory.store.upkeep.sources.merge(memory.caller, old, into), into)


@app.command(help_epilogue=examples("source gather"))
def gather(
    *,
    leave: Annotated[bool, Parameter(help="Leave it all where it is, and end the notice.")] = False,
    options: Options = DEFAULTS,
) -> None:
    """Move what was written in this folder before it was a repository to its source."""
    with options.connect() as memory:
        # Among them is the one that asks for this command.
        notices = [one for one in memory.store.take_notices() if "source gather" not in one]
        moved, into = memory.store.gather(memory.caller, Path.cwd(), leave), memory.caller.source_id
    notify(notices)
    options.report({"facts": moved, "into": into}, f"Moved {plural(moved, 'fact')} to {into}")


@app.command(name="global", help_epilogue=examples("source global project:shop off --operator"))
def global_(
    source: Annotated[str, Parameter(help="The source.")],
    setting: Annotated[Literal["on", "off"] | None, Parameter(help="Needs --operator.")] = None,
    /,
    *,
    options: Options = DEFAULTS,
) -> None:
    """Show or set whether a source's reads include the global facts."""
    with options.connect() as memory:
        if setting:
            memory.store.review.publishing.set_reads_global(memory.caller, source, setting == "on")
        reads = memory.store.review.publishing.reads_global(source.strip())
    options.report(
        {"source_id": source.strip(), "reads_global": reads},
        f"{quoted(source)} {'reads' if reads else 'does not read'} global facts",
    )


def _report(options: Options, moved: "Source", into: str) -> None:
    options.report(
        {**moved._asdict(), "into": into.strip()},
        f"Moved {moved.contents} from {quoted(moved.source_id)} to {quoted(into)}",
    )

"""`aidememo behavior check`, and the commands that end an overlay."""

from typing import Annotated

from cyclopts import App, Parameter

from aidememo_mcp.tools import behavior_shapes as shapes
from aidememo_store.base.errors import Conflict, NotFound
from aidememo_store.base.text import one_line, plural, quoted
from aidememo_store.repo.behavior import names
from aidememo_tui.cli.commands.behavior_drafts import kept_text
from aidememo_tui.cli.commands.behavior_options import (
    Branch,
    EntryId,
    File,
    Force,
    Layer,
    Offline,
    Repo,
    opened,
)
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import notify, print_json
from aidememo_tui.cli.views import behavior as view

commands = App(help_epilogue="")


@commands.command(help_epilogue=examples("behavior check --offline"))
def check(
    *,
    branch: Layer = None,
    offline: Offline = False,
    repo: Repo = None,
    options: Options = DEFAULTS,
) -> None:
    """List flagged entries, crowded areas and finished branches. Exits with 1 if there are any."""
    with opened(options, repo) as (behavior, caller, where):
        found = behavior.check(caller, where, branch=branch, offline=offline)
    if options.json:
        print_json(shapes.checked(found))
    else:
        view.print_checked(found)
    notify(found.notices)
    if not found.ok:
        _fail("the map needs attention")


@commands.command(help_epilogue=examples("behavior promote fix/tax"))
def promote(
    branch: Branch,
    /,
    *,
    force: Annotated[bool, Parameter(help="Even if it is not known to be merged.")] = False,
    offline: Offline = False,
    repo: Repo = None,
    options: Options = DEFAULTS,
) -> None:
    """Move a merged branch's entries into the base. Exits with 1 if any conflict."""
    with opened(options, repo) as (behavior, caller, where):
        done = behavior.promote(caller, where, branch, force=force, offline=offline)
    if options.json:
        print_json(done._asdict())
    else:
        view.print_promoted(done)
    if done.conflicts:
        _fail(f"{plural(len(done.conflicts), 'conflict')} to resolve")


@commands.command(
    help_epilogue=examples(
        "behavior resolve fix/tax cart/total --draft > entry.md",
        "behavior resolve fix/tax cart/total < entry.md",
    )
)
def resolve(
    branch: Branch,
    entry_id: EntryId,
    /,
    *,
    draft: Annotated[bool, Parameter(help="Only print the conflict, to edit.")] = False,
    file: File = None,
    force: Force = False,
    repo: Repo = None,
    options: Options = DEFAULTS,
) -> None:
    """End a conflict by writing an entry to the base. 'status: removed' removes it."""
    if not draft:
        with kept_text(file) as text, opened(options, repo) as (behavior, caller, where):
            done = behavior.resolve(caller, where, branch, entry_id, text, force=force)
        view.print_written(done, "Resolved", options.json)
        return
    with opened(options, repo) as (behavior, caller, where):
        clashes = {one[:2]: one for one in behavior.conflicts(caller, where)}
    if not (clash := clashes.get((names.branch_name(branch), names.entry_id(entry_id)))):
        raise NotFound(f"{entry_id} has no conflict from {quoted(branch)}")
    if options.json:
        print_json(shapes.clash(clash))
    else:
        view.print_document(clash.draft())


@commands.command(help_epilogue=examples("behavior drop spike", "behavior drop spike cart/total"))
def drop(
    branch: Branch,
    entry_id: Annotated[str | None, Parameter(name="id", help="Default: all of them.")] = None,
    /,
    *,
    repo: Repo = None,
    options: Options = DEFAULTS,
) -> None:
    """Discard a branch's overlay, or one of its entries. Their history stays."""
    with opened(options, repo) as (behavior, caller, where):
        dropped = behavior.drop(caller, where, branch, entry_id)
    options.report(
        {"branch": branch, "dropped": dropped},
        one_line(f"Dropped from {branch}: {', '.join(dropped)}"),
    )


def _fail(message: str) -> None:
    """After the report, which a failing command would otherwise leave unwritten."""
    print(end="", flush=True)
    raise Conflict(message)

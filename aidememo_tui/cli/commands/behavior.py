"""`aidememo behavior`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter

from aidememo_mcp.tools import behavior_shapes as shapes
from aidememo_mcp.tools.behavior import MAP_ACTION
from aidememo_store.base import limits
from aidememo_store.base.errors import Conflict, NotFound
from aidememo_store.base.text import one_line, plural, quoted
from aidememo_store.repo.behavior import names, values
from aidememo_store.repo.behavior.values import Promoted, SavedEntry
from aidememo_store.repo.workspaces.values import Where
from aidememo_tui.cli.calls import reply_of
from aidememo_tui.cli.commands.behavior_drafts import kept_text
from aidememo_tui.cli.options import DEFAULTS, Limit, Options, examples
from aidememo_tui.cli.output import notify, print_json, say
from aidememo_tui.cli.views import behavior as view

app = App(name="behavior", help_epilogue="")


EntryId = Annotated[str, Parameter(name="id", help="AREA/NAME, such as cart/total.")]
Repo = Annotated[str | None, Parameter(metavar="KEY", help="Default: this directory's repository.")]
Layer = Annotated[str | None, Parameter(help="Default: the branch that is checked out.")]
Branch = Annotated[str, Parameter(help="The branch whose overlay it is.")]
File = Annotated[Path | None, Parameter(alias="-f", help="The entry. Default: standard input.")]
Force = Annotated[bool, Parameter(help="Even if the entry has changed since you read it.")]
Offline = Annotated[bool, Parameter(help="Do not ask gh about pull requests.")]


def _act(options: Options, action: str, repo: str | None, **arguments: object) -> Any:
    return options.perform(MAP_ACTION, action=action, repo=repo, **arguments)


def _report_saved(options: Options, verb: str, done: SavedEntry) -> None:
    notify(done.notices)
    options.report(shapes.written(done), view.saved_line(done, verb))


@app.command(help_epilogue=examples("behavior check --offline"))
def check(
    *,
    branch: Layer = None,
    offline: Offline = False,
    repo: Repo = None,
    options: Options = DEFAULTS,
) -> None:
    """List flagged entries, crowded areas and finished branches. Exits with 1 if there are any."""
    found = _act(options, "check", repo, branch=branch, offline=offline)
    options.show(found, shapes.checked, view.print_checked)
    notify(found.notices)
    if not found.ok:
        raise Conflict("the map needs attention")


@app.command(help_epilogue=examples("behavior promote fix/tax"))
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
    done = _act(options, "promote", repo, branch=branch, force=force, offline=offline)
    options.show(done, Promoted._asdict, view.print_promoted)
    if done.conflicts:
        raise Conflict(f"{plural(len(done.conflicts), 'conflict')} to resolve")


@app.command(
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
        with kept_text(file) as text:
            done = _act(
                options, "resolve", repo, branch=branch, id=entry_id, text=text, force=force
            )
        _report_saved(options, "Resolved", done)
        return
    with options.connect() as memory:
        waiting = memory.store.repo.behavior.conflicts(memory.caller, Where(memory.directory, repo))
    clashes = {(one.branch, one.entry_id): one for one in waiting}
    if not (clash := clashes.get((names.branch_name(branch), names.entry_id(entry_id)))):
        raise NotFound(f"{entry_id} has no conflict from {quoted(branch)}")
    options.show(clash, shapes.clash, lambda one: view.print_document(one.draft()))


@app.command(help_epilogue=examples("behavior drop spike", "behavior drop spike cart/total"))
def drop(
    branch: Branch,
    entry_id: Annotated[str | None, Parameter(name="id", help="Default: all of them.")] = None,
    /,
    *,
    repo: Repo = None,
    options: Options = DEFAULTS,
) -> None:
    """Discard a branch's overlay, or one of its entries. Their history stays."""
    with options.connect() as memory:
        where = Where(memory.directory, repo)
        dropped = memory.store.repo.behavior.drop(memory.caller, where, branch, entry_id)
    options.report(
        {"branch": branch, "dropped": dropped},
        one_line(f"Dropped from {branch}: {', '.join(dropped)}"),
    )


@app.command(help_epilogue=examples("behavior show", "behavior show cart/total > entry.md"))
def show(
    name: Annotated[str | None, Parameter(name="area-or-id", help="Default: an index.")] = None,
    /,
    *,
    branch: Layer = None,
    repo: Repo = None,
    options: Options = DEFAULTS,
) -> None:
    """List the map, or print whole entries as save takes them."""
    arguments = {"action": "show", "id": name, "branch": branch, "repo": repo}
    with options.connect() as memory:
        done = memory.perform(MAP_ACTION, arguments)
    if options.json:
        print_json(reply_of(MAP_ACTION, done))
        return
    if isinstance(found := done.value.listing, NotFound):
        raise found
    if name and "/" not in name.rstrip("/"):
        say(view.status_line(found.place, len(found.entries), found.entries), "")
    (view.print_documents if name else view.print_index)(found)
    notify(found.place.notices)


@app.command(help_epilogue=examples("behavior template cart/total > entry.md"))
def template(entry_id: EntryId, /, *, options: Options = DEFAULTS) -> None:
    """Print a new entry to fill in."""
    text = values.template(names.entry_id(entry_id))
    options.show(text, lambda _: {"text": text}, view.print_document)


@app.command(help_epilogue=examples("behavior save cart/total < entry.md"))
def save(
    entry_id: EntryId,
    /,
    *,
    file: File = None,
    branch: Layer = None,
    force: Force = False,
    rebased: Annotated[bool, Parameter(help="It takes in the base's changes: ends drift.")] = False,
    repo: Repo = None,
    options: Options = DEFAULTS,
) -> None:
    """Add an entry, or save one that show printed. A refused text is kept in a file."""
    with kept_text(file) as text:
        how = {"branch": branch, "force": force, "rebased": rebased}
        done = _act(options, "save", repo, id=entry_id, text=text, **how)
    _report_saved(options, "Saved", done)


@app.command(help_epilogue=examples("behavior confirm cart/total"))
def confirm(
    entry_id: EntryId, /, *, branch: Layer = None, repo: Repo = None, options: Options = DEFAULTS
) -> None:
    """Record that you verified an entry today, and that it holds as it is written."""
    _report_saved(options, "Confirmed", _act(options, "confirm", repo, id=entry_id, branch=branch))


@app.command(help_epilogue=examples("behavior remove cart/total"))
def remove(
    entry_id: EntryId, /, *, branch: Layer = None, repo: Repo = None, options: Options = DEFAULTS
) -> None:
    """Remove an entry. Its history stays."""
    _report_saved(options, "Removed", _act(options, "remove", repo, id=entry_id, branch=branch))


@app.command(
    help_epilogue=examples(
        "behavior affected", "behavior affected src/cart.py", "behavior affected --since v1.2"
    )
)
def affected(
    *paths: Annotated[str, Parameter(help="Default: what this branch has changed.")],
    since: Annotated[str | None, Parameter(metavar="REV", help="Changes since a commit.")] = None,
    branch: Layer = None,
    repo: Repo = None,
    options: Options = DEFAULTS,
) -> None:
    """List the entries and areas that changes touch, and the places that no area claims."""
    found = _act(options, "affected", repo, paths=paths, since=since, branch=branch)
    options.show(found, shapes.affected, view.print_affected)
    notify(found.place.notices)


@app.command(help_epilogue=examples("behavior history cart/total --full"))
def history(
    entry_id: Annotated[str | None, Parameter(name="id", help="Default: every entry.")] = None,
    /,
    *,
    full: Annotated[bool, Parameter(help="With each revision's text.")] = False,
    limit: Limit = 50,
    repo: Repo = None,
    options: Options = DEFAULTS,
) -> None:
    """List revisions, newest first, those of removed and dropped entries too."""
    limits.check_counts(limit=limit)
    with options.connect() as memory:
        where = Where(memory.directory, repo)
        every = memory.store.repo.behavior.history(memory.caller, where, entry_id)
    options.show_each(every[:limit], shapes.revision, partial(view.print_history, full=full))
    notify([f"Showing {limit:,} of {len(every):,}; raise --limit."] if len(every) > limit else [])


@app.command(help_epilogue=examples("behavior restore 7QK2M9XD"))
def restore(
    revision: Annotated[str, Parameter(help="As history lists it.")],
    /,
    *,
    repo: Repo = None,
    options: Options = DEFAULTS,
) -> None:
    """Put a revision back in its layer."""
    with options.connect() as memory:
        where = Where(memory.directory, repo)
        done = memory.store.repo.behavior.restore(memory.caller, where, revision)
    _report_saved(options, "Restored", done)


@app.command(help_epilogue=examples("behavior export docs/behavior-map"))
def export(
    folder: Annotated[Path, Parameter(help="It gets a folder named after the repository.")],
    /,
    *,
    force: Annotated[bool, Parameter(help="Overwrite files that someone else wrote.")] = False,
    repo: Repo = None,
    options: Options = DEFAULTS,
) -> None:
    """Write the map as Markdown files, which 'import --from behavior-map' reads."""
    with options.connect() as memory:
        where = Where(memory.directory, repo)
        done = memory.store.repo.behavior.export(memory.caller, where, folder, force=force)
    files = f"{plural(done.written, 'file')} written, {done.deleted} deleted"
    options.report(
        done._asdict() | {"folder": str(done.folder)},
        one_line(f"Exported {plural(done.entries, 'entry')} to {done.folder} ({files})"),
    )
    notify(done.notices)

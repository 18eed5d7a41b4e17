"""`aidememo behavior`."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_mcp.tools import behavior_shapes as shapes
from aidememo_mcp.tools.behavior import SHOW
from aidememo_store.base import limits
from aidememo_store.base.errors import NotFound
from aidememo_store.base.text import one_line, plural
from aidememo_store.repo.behavior import names, values
from aidememo_store.repo.workspaces.values import Where
from aidememo_tui.cli.calls import perform, reply_of
from aidememo_tui.cli.commands import behavior_overlays
from aidememo_tui.cli.commands.behavior_drafts import kept_text
from aidememo_tui.cli.commands.behavior_options import EntryId, File, Force, Layer, Repo, opened
from aidememo_tui.cli.options import DEFAULTS, Limit, Options, examples
from aidememo_tui.cli.output import notify, print_json, say
from aidememo_tui.cli.views import behavior as view
from aidememo_tui.cli.views.cells import time_writer

app = App(name="behavior", help_epilogue="")
app.update(behavior_overlays.commands)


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
    with options.connect() as memory:
        done = perform(memory, SHOW, action="show", id=name, branch=branch, repo=repo)
    if options.json:
        print_json(reply_of(SHOW, done))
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
    if options.json:
        print_json({"text": text})
    else:
        view.print_document(text)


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
    with kept_text(file) as text, opened(options, repo) as (behavior, caller, where):
        done = behavior.save(
            caller, where, entry_id, text, branch=branch, force=force, rebased=rebased
        )
    view.print_written(done, "Saved", options.json)


@app.command(help_epilogue=examples("behavior confirm cart/total"))
def confirm(
    entry_id: EntryId, /, *, branch: Layer = None, repo: Repo = None, options: Options = DEFAULTS
) -> None:
    """Record that you verified an entry today, and that it holds as it is written."""
    with opened(options, repo) as (behavior, caller, where):
        done = behavior.confirm(caller, where, entry_id, branch=branch)
    view.print_written(done, "Confirmed", options.json)


@app.command(help_epilogue=examples("behavior remove cart/total"))
def remove(
    entry_id: EntryId, /, *, branch: Layer = None, repo: Repo = None, options: Options = DEFAULTS
) -> None:
    """Remove an entry. Its history stays."""
    with opened(options, repo) as (behavior, caller, where):
        done = behavior.remove(caller, where, entry_id, branch=branch)
    view.print_written(done, "Removed", options.json)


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
    with opened(options, repo) as (behavior, caller, where):
        found = behavior.affected(caller, where, paths, since=since, branch=branch)
    if options.json:
        print_json(shapes.affected(found))
    else:
        view.print_affected(found)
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
        every = memory.store.repo.behavior.history(
            memory.caller, Where(memory.directory, repo), entry_id
        )
    if options.json:
        print_json(list(map(shapes.revision, every[:limit])))
    else:
        view.print_history(every[:limit], time_writer(memory.store), full)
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
    with opened(options, repo) as (behavior, caller, where):
        view.print_written(behavior.restore(caller, where, revision), "Restored", options.json)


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
    with opened(options, repo) as (behavior, caller, where):
        done = behavior.export(caller, where, folder, force=force)
    if options.json:
        print_json(done._asdict() | {"folder": str(done.folder)})
    else:
        files = f"{plural(done.written, 'file')} written, {done.deleted} deleted"
        say(one_line(f"Exported {plural(done.entries, 'entry')} to {done.folder} ({files})"))
    notify(done.notices)

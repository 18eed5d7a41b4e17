"""`aidememo handoff note`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_mcp.connection import Connection
from aidememo_mcp.tools import note_shapes as shapes
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import LARGEST_COUNT
from aidememo_store.base.text import plural, quoted
from aidememo_store.repo.notes.values import Note
from aidememo_store.repo.workspaces.values import Where
from aidememo_tui.cli.commands.purge import confirm_purge, print_purged
from aidememo_tui.cli.files import read_text
from aidememo_tui.cli.options import DEFAULTS, Options, SessionId, examples
from aidememo_tui.cli.output import notify, print_json, say
from aidememo_tui.cli.views import notes as view
from aidememo_tui.cli.views.cells import time_writer

app = App(name="note", help="Carry a task to another harness, or past a break.", help_epilogue="")

Topic = Annotated[str, Parameter(help="A short name such as redis-timeout, or REPO/TOPIC.")]
Repo = Annotated[
    str | None, Parameter(metavar="KEY", help="Default: the repository that you are in.")
]
Everywhere = Annotated[bool, Parameter(name="--all", help="Of every repository.")]
Previous = Annotated[bool, Parameter(help="The version before the latest.")]
_TYPE_IT = "Type the note, and end it with Ctrl-D. 'aidememo handoff note template' has sections."


@app.command(help_epilogue=examples("handoff note save redis-timeout < note.md"))
def save(
    topic: Topic,
    /,
    *,
    file: Annotated[Path | None, Parameter(help="Read this, not standard input.")] = None,
    session: SessionId = None,
    repo: Repo = None,
    options: Options = DEFAULTS,
) -> None:
    """Save a note from standard input, with the branch, the commit and the dirty paths."""
    with options.connect() as memory:
        caller, where = _asking(memory, options, repo, topic)
        memory.store.repo.notes.check_name(topic)
        if file is None and sys.stdin.isatty():
            notify([_TYPE_IT])
        note, changed, notices = memory.store.repo.notes.save(
            caller, where, topic, read_text(file and file.expanduser()), session
        )
    notify(notices)
    options.report(shapes.summary(note) | {"changed": changed}, view.saved(note, changed))


@app.command(name="list", help_epilogue=examples("handoff note list --all"))
def list_notes(
    *,
    everywhere: Everywhere = False,
    removed: Annotated[bool, Parameter(help="Removed ones too.")] = False,
    limit: Annotated[int | None, Parameter(alias="-l", help="How many at most.")] = None,
    repo: Repo = None,
    options: Options = DEFAULTS,
) -> None:
    """List this repository's notes, newest first."""
    with options.connect() as memory:
        most = LARGEST_COUNT if limit is None else limit
        found = memory.store.repo.notes.newest(
            *_scope(memory, options, repo, everywhere), removed, most
        )
    if options.json:
        print_json(list(map(shapes.summary, found)))
    else:
        view.print_notes(found, everywhere, time_writer())


@app.command(help_epilogue=examples("handoff note show redis-timeout --prev"))
def show(
    topic: Topic,
    /,
    *,
    prev: Previous = False,
    number: Annotated[int | None, Parameter(alias="-n", help="That version; 1 is first.")] = None,
    diff: Annotated[bool, Parameter(help="How it differs from the one before it.")] = False,
    repo: Repo = None,
    options: Options = DEFAULTS,
) -> None:
    """Print a note's text."""
    with options.connect() as memory:
        notes, (caller, where) = memory.store.repo.notes, _asking(memory, options, repo, topic)
        note = notes.get(caller, where, topic, prev, number)
        before = notes.history(caller, note.address)[: note.version - 1][-1:] if diff else []
    lines = view.diff(before[0] if before else None, note) if diff else None
    if options.json:
        print_json(shapes.whole(note) | ({"diff": [one.text for one in lines]} if lines else {}))
    else:
        say(*[note.text] if lines is None else lines)


@app.command(help_epilogue=examples("handoff note resume redis-timeout"))
def resume(
    topic: Topic, /, *, prev: Previous = False, repo: Repo = None, options: Options = DEFAULTS
) -> None:
    """Print a note, what has changed in git since, and how to resume its session."""
    with options.connect() as memory:
        notes, (caller, where) = memory.store.repo.notes, _asking(memory, options, repo, topic)
        found = notes.resume(caller, where, notes.get(caller, where, topic, prev))
    if options.json:
        print_json(shapes.whole(found.note) | shapes.resumed(found))
    else:
        say(*view.resumed(found, time_writer()))


@app.command(help_epilogue=examples("handoff note template > note.md"))
def template(*, session: SessionId = None, options: Options = DEFAULTS) -> None:
    """Print a note's sections, with the commit and the dirty paths that the session began with."""
    with options.connect() as memory:
        text = memory.store.repo.notes.template(memory.caller, Where(memory.directory), session)
    options.report({"template": text}, text.rstrip())


@app.command(help_epilogue=examples("handoff note remove redis-timeout"))
def remove(topic: Topic, /, *, repo: Repo = None, options: Options = DEFAULTS) -> None:
    """Take a finished note off the list. Its versions stay."""
    name = _set_removed(options, topic, repo, True).address.name
    if not options.json:
        say(f"Removed {name}. To undo: aidememo handoff note restore {shlex.quote(name)}")


@app.command(help_epilogue=examples("handoff note restore redis-timeout"))
def restore(topic: Topic, /, *, repo: Repo = None, options: Options = DEFAULTS) -> None:
    """Put a removed note back on the list."""
    name = _set_removed(options, topic, repo, False).address.name
    if not options.json:
        say(f"Restored {name}")


@app.command(help_epilogue=examples("handoff note purge redis-timeout --operator"))
def purge(topic: Topic, /, *, repo: Repo = None, options: Options = DEFAULTS) -> None:
    """Erase every version of a note for good. Needs --operator, and asks first."""
    with options.connect() as memory:
        memory.caller.require_operator("purging")
        confirm_purge(f"Erase every version of {quoted(topic)} for good?")
        address, left = memory.store.repo.notes.purge(*_asking(memory, options, repo, topic), topic)
    if options.json:
        print_json(address._asdict() | {"out_of_reach": left})
    else:
        print_purged(address.name, left)


@app.command(help_epilogue=examples("handoff note export ~/.local/share/agent-handoffs --all"))
def export(
    folder: Annotated[Path, Parameter(help="Gets REPO/TOPIC.md and REPO/TOPIC.prev.md.")],
    /,
    *,
    everywhere: Everywhere = False,
    force: Annotated[bool, Parameter(help="Overwrite texts that the store lacks.")] = False,
    repo: Repo = None,
    options: Options = DEFAULTS,
) -> None:
    """Write notes as Markdown files, which 'import --from notes' reads."""
    with options.connect() as memory:
        scope = _scope(memory, options, repo, everywhere)
        written = memory.store.repo.notes.folders.export(*scope, folder, force)
    options.report(
        {"files": list(map(str, written))}, f"Wrote {plural(len(written), 'file')} to {folder}"
    )


def _set_removed(options: Options, topic: str, repo: str | None, removed: bool) -> Note:
    with options.connect() as memory:
        notes, (caller, where) = memory.store.repo.notes, _asking(memory, options, repo, topic)
        note = notes.set_removed(caller, notes.get(caller, where, topic), removed)
    if options.json:
        print_json(shapes.summary(note))
    return note


def _asking(
    memory: Connection, options: Options, repo: str | None, topic: str
) -> tuple[Caller, Where]:
    caller = _widened(memory, options) if repo or "/" in topic else memory.caller
    return caller, Where(memory.directory, repo)


def _scope(
    memory: Connection, options: Options, repo: str | None, everywhere: bool
) -> tuple[Caller, Where | None]:
    if everywhere and repo:
        raise InvalidInput("give either --all or --repo")
    return (_widened(memory, options), None) if everywhere else _asking(memory, options, repo, "")


def _widened(memory: Connection, options: Options) -> Caller:
    if options.source_id:
        return memory.caller
    return memory.store.across_repositories(memory.caller, memory.directory)

"""`aidememo backup`."""

from typing import Annotated

from cyclopts import App, Parameter

from aidememo_store.base.settings import Settings
from aidememo_tui.cli.commands.config import jsonable
from aidememo_tui.cli.options import DEFAULTS, Options, Place, examples
from aidememo_tui.cli.output import notify
from aidememo_tui.cli.progress import progress_bar

app = App(name="backup", help_epilogue="")


@app.command(help_epilogue=examples("backup create ~/backups"))
def create(
    folder: Annotated[Place, Parameter(help="Gets a new folder, backup-ID.")],
    /,
    *,
    options: Options = DEFAULTS,
) -> None:
    """Copy the whole store, with every source. Agents can go on writing meanwhile."""
    from aidememo_store.backups.creating import create_backup

    store = options.store_path(Settings.load())
    with progress_bar() as progress:
        backup = create_backup(store, folder, progress)
    options.report(jsonable(backup._asdict()), f"Backed up all of {store} to {backup.destination}")


@app.command(help_epilogue=examples("backup restore ~/backups/backup-01MB858GFG... --force"))
def restore(
    folder: Annotated[Place, Parameter(help="One backup's folder.")],
    /,
    *,
    force: Annotated[bool, Parameter(alias="-f", help="Replace a store that exists.")] = False,
    options: Options = DEFAULTS,
) -> None:
    """Check a backup, and make it the store, for every source. The old one is kept beside it."""
    from aidememo_store.backups.restoring import restore_backup

    store = options.store_path(Settings.load())
    with progress_bar() as progress:
        restored = restore_backup(store, folder, force=force, progress=progress)
    notify(restored.notices)
    lines = [f"Restored {restored.restored_store} from {restored.source}"]
    if restored.previous_store:
        lines.append(f"The old store is kept as {restored.previous_store}")
    options.report(jsonable(restored._asdict()), *lines)

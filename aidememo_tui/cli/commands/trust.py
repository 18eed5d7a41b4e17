"""`aidememo trust`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.git import trust as repositories
from aidememo_store.base.git.checkout import top_of
from aidememo_store.base.settings import repository_stores
from aidememo_store.base.text import one_line
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import require_answer

app = App(name="trust", help_epilogue=examples("trust", "trust --revoke"))


@app.default
def trust(
    *,
    revoke: Annotated[bool, Parameter(help="Stop trusting this repository.")] = False,
    options: Options = DEFAULTS,
) -> None:
    from aidememo_mcp.installers.clients import Claude, project_around
    from aidememo_mcp.installers.hook_entry import untrusted_entry

    stores = repository_stores(Path.cwd())
    if revoke:
        folders = Path.cwd(), *(store.resolve().parent for store in stores)
        tops = dict.fromkeys(filter(None, map(top_of, folders)))
        revoked = [str(top) for top in tops if repositories.revoke(top)]
        lines = [f"No longer trusting {top}" for top in revoked] or ["Nothing here was trusted"]
        options.report({"revoked": revoked}, *lines)
        return
    slots = Claude().slots(project_around(Path.cwd()))
    files = [*stores, *(slot.path for slot in slots if untrusted_entry(slot))]
    waiting = [file for file in files if repositories.untrusted_repository(file)]
    if waiting:
        _confirm(waiting)
    trusted: list[str] = []
    for file in waiting:
        # A link may lead into a second repository.
        while (top := repositories.untrusted_repository(file)) and str(top) not in trusted:
            repositories.trust(top)
            trusted.append(str(top))
    lines = [f"Trusting {top}. Restart the agents that work there." for top in trusted]
    options.report({"trusted": trusted}, *lines or ["Nothing here needs your trust"])


def _confirm(files: list[Path]) -> None:
    """Ask the user on the terminal, since agents run commands too, and follow notices."""
    if not (sys.stdin and sys.stdin.isatty()):
        raise InvalidInput("only the user can trust a repository, by running this on a terminal")
    for file in files:
        link = f", which leads to {file.resolve()}" if file.resolve() != file else ""
        print(one_line(f"This repository brings {file}{link}"), file=sys.stderr)
    require_answer(
        "Whoever can commit to it then decides what your agents are told, and may get what they "
        "write, private facts too. Trust it? [y/N]",
        *("y", "yes"),
    )

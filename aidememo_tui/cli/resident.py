"""The daemon's program: says which commands it runs, and loads them."""

import sys
from functools import partial
from importlib import import_module
from pathlib import Path

from aidememo_mcp.daemon import listening, starting
from aidememo_mcp.daemon.serving import Runner

# Others take long, ask a person or run programs, which goes better in the caller's process.
SERVED = {
    *("mcp", "hook", "hook session-start", "search", "query", "context", "aggregate", "recent"),
    *("stats", "overview", "traverse", "path", "feedback", "edit fact", "workflow start"),
}
SERVED_GROUPS = "fact", "entity", "kb", "session", "handoff", "feature", "run"
_NOT_SERVED = "handoff run", "handoff watch", "handoff note", "session forget"
# Two threads that import parts of one large library can each find the other's half done.
_LOADED_FIRST = (
    *("aidememo_store.search.service", "aidememo_mcp.stdio"),
    *("aidememo_mcp.briefing", "aidememo_tui.cli.commands.hook", "aidememo_tui.cli.commands.mcp"),
)


class _NotServed(BaseException):
    """The caller has to run this one."""


def is_served(command: str) -> bool:
    is_in_group = command.partition(" ")[0] in SERVED_GROUPS
    return command in SERVED or (is_in_group and not command.startswith(_NOT_SERVED))


def _load() -> Runner:
    from aidememo_store.base.settings import environment
    from aidememo_store.store import Store
    from aidememo_tui.cli import parsing, running
    from aidememo_tui.cli.app import ALIASES, build_app
    from aidememo_tui.cli.line_shapes import LineShapes, Words

    app = build_app()
    shapes = LineShapes(app)

    def bind(_: object, path: Words, rest: Words) -> parsing.BoundCommand:
        if not (path and is_served(" ".join([ALIASES.get(path[0], path[0]), *path[1:]]))):
            raise _NotServed
        bound = shapes.bind(path, rest)
        # Help has no options.
        if (options := bound.arguments.get("options")) is None or options.operator:
            raise _NotServed
        has_team = getattr(options, "remote_profile", None) or environment("REMOTE_PROFILE")
        # Only the caller can open its `/dev/stdin`, or make a file with its own permissions.
        has_file = any(isinstance(one, Path) for one in bound.arguments.values())
        has_file |= str(options.store).startswith(("/dev/", "/proc/"))
        if (has_team or has_file) and not is_alone:
            raise _NotServed
        return bound

    def run(words: list[str]) -> int | None:
        try:
            return running.run(words, partial(parsing.parse, app=app, bind=bind))
        except _NotServed:
            return None

    is_alone = sys.argv[1] == starting.ALONE
    for name in _LOADED_FIRST:
        import_module(name)
    Store.share_memory()
    return run


if __name__ == "__main__":
    names = "aidememo_tui", "aidememo_mcp", "aidememo_store"
    listening.main(_load, [Path(import_module(name).__path__[0]) for name in names])

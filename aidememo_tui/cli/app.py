"""Every command. A command's module is imported only when it is asked for."""

from keyword import iskeyword
from typing import Annotated

from cyclopts import App, Group, Parameter

from aidememo_store import __version__
from aidememo_tui.cli.opening import open_workbench
from aidememo_tui.cli.options import DEFAULTS, Options, examples

# Heading: {name and aliases: summary}. `mcp-serve` is `app` in `commands/mcp_serve.py`.
COMMANDS = {
    "Memory": {
        "fact f": "Add, read and curate facts.",
        "edit": "Change a fact's text.",
        "search s": "Find facts by keywords and meaning, best first.",
        "query q": "Show all that is known about one topic.",
        "context": "Show what an agent should know at the start of a turn.",
        "aggregate": "Count facts, total money or time, or lay out a timeline.",
        "profile": "Export the project's decisions and lessons as one page.",
        "recent": "List the newest facts.",
        "extract": "Pick the statements worth keeping out of a text.",
        "feedback": "Say whether a search hit was relevant.",
        "kb": "Keep and find capsules: titled, verified, reusable knowledge.",
        "source": "List, rename and merge sources, and gather a folder's facts.",
        "saved-search": "Keep and run query lines by name.",
    },
    "Graph": {
        "entity e": "Show, relate, rename and merge entities.",
        "traverse t": "Follow an entity's relations.",
        "path p": "Find the shortest way from one entity to another.",
        "graph": "Draw entities and relations as Mermaid or DOT.",
    },
    "Supervise": {
        "review": "Settle what agents wrote, or revert it.",
        "curate": "Report proven, harmful, duplicate, contradictory and unused facts.",
        "consolidate": "Retire near-duplicate facts in favour of the best of each.",
        "activity": "Show what agents did and were told, with digests and patterns.",
        "undo": "Take back changes to facts.",
        "purge": "Erase a leaked text from every kind of record.",
        "overview": "Show what the memory holds, by type and entity.",
        "stats": "Count facts, entities and relations.",
        "lint": "List orphans, near-duplicate entities and conflicting decisions.",
    },
    "Work": {
        "workflow": "Begin work from a ticket.",
        "session": "Start, resume and read sessions.",
        "handoff": "Pass a session to someone else, and return it with evidence.",
        "feature": "Track features until someone has verified them.",
        "run": "Record attempts at a task, which vote on the facts that they used.",
        "behavior": "Map what users depend on, and see what a change affects.",
        "agent": "Register the agents that 'handoff run' can start.",
        "installation": "The older spelling of 'agent'.",
    },
    "Set up": {
        "setup": "Connect your agents, and fill the memory from their past and this repository.",
        "init": "Give a repository its own store, and connect an agent to it.",
        "trust": "Use the store that came with this repository.",
        "mcp-install": "Connect an agent to the memory.",
        "skill": "Teach an agent when to use the memory.",
        "hook": "Give an agent its context at the start, and guard its edits.",
        "doctor": "Check the store and the agents' set-up, and print the fixes.",
        "project": "Name stores, and choose the default one.",
        "config": "Read and change settings.",
        "completions": "Print a shell's completion script.",
    },
    "Data": {
        "ingest": "Read Markdown files into facts and entities.",
        "watch": "Ingest a folder again whenever it changes.",
        "export": "Write the memory as JSON lines.",
        "import": "Add agents' conversations, an export or another store.",
        "branch": "Pass changes between stores as files, and merge them.",
        "sync": "Follow a server's store.",
        "copy": "Copy the whole store to or from PostgreSQL, and verify it.",
        "backup": "Make and restore checksummed copies of the store.",
    },
    "Teams": {
        "auth": "Make tokens, and keep those of remote servers.",
        "replica": "Keep a local copy of a team's project, and resend what was queued.",
    },
    "Run": {
        "demo": "Open the workbench on a throw-away store with invented data.",
        "mcp": "Serve one agent over standard input and output.",
        "mcp-serve": "Serve agents over HTTP.",
        "daemon": "Start, stop or look at the process that makes hooks and commands quick.",
        "vector-rebuild": "Get search by meaning ready now, rather than in the background.",
    },
}
ALIASES = {
    alias: names.split()[0]
    for commands in COMMANDS.values()
    for names in commands
    for alias in names.split()[1:]
}

# What `aidememo --help` shows, in the order in which a newcomer needs them.
DAILY = (
    *("setup", "demo", "workflow", "context", "search", "fact"),
    *("session", "handoff", "activity", "review", "undo", "doctor"),
)

# The last words of the commands that only look at the memory, whose store must be there already.
READING = {
    *("search", "query", "context", "aggregate", "recent", "traverse", "path", "graph", "overview"),
    *("stats", "lint", "export", "review", "curate", "activity", "list", "get", "show", "history"),
    *("inbox", "outbox", "board", "canvas", "push", "pinned", "requests", "status", "packet"),
    *("events", "days", "summary", "rollup", "patterns", "feed", "told", "agents", "affected"),
    "check",
}
EXPORTING = "export", "branch push", "behavior export", "handoff note export"
WITHOUT_A_STORE = "agent", "installation", "auth", "config", "project", "replica", "skill"

# AideMemo has these; the text says what to do instead.
LEFT_OUT = {
    "adapt": "'aidememo fact feedback' moves a fact up or down in searches",
    "auto-relate": "name a fact's entities with 'aidememo fact add --entities'",
    "bench": "time any command with your shell's 'time'",
    "model": "'aidememo vector-rebuild' fetches the one named by search.model in config.toml",
    "pending": "facts are stored at once, and you review them in the workbench",
}


def workbench(
    *,
    port: Annotated[int | None, Parameter(help="Port of the bridge. Default: 3000.")] = None,
    no_bridge: Annotated[bool, Parameter(help="Do not serve agents over HTTP.")] = False,
    read_only: Annotated[bool, Parameter(help="Watch without changing anything.")] = False,
    remote_profile: Annotated[
        str | None, Parameter(help="Work on a team's handoffs. Saved by 'auth login'.")
    ] = None,
    options: Options = DEFAULTS,
) -> None:
    named = options.store, options.project, options.source_id, options.actor_id, port
    open_workbench(*named, bridge=not no_bridge, read_only=read_only, remote_profile=remote_profile)


def build_app(*, daily: bool = False) -> App:
    """Build the program. With `daily`, its help page lists only the commands of the daily loop."""
    more = "'aidememo help --all' lists every command.\n\n" * daily
    app = App(
        name="aidememo",
        help="Shared memory for coding agents. With no command, opens the workbench.",
        help_epilogue=more + examples("demo", "fact add 'Redis times out at 2 s'", "search redis"),
        version=f"aidememo {__version__}",
        default_command=workbench,
        default_parameter=Parameter(negative=(), show_default=lambda value: value or None),
        group_parameters=Group("Parameters", sort_key=20, show=not daily),
        group_arguments=Group("Arguments", sort_key=10),
        help_format="plaintext",
        version_flags=("--version", "-V"),
        version_format="plaintext",
    )
    about = Group("About", sort_key=100)
    for flag in ("--help", "--version"):
        app[flag].group = about
    every_day = Group("Every day", sort_key=0)
    for place, (heading, commands) in enumerate(COMMANDS.items()):
        group = every_day if daily else Group(heading, sort_key=place)
        for order, (names, summary) in enumerate(commands.items()):
            name, *aliases = names.split()
            if daily and name not in DAILY:
                continue
            module = f"{__package__}.commands.{name.replace('-', '_')}{'_' * iskeyword(name)}"
            key = DAILY.index(name) if daily else order
            app.command(
                f"{module}:app", name, alias=aliases, help=summary, group=group, sort_key=key
            )
    return app

"""The options that every command takes, and the store and caller that they lead to."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

from cyclopts import Group, Parameter, Token

from aidememo_mcp.connection import Connection
from aidememo_mcp.parameters import mapping, read_arguments
from aidememo_mcp.tool import Json, Operation, T
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.location import IfMissing, Location, same_store
from aidememo_store.base.settings import Settings, ambient_caller, personal_store
from aidememo_store.base.spellings import one_of
from aidememo_store.base.text import quoted
from aidememo_tui.cli.calls import call_tool
from aidememo_tui.cli.locating import locate_store
from aidememo_tui.cli.output import (
    Cell,
    Column,
    notify,
    on_terminal,
    print_json,
    print_table,
    require_answer,
    say,
)
from aidememo_tui.cli.progress import progress_bar

# A path or an address. It arrives as typed, and naming Path makes shells complete it as one.
if TYPE_CHECKING:
    Place = str
else:
    Place = str | Path

WithoutStore = Literal[IfMissing, "refuse_unless_personal"]

GLOBAL = Group("Global options", sort_key=99)
STORE = Parameter(
    help="Store file, or postgresql:// address. Default: the repository's, else your own.",
    metavar="PATH",
)

FactId = Annotated[str, Parameter(name="ID", help="Whole, short, or a unique prefix.")]
Limit = Annotated[int, Parameter(alias="-l", help="How many to show at most.")]
Depth = Annotated[int, Parameter(alias="-d", help="How many relations to follow.")]
KeywordsOnly = Annotated[bool, Parameter(name="--bm25-only", help="Search by keywords only.")]
SessionId = Annotated[str | None, Parameter(help="Default: AIDEMEMO_SESSION_ID.")]
Relevant = Annotated[
    bool, Parameter(name="--relevant", alias="--helpful", help="Without this flag, it was not.")
]
FactsUsed = Annotated[
    Sequence[str], Parameter(metavar="ID,ID", help="Facts relied on. The outcome votes on them.")
]


def _in_any_spelling(choices: Any, tokens: Sequence[Token]) -> str:
    given = tokens[0]
    names: Sequence[str] = get_args(choices) or list(choices)
    return one_of(names, given.value, given.keyword or "the value")


ANY_SPELLING = Parameter(converter=_in_any_spelling)
OutcomeName = Annotated[
    Literal["succeeded", "failed"], ANY_SPELLING, Parameter(help="How it went.")
]


def json_object(text: str | None, flag: str) -> dict[str, Any] | None:
    value: dict[str, Any] | None = vars(read_arguments({flag: mapping()}, {flag: text}))[flag]
    return value


def _check_backend(_: object, name: str | None) -> None:
    if name == "redb":
        raise InvalidInput("redb stores are not supported; use --backend sqlite and a SQLite store")
    if name not in (None, "sqlite", "libsqlite"):
        raise InvalidInput(f"unknown backend {quoted(name or '')}; use sqlite")


# A wrapper script and its user may both give one of these; the last one wins.
@Parameter(name="*", group=GLOBAL, allow_repeating=True)
@dataclass(frozen=True, kw_only=True)
class Options:
    store: Annotated[Place | None, STORE, Parameter(alias="-s")] = None
    project: Annotated[
        str | None, Parameter(alias="-P", help="A store that config.toml names.")
    ] = None
    backend: Annotated[str | None, Parameter(validator=_check_backend, show=False)] = None
    json: Annotated[bool, Parameter(alias="-j", help="Print JSON.")] = False
    source_id: Annotated[str | None, Parameter(help="Project or team to read and write.")] = None
    actor_id: Annotated[str | None, Parameter(help="Who you are acting as.")] = None
    all_sources: Annotated[bool, Parameter(help="Read every source.")] = False
    no_global: Annotated[bool, Parameter(help="Leave global facts out.")] = False
    operator: Annotated[bool, Parameter(help="Act as a person. Asks on the terminal.")] = False
    if_missing: Annotated[WithoutStore, Parameter(parse=False)] = "defer"
    """No option: `parsing` sets it from what the command does."""

    def store_path(self, settings: Settings, named: str | None = None) -> Location:
        return locate_store(settings, named or self.store, self.project)

    def caller(self) -> Caller:
        caller = ambient_caller(self.source_id, self.actor_id)
        return replace(caller, all_sources=self.all_sources, no_global=self.no_global)

    def report(self, shape: object, *lines: Cell) -> None:
        """Print what a command did: as JSON if that was asked for, else in words."""
        if self.json:
            print_json(shape)
        else:
            say(*lines)

    def report_table(
        self,
        shape: object,
        columns: Sequence[Column],
        rows: Sequence[Sequence[Cell]],
        when_empty: str = "",
    ) -> None:
        """As `report`, with a table in place of the words."""
        if self.json:
            print_json(shape)
        else:
            print_table(columns, rows, when_empty)

    def show(
        self, value: T, as_json: Callable[[T], object], print_text: Callable[[T], None]
    ) -> None:
        """Print a value as JSON if that was asked for, else as text."""
        if self.json:
            print_json(as_json(value))
        else:
            print_text(value)

    def show_each(
        self,
        values: Sequence[T],
        as_json: Callable[[T], object],
        print_text: Callable[[Sequence[T]], None],
    ) -> None:
        """As `show`, for a list. `as_json` shapes one item."""
        self.show(values, lambda items: list(map(as_json, items)), print_text)

    def call(self, tool: str, /, **arguments: object) -> Json:
        """Open the store for one call of a tool, and return its reply."""
        with self.connect() as memory:
            return call_tool(memory, tool, **arguments)

    def perform(self, operation: Operation[T], /, **arguments: object) -> T:
        """Open the store for one operation, and return the store's value."""
        with self.connect() as memory:
            return memory.perform(operation, arguments).value

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        from aidememo_store.store import Store

        settings, caller = Settings.load(), self.caller()
        if self.operator:
            caller = _confirmed_operator(caller, settings)
        location, if_missing = self.store_path(settings), self.if_missing
        if if_missing == "refuse_unless_personal":
            # Nobody has misspelt the personal store's path; it is only new.
            if_missing = "empty" if same_store(location, personal_store()) else "refuse"
        with progress_bar() as progress:
            store = Store(location, settings, progress=progress, if_missing=if_missing)
        with store:
            if store.exists:
                notify(store.take_notices())
            try:
                connection = Connection(store, store.at_home(caller, Path.cwd()))
                # An agent has its name from its environment, and no terminal.
                connection.is_watched = bool(self.actor_id) or on_terminal()
                yield connection
            finally:
                notify(store.take_notices())


def _confirmed_operator(caller: Caller, settings: Settings) -> Caller:
    """Make the caller an operator, once a person has confirmed it on the terminal. Agents run
    commands too, but seldom have a terminal to answer on."""
    if not (sys.stdin and sys.stdin.isatty()):
        raise InvalidInput("--operator must be confirmed on a terminal")
    person = settings.person(caller.actor_id)
    require_answer(f"Act as the operator {quoted(person)}? [y/N]", "y", "yes")
    return replace(caller, actor_id=person, operator=True)


DEFAULTS = Options()


def examples(*commands: str) -> str:
    """Write the foot of a help page. A command that names the program is shown as it is."""
    lines = (line if "aidememo " in line else f"aidememo {line}" for line in commands)
    heading = "Examples:" if len(commands) > 1 else "Example:"
    return "\n  ".join((heading, *lines))

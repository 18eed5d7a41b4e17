"""How a tool is declared. Declaring one imports no database code, so the handshake is quick."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from aidememo_mcp.parameters import Arguments, Parameter, Parameters, choice, text
from aidememo_store.activity.recall.values import Client
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound

if TYPE_CHECKING:
    from aidememo_mcp.accepted import AcceptedHandoffs
    from aidememo_mcp.active_session import ActiveSessions
    from aidememo_mcp.remote.team_client import TeamClient
    from aidememo_store.store import Store

Json = dict[str, Any]
Reply = Json | str
T = TypeVar("T")

# Every tool takes these. Clients are configured with them, so most tools do not list them.
IDENTITY = {"source_id": text(listed=False), "actor_id": text(listed=False)}
FORMAT = choice(("full", "text"))
"""A tool that has it and replies in JSON has that reply written out as text."""


@dataclass(slots=True)
class Call:
    """What a tool works with."""

    store: "Store"
    caller: Caller
    accepted: "AcceptedHandoffs"
    max_bytes: int | None
    """The size that a list or an artifact should stay under, if any."""
    team: "TeamClient | None" = None
    """The server that keeps the handoffs, under a remote profile."""
    is_local: bool = False
    """Whether the caller works in this process's directory, which over HTTP it does not."""
    active: "ActiveSessions | None" = None
    """None over HTTP and in a command, where nothing outlives the call."""
    told: set[str] | None = None
    """The lines of this connection's briefings, if it is one that an agent keeps open."""
    record: Callable[[str, Sequence[str]], None] = field(default=lambda name, fact_ids: None)
    """Adds a line to Activity, beside the call's own."""
    client_name: str | None = None

    @property
    def client(self) -> Client | None:
        """The agent's program, if it is known, and so is where it works."""
        directory = self.directory
        return Client(self.client_name, directory) if self.client_name and directory else None

    @property
    def directory(self) -> Path | None:
        """Where the caller works, if that is known."""
        with suppress(FileNotFoundError):
            return Path.cwd() if self.is_local else None
        return None

    @property
    def artifact_bytes(self) -> int | None:
        """The room for Markdown in a reply, which grows when it is wrapped in JSON."""
        return self.max_bytes and self.max_bytes * 7 // 8

    def workspace(self, given: str | None) -> str | None:
        """A capsule's workspace. `.` and `~` are spelled out only where they are the caller's."""
        from aidememo_store.review.capsules.values import workspace_name

        if given and given.startswith((".", "~")) and self.directory is None:
            raise InvalidInput("the server cannot see your folders; give workspace as a whole path")
        return workspace_name(given)

    def worker(self, args: Arguments, session_id: str | None) -> Caller:
        """Who writes, and where. See `worker_on`."""
        return self.worker_on(session_id, args.actor_id, args.source_id)

    def worker_on(
        self,
        session_id: str | None = None,
        actor_id: str | None = None,
        source_id: str | None = None,
    ) -> Caller:
        """The caller, in the handoff that it has accepted, else in the session that it started,
        unless the call names another place."""
        caller = self.caller.naming(source_id)
        if self.active and not session_id:
            caller = self.active.in_active_session(caller)
        return self.accepted.worker(caller, session_id, actor_id, source_id)

    def receiver(self, actor_id: str | None = None, source_id: str | None = None) -> Caller:
        """Return the caller in its handoffs' source and role, if they share one. For sessionless
        writes."""
        receivers = self.accepted.receivers(self.caller, actor_id, source_id)
        return receivers[0] if len(receivers) == 1 else self.caller

    def in_role(self, actor_id: str | None = None) -> Caller:
        """Return the caller with its handoffs' actor, for a write to the connection's own
        source."""
        return self.caller.naming(actor_id=self.receiver(actor_id).actor_id)

    def as_receiver(
        self, act: Callable[[Caller], T], actor_id: str | None = None, source_id: str | None = None
    ) -> T:
        """Act on a stored record in an accepted handoff's source and role. A record that is not
        found there is looked for as the connection's own caller."""
        for receiver in self.accepted.receivers(self.caller, actor_id, source_id):
            with suppress(NotFound):
                return act(receiver)
        return act(self.caller)


Handler = Callable[[Call, Arguments], Reply]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Parameters
    read_only: bool
    run: Handler
    destructive: bool = False


def tool(
    description: str, /, *, read_only: bool, **parameters: Parameter
) -> Callable[[Handler], Tool]:
    """Turn `def search(call, args)` into the tool `aidememo_search`."""

    def declare(run: Handler) -> Tool:
        name = f"aidememo_{run.__name__}"
        reading = {"format": FORMAT} if read_only and "format" not in parameters else {}
        return Tool(name, description, {**IDENTITY, **parameters, **reading}, read_only, run)

    return declare


@dataclass(frozen=True, kw_only=True)
class Operation(Tool, Generic[T]):
    """A tool in two halves, so that a command or the SDK can present its result in another way."""

    work: Callable[..., T]
    """Takes the call and its arguments, and returns the store's value."""
    present: Callable[[Call, Arguments, T], Reply]
    told: Callable[[T], Sequence[str]]
    """The ids of the facts in that value, for Activity."""


def operation(
    description: str,
    work: Callable[..., T],
    told: Callable[[T], Sequence[str]],
    /,
    *,
    read_only: bool,
    **parameters: Parameter,
) -> Callable[[Callable[[Call, Arguments, T], Reply]], Operation[T]]:
    """As `tool`, for `def search(call, args, found)`, which presents what `work` returned."""

    def declare(present: Callable[[Call, Arguments, T], Reply]) -> Operation[T]:
        @wraps(present)
        def run(call: Call, args: Arguments) -> Reply:
            return present(call, args, work(call, args))

        declared = tool(description, read_only=read_only, **parameters)(run)
        return Operation(**vars(declared), work=work, present=present, told=told)

    return declare


AnyTool = TypeVar("AnyTool", bound=Tool)


def destructive(declared: AnyTool) -> AnyTool:
    """Marks a tool whose purpose includes overwriting, retiring or removing what is stored."""
    return replace(declared, destructive=True)


def following_handoffs(declared: AnyTool) -> AnyTool:
    """Makes a tool that acts on a stored record run `as_receiver`."""

    def run(call: Call, args: Arguments) -> Reply:
        return call.as_receiver(
            lambda caller: declared.run(replace(call, caller=caller), args),
            args.actor_id,
            args.source_id,
        )

    return replace(declared, run=run)


class ToolAction(NamedTuple):
    """One of the things that a tool with an `action` parameter does."""

    run: Callable[[Call, Arguments], Json]
    needs: tuple[str, ...] = ()


def chosen(actions: Mapping[str, ToolAction], args: Arguments) -> ToolAction:
    require_arguments(args, actions[args.action].needs)
    return actions[args.action]


def require_arguments(args: Arguments, names: Sequence[str]) -> None:
    if missing := [name for name in names if getattr(args, name) is None]:
        raise InvalidInput(f"{args.action} needs {' and '.join(missing)}")


def with_notices(reply: Json, notices: list[str]) -> Json:
    return (
        {**reply, "notices": [*reply["notices"], *notices] if "notices" in reply else notices}
        if notices
        else reply
    )

"""One agent's way into the tools: an MCP connection, an SDK object or a command."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple

from aidememo_mcp.accepted import AcceptedHandoffs
from aidememo_mcp.active_session import ActiveSessions
from aidememo_mcp.budget import fit_text
from aidememo_mcp.json_as_text import as_text
from aidememo_mcp.parameters import Arguments, ignored_notices, read_call
from aidememo_mcp.told import facts_in
from aidememo_mcp.tool import Call, Operation, Reply, T, Tool, with_notices
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import StoreError

if TYPE_CHECKING:
    from aidememo_mcp.remote.team_client import TeamClient
    from aidememo_store.store import Store

_SUMMARIES = "query", "topic", "action"
_RECALLING = {
    *("search", "query", "context", "aggregate", "recent", "fact_list", "pinned_context"),
    *("session_start", "saved_search"),
}


class OperationResult(NamedTuple, Generic[T]):
    call: Call
    args: Arguments
    value: T


class Connection:
    def __init__(
        self,
        store: "Store",
        caller: Caller,
        max_bytes: int | None = None,
        transport: str | None = "cli",
        team: "TeamClient | None" = None,
    ) -> None:
        """Calls are recorded under `transport`. A preview has none, and leaves no record."""
        self.store = store
        self.caller = caller
        self.team = team
        outlives_a_call = transport in ("stdio", "sdk")
        self.accepted = AcceptedHandoffs(store, outlives_a_call)
        self.active = ActiveSessions(store) if outlives_a_call else None
        self._max_bytes = max_bytes
        # A program that asks twice has not kept the first reply, as an agent has.
        self._told: set[str] | None = set() if transport == "stdio" else None
        self._notices: list[str] = []
        self._transport = transport
        self.is_watched = False
        """Whether a person reads the replies, so that the agent has yet to hear of a correction."""
        self.client_name: str | None = None
        """The agent's program, from its handshake or its hook, whatever its actor is called."""

    @property
    def directory(self) -> Path | None:
        return self.context().directory

    def context(self, caller: Caller | None = None) -> Call:
        """What a tool works with on this connection."""
        is_local = self._transport not in (None, "http") and not self.caller.bound
        state = self.accepted, self._max_bytes, self.team, is_local, self.active
        caller = caller or self.caller

        def record(name: str, fact_ids: Sequence[str]) -> None:
            if not self.is_watched:
                self.record(name, "", fact_ids, caller)

        return Call(self.store, caller, *state, self._told, record, self.client_name)

    def call(self, tool: Tool, arguments: Mapping[str, Any]) -> Reply:
        """Run a tool and record the call. Returns the reply that an agent gets."""
        told = partial(facts_in, echoes=not tool.read_only)
        call, args, reply = self._run(tool, arguments, tool.run, told)
        if getattr(args, "format", None) == "text" and not isinstance(reply, str):
            reply = fit_text(as_text(reply, self.store.zone()), self._max_bytes)
        notices, self._notices = ignored_notices(args) + self._notices, []
        # A command prints these itself, and a bound token is not told the server's paths.
        if self._transport not in (None, "cli") and not call.caller.bound:
            notices = [*notices, *self.store.take_notices()]
        return (
            "\n\n".join([reply, *notices])
            if isinstance(reply, str)
            else with_notices(reply, notices)
        )

    def perform(
        self, operation: Operation[T], arguments: Mapping[str, Any], **more: object
    ) -> OperationResult[T]:
        """As `call`, but leave the presenting to the front end. `more` is passed to the work."""
        return self._run(operation, arguments, partial(operation.work, **more), operation.told)

    def _run(
        self,
        tool: Tool,
        arguments: Mapping[str, Any],
        work: Callable[[Call, Arguments], T],
        told: Callable[[T], Sequence[str]],
    ) -> OperationResult[T]:
        caller, name = self.caller, tool.name.removeprefix("aidememo_")
        summary = next((v for key in _SUMMARIES if isinstance(v := arguments.get(key), str)), "")
        try:
            args = read_call(tool.parameters, arguments)
            has_source = self.caller.source_id or args.source_id or not self.accepted.is_empty
            names = self.follow_renames() if has_source else {}
            caller = self.caller.following(names, args.source_id, args.actor_id)
            args.source_id = args.source_id and caller.source_id
            if getattr(args, "no_global", False):
                caller = replace(caller, no_global=True)
            value = work(call := self.context(caller), args)
        except Exception as error:
            self.record(name, summary, caller=caller, error=error)
            raise
        self.record(name, summary, told(value), caller)
        return OperationResult(call, args, value)

    def follow_renames(self) -> dict[str, str]:
        """Follow sources that were renamed while the agent works. Returns the new names by the
        old."""
        self.caller = self.store.following_checkout(self.caller)
        if names := self.store.renamed_sources():
            self.caller = self.caller.following(names)
            self.accepted.follow_renames(names)
        return names

    def record(
        self,
        tool: str,
        summary: str = "",
        told: Sequence[str] = (),
        caller: Caller | None = None,
        error: Exception | None = None,
    ) -> None:
        """Record a call in Activity. `told` holds the ids of the facts that it returned."""
        if self._transport:
            why = None if error is None else _explained(error)
            caller = caller or self.caller
            self.store.activity.calls.record(caller, self._transport, tool, summary, told, why)
            if tool in _RECALLING and not (told or error or (self._told and tool == "context")):
                # Over HTTP, the store's notices would go to whichever client calls next.
                notices = self._notices if self._transport == "http" else self.store.notices
                notices += self.store.hints_when_empty(caller, self.directory)


def _explained(error: Exception) -> str:
    """Word an error for Activity. An unexpected one's message could hold anything."""
    return str(error) if isinstance(error, StoreError) else type(error).__name__

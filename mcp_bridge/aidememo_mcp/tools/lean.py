"""The short tool list of a new install: the daily tools, with their daily arguments.

An agent can call only what is listed, so `aidememo_more` leads to every other tool.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from aidememo_mcp.parameters import Arguments, mapping, object_schema, read_call, text
from aidememo_mcp.tool import Call, Reply, Tool, destructive, tool
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import quoted

_LISTED = {
    "context": "topic format max_chars all",
    "workflow_start": "title body source new format max_chars",
    "search": "query limit file fact_type entity since format",
    "fact_get": "id format",
    "fact_list": "file format",
    "fact_add": "content fact_type entities session_id source observed_at supersedes visibility "
    "shared_with title",
    "aggregate": "query op group_by match file since until format",
    "curate": "action fact_id vote reason format",
    "track": "action session_id completed in_progress next summary status topic text resume format",
    "handoff": "session to_actor focus done_when dispatch priority due",
    "handoff_inbox": "action handoff_id result_fact_id outcome facts_used text format",
}


def lean_tools(every: Mapping[str, Tool]) -> dict[str, Tool]:
    def trimmed(name: str) -> Tool:
        whole, listed = every[f"aidememo_{name}"], _LISTED[name].split()
        parameters = {k: replace(p, listed=k in listed) for k, p in whole.parameters.items()}
        return replace(whole, parameters=parameters)

    others = [name for full in every if (name := full.removeprefix("aidememo_")) not in _LISTED]

    @destructive
    @tool(
        "Call any aidememo tool, with any of its arguments. Without arguments, it only describes "
        f"the tool. Not listed here: {', '.join(others)}.",
        read_only=False,
        tool=text(),
        arguments=mapping(),
    )
    def more(_: Call, args: Arguments) -> Reply:
        if not args.tool:
            return {"tools": {name: one.description for name, one in every.items()}}
        meant = _named(every, args.tool)
        return {"description": meant.description, "arguments": object_schema(meant.parameters)}

    return {one.name: one for one in (*map(trimmed, _LISTED), more)}


def unwrapped(
    every: Mapping[str, Tool], called: Tool, arguments: Mapping[str, Any]
) -> tuple[Tool, Mapping[str, Any]]:
    """The tool and arguments that a call stands for, which differ only for `aidememo_more`."""
    if called.name != "aidememo_more":
        return called, arguments
    args = read_call(called.parameters, arguments)
    if args.ignored:
        raise InvalidInput(f"put {quoted(args.ignored[0])} inside arguments")
    if args.arguments is None:
        return called, arguments
    return _named(every, args.tool or ""), args.arguments


def _named(every: Mapping[str, Tool], name: str) -> Tool:
    if found := every.get(f"aidememo_{name.strip().removeprefix('aidememo_')}"):
        return found
    raise InvalidInput(f"no tool {quoted(name)}; leave out tool and arguments to list them")

"""Each front end behind one interface: `front_end(actor, tool, **arguments)`.

A call gives the tool's reply, or as much of it as the front end has. A refusal raises `Refused`.
"""

import json
import re
import subprocess
from contextlib import ExitStack

import httpx2

from aidememo_agent import AideMemoUnavailable, Memory
from aidememo_mcp.addresses import LOOPBACK, listen
from aidememo_mcp.http import HttpBridge
from aidememo_mcp.tools.catalog import TOOLS
from aidememo_store.base.caller import Caller
from aidememo_store.base.location import for_a_child
from aidememo_store.store import Store
from tests.helpers.servers import tool_call
from tests.helpers.support import AIDEMEMO
from tests.mcp.agents import Refused

ID = re.compile(r"(?:session-|handoff-)?[0-9A-HJKMNP-TV-Z]{26}")


class FrontEnd(ExitStack):
    """`location(actor)` is where that actor's store is. With `remote`, each actor has a profile
    of its own name."""

    def __init__(self, location, cli, remote=False):
        super().__init__()
        self.location, self.cli, self.remote = location, cli, remote
        self._opened = {}

    def of(self, actor):
        if actor not in self._opened:
            self._opened[actor] = self.open(actor)
        return self._opened[actor]

    def store_of(self, actor):
        return for_a_child(self.location(actor))

    def identity(self, actor):
        return ["--remote-profile", actor] if self.remote else ["--actor-id", actor]


def _decoded(response):
    text = response["result"]["content"][0]["text"]
    reply = json.loads(text) if text.startswith("{") else text
    if response["result"].get("isError"):
        raise Refused(reply["message"])
    return reply


class Stdio(FrontEnd):
    def open(self, actor):
        command = [AIDEMEMO, "--store", self.store_of(actor), "mcp", *self.identity(actor)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return self.enter_context(subprocess.Popen(command, text=True, **pipes))

    def __call__(self, actor, tool, /, **arguments):
        server = self.of(actor)
        print(json.dumps(tool_call(tool, **arguments)), file=server.stdin, flush=True)
        return _decoded(json.loads(server.stdout.readline()))


class Http(FrontEnd):
    def open(self, actor):
        store = self.enter_context(Store(self.location(actor)))
        bridge = HttpBridge(store, Caller(), *listen(LOOPBACK, 0, "fake"))
        bridge.start()
        self.callback(bridge.stop)
        client = httpx2.Client(headers=bridge.address.headers, trust_env=False, timeout=60)
        return self.enter_context(client), bridge.address.url("shop", actor)

    def __call__(self, actor, tool, /, **arguments):
        client, url = self.of(actor)
        return _decoded(client.post(url, json=tool_call(tool, **arguments)).json())


class Sdk(FrontEnd):
    """Its own methods, and `call` for the tools that it has none for."""

    def open(self, actor):
        who = {"remote_profile" if self.remote else "actor_id": actor}
        return self.enter_context(Memory.open(store_path=self.store_of(actor), **who))

    def __call__(self, actor, tool, /, **arguments):
        try:
            return self.run(self.of(actor), tool, arguments)
        except AideMemoUnavailable as error:
            raise Refused(str(error)) from None

    def run(self, memory, tool, given):
        action = given.get("action")
        rest = {name: value for name, value in given.items() if name != "action"}
        match tool:
            case "fact_add" if "title" in given:
                return {"id": memory.kb.remember(body=rest.pop("content"), **rest)}
            case "fact_add":
                return {"id": memory.client.fact_add(**given)}
            case "search":
                return {"results": memory.client.search(**given)}
            case "workflow_start" | "query" | "context" | "aggregate" | "traverse":
                return getattr(memory.client, tool)(**given)
            case "handoff":
                return memory.handoff_packet(rest.pop("session"), **rest)
            case "handoff_inbox":
                said = [rest.pop("text")] if "text" in rest else []
                return getattr(memory, f"handoff_{action}")(rest.pop("handoff_id"), *said, **rest)
            case "curate":
                return memory.vote(**rest)
            case "track":
                return memory.progress.update(rest.pop("session_id"), **rest)
        return memory.call(TOOLS[f"aidememo_{tool}"], **given)


class Batches(Sdk):
    """Every fact is an item of `fact_add_many`."""

    def run(self, memory, tool, given):
        if tool == "fact_add":
            return memory.call(TOOLS["aidememo_fact_add_many"], items=[given])["facts"][0]
        return super().run(memory, tool, given)


_COMMANDS = {
    "fact_add": ("fact add", "content"),
    "fact_edit": ("edit fact", "id"),
    "fact_pin": ("fact pin", "id"),
    "fact_supersede": ("fact supersede", "old_id new_id"),
    "fact_archive": ("fact archive", ""),
    "curate": ("fact vote", "fact_id vote"),
    "relation": ("entity relate", "from relation_type to"),
    "entity_describe": ("entity describe", "name summary"),
    "workflow_start": ("workflow start", "title"),
    "handoff": ("handoff send", "to_actor session"),
    "track": ("session progress update", "session_id"),
    # These two also list superseded facts, marked, unless told not to.
    "search": ("search --current-only", "query"),
    "query": ("query --current-only", "topic"),
    "context": ("context", "topic"),
    "aggregate": ("aggregate", "query"),
    "traverse": ("traverse", "entity"),
}
_FLAGS = {"fact_type": "type", "session_id": "session", "user_id": "user", "text": "reason"}
_FLAGS |= {"shared_with": "share-with", "domains": "domain"}


def _words(tool, given):
    action = given.pop("action", None)
    if tool == "handoff_inbox":
        command = f"handoff {action}"
        positional = "handoff_id text" if action in ("ask", "answer") else "handoff_id"
    elif tool == "fact_add" and "title" in given:
        command, positional, given["body"] = "kb remember", "", given.pop("content")
    else:
        command, positional = _COMMANDS[tool]
    words = [*command.split(), *map(given.pop, positional.split())]
    for name, value in given.items():
        flag = f"--{_FLAGS.get(name, name).replace('_', '-')}"
        if isinstance(value, list):
            words += [flag, ",".join(value)]
        elif value is not True:
            words += [flag, json.dumps(value) if isinstance(value, dict) else value]
        elif name not in ("pinned", "dispatch"):
            words.append(flag)
    return words


class CliJson(FrontEnd):
    def __call__(self, actor, tool, /, **arguments):
        reply = json.loads(self.output(actor, tool, arguments, "--json"))
        return {"results": reply} if tool == "search" else reply

    def output(self, actor, tool, given, *flags):
        who = self.identity(actor) if tool.startswith("handoff") else ["--actor-id", actor]
        words = "--store", self.store_of(actor), *flags, *_words(tool, given), *who
        status, out, err = self.cli.run(*words)
        if status:
            raise Refused(err.strip().removeprefix("Error: "))
        return out


class CliText(CliJson):
    """Its reply has what it printed, and the first id there under each name for one."""

    def __call__(self, actor, tool, /, **arguments):
        printed = self.output(actor, tool, arguments)
        ids = ID.findall(printed)
        firsts = {"id": "0", "session_id": "session-", "handoff_id": "handoff-"}
        found = {
            name: next((one for one in ids if one.startswith(start)), None)
            for name, start in firsts.items()
        }
        return {"printed": printed, **found}

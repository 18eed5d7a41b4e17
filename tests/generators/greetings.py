"""Records the server's replies to an agent's opening requests, for the relay to repeat.

python -m tests.generators.greetings
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from aidememo_mcp.daemon import greetings
from aidememo_mcp.tools.catalog import TOOL_SETS
from tests.helpers.support import AIDEMEMO

HANDSHAKES = "2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"
STATELESS = {
    greetings.VERSION_KEY: "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": {"name": "agent", "version": "1"},
}
OPENINGS = [
    *([("initialize", {"protocolVersion": one}), ("tools/list", {})] for one in HANDSHAKES),
    [("server/discover", {"_meta": STATELESS}), ("tools/list", {"_meta": STATELESS})],
]


def requests(opening):
    return [
        {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
        for number, (method, params) in enumerate(opening)
    ]


def results(opening, tools="all"):
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"HOME": home, "AIDEMEMO_NO_DAEMON": "1", "AIDEMEMO_MODEL": "off"}
        lines = "\n".join(map(json.dumps, requests(opening)))
        done = subprocess.run(
            [AIDEMEMO, "mcp", "--tools", tools],
            input=lines,
            env=env,
            cwd=home,
            capture_output=True,
            text=True,
        )
    replies = map(json.loads, done.stdout.splitlines())
    return {reply["id"]: reply["result"] for reply in replies}


def recorded():
    known = {"sets": {name: list(tools) for name, tools in TOOL_SETS.items()}, "results": {}}
    for opening in OPENINGS:
        replies = results(opening)
        for request in requests(opening):
            result = replies[request["id"]]
            # What is long stands once.
            if "tools" in result:
                known["tools"], result["tools"] = {t["name"]: t for t in result["tools"]}, None
            if "instructions" in result:
                known["text"], result["instructions"] = result["instructions"], None
            assert known["results"].setdefault(greetings.question(request), result) == result
    # The lean list declares fewer arguments.
    lean = {f"{tool['name']} lean": tool for tool in results(OPENINGS[0], "lean")[1]["tools"]}
    known["tools"], known["sets"]["lean"] = known["tools"] | lean, list(lean)
    return json.dumps(known, separators=(",", ":")).replace('},"aidememo_', '},\n"aidememo_') + "\n"


if __name__ == "__main__":
    Path(greetings.FILE).write_text(recorded(), encoding="utf-8")

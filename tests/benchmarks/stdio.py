"""Through stdio MCP with default settings, beside mcp-memory-service and an empty server.

python -m tests.benchmarks.stdio
"""

import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import hf_hub_download

from aidememo_agent import AideMemoClient
from aidememo_store.base.settings import DEFAULT_MODEL
from tests.benchmarks import prose
from tests.benchmarks.measuring import (
    PEERS,
    compared,
    embed,
    figure,
    heading,
    local_model,
    milliseconds,
    peak_megabytes,
    pieces,
    row,
)
from tests.helpers.support import AIDEMEMO

SMALL, LARGE, CALLS = 650, 100_000, 200
PEER_SETTINGS = {
    "MCP_MEMORY_USE_ONNX": "1",
    "MCP_MEMORY_ONNX_ALLOW_DOWNLOAD": "0",
    "MCP_MDNS_ENABLED": "false",
    "MCP_QUALITY_SYSTEM_ENABLED": "false",
    "HF_HUB_OFFLINE": "1",
}
EMPTY_SERVER = """
import anyio, mcp_types
from mcp.server import Server
from mcp.server.stdio import stdio_server

async def list_tools(context, params):
    return mcp_types.ListToolsResult(tools=[])

async def main():
    server = Server("empty", on_list_tools=list_tools)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())

anyio.run(main)
"""


class Server:
    """A client of bare JSON lines, so that the times are the server's."""

    def __init__(self, command, env=None):
        start = time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(command, env=os.environ | (env or {}), text=True, **pipes)
        client = {"name": "bench", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")
        self.ask("tools/list")
        self.start_up = (time.perf_counter() - start) * 1000

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def ask(self, method, **params):
        self.send(id=1, method=method, params=params)
        while "result" not in (reply := json.loads(self.process.stdout.readline())):
            assert "error" not in reply, reply
        return reply["result"]

    def call(self, tool, arguments):
        result = self.ask("tools/call", name=tool, arguments=arguments)
        text = result["content"][0]["text"]
        # The peer refuses the few texts that it finds too alike, which is its quickest answer.
        assert not result.get("isError") or "Duplicate content" in text, text
        return text

    def times(self, tool, key, values):
        return [milliseconds(self.call, tool, {key: value}) for value in values]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate()


def ours(store):
    return Server([AIDEMEMO, "--store", store, "mcp"], local_model())


def peer(home):
    """It loads an SQLite extension, which Debian's Python allows."""
    venv = PEERS / "mms"
    if not (venv / "bin/memory").exists():
        subprocess.run(["/usr/bin/python3", "-m", "venv", venv], check=True)
        packages = "mcp-memory-service==12.4.0", "tokenizers<0.23", "onnxruntime"
        subprocess.run([venv / "bin/pip", "install", "-q", *packages], check=True)
    cache = home / ".cache/mcp_memory/onnx_models/all-MiniLM-L6-v2/onnx"
    cache.mkdir(parents=True)
    for file in ("onnx/model.onnx", "tokenizer.json"):
        (cache / Path(file).name).symlink_to(hf_hub_download(DEFAULT_MODEL, file))
    return Server([venv / "bin/memory", "server"], PEER_SETTINGS | {"HOME": str(home)})


def filled(store, texts):
    with AideMemoClient(store) as client:
        for batch in pieces(texts, 1000):
            client.fact_add_many({"content": text} for text in batch)
    embed(store, **local_model())
    return store


def beside_the_peer(folder, texts, queries):
    stored, fresh = texts[:SMALL], texts[SMALL : SMALL + CALLS]
    with ours(filled(folder / "small.sqlite", stored)) as we, peer(folder) as they:
        they.times("memory_store", "content", stored)
        assert '"hybrid"' in we.call("aidememo_search", {"query": stored[0]})
        assert stored[0] in they.call("memory_search", {"query": stored[0]})
        for label, our_tool, their_tool, key, values in (
            ("Search", "aidememo_search", "memory_search", "query", queries),
            ("Add", "aidememo_fact_add", "memory_store", "content", fresh),
        ):
            our_times, their_times = [], []
            for some in pieces(values, 40):
                our_times += we.times(our_tool, key, some)
                # Or our embedding, which follows the writes, would run on the peer's time.
                time.sleep(1.5)
                their_times += they.times(their_tool, key, some)
            row(label, SMALL, *compared(our_times, their_times))


def start_up(store, size):
    our_times, empty_times = [], []
    for _ in range(11):
        with ours(store) as we:
            our_times.append(we.start_up)
        with Server([sys.executable, "-c", EMPTY_SERVER]) as empty:
            empty_times.append(empty.start_up)
    row(
        "Spawn to tools/list, against an empty server",
        f"{size:,}",
        *compared(our_times, empty_times),
    )


def at_scale(store, fresh, queries):
    with ours(store) as we:
        assert '"hybrid"' in we.call("aidememo_search", {"query": "warm up"})
        row("Search", f"{LARGE:,}", *compared(we.times("aidememo_search", "query", queries), []))
        row("Add", f"{LARGE:,}", *compared(we.times("aidememo_fact_add", "content", fresh), []))
        row("Peak memory, MB", f"{LARGE:,}", figure(peak_megabytes(we.process.pid)), "", "")


def main():
    seed = random.randrange(1_000_000)
    texts = prose.facts(LARGE + CALLS, seed)
    heading(f"Median ms (95th percentile), seed {seed}", "Call", "Facts", "Ours", "Other", "Ratio")
    with TemporaryDirectory() as name:
        folder = Path(name)
        beside_the_peer(folder, texts, prose.queries(texts[:SMALL], CALLS, seed))
        start_up(folder / "small.sqlite", SMALL)
        large = filled(folder / "large.sqlite", texts[:LARGE])
        at_scale(large, texts[LARGE:], prose.queries(texts[:LARGE], CALLS, seed))
        start_up(large, LARGE)


if __name__ == "__main__":
    main()

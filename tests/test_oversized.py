"""Input that is too large or too deep is refused by its limit, in a process with little memory."""

import gzip
import json
import os
import subprocess
import sys

import httpx2
import pytest

from tests.helpers.servers import Server
from tests.helpers.support import AIDEMEMO

pytestmark = pytest.mark.slow

# The limits on memory and on seconds of work hold across the exec.
CAP = """import os, sys
from resource import *
setrlimit(RLIMIT_DATA, (768 << 20,) * 2), setrlimit(RLIMIT_CPU, (30, 30))
os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.execv(sys.argv[1], sys.argv[1:])"""
CAPPED = sys.executable, "-c", CAP, AIDEMEMO

HUGE = 2 << 30
DEEP = "[" * 200_000
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
TABLE = "|a" * 5000 + "\n" + "|-" * 5000 + "\n" + "a\n" * 20 + "\n"
FACT = '{"type": "fact", "data": {"content": "%s", "metadata": {"a": [%s1]}}}'
INSTALL = "mcp-install --no-verify --target"

CASES = {
    "a deep line": ("a", lambda: '{"a":' + DEEP, "import a", "limit of 100"),
    "a huge line": ("a", HUGE, "import a", "64 MiB"),
    "a line of values": ("a", lambda: FACT % ("a", "{}," * 20_000_000), "import a", "values"),
    "a huge fact": ("a", lambda: FACT % ("ab " * 10_000_000, ""), "import a", "4 MiB"),
    "gzip": ("a", lambda: gzip.compress(bytes(1 << 20)) * 2048, "import a", "compressed"),
    "a deep record": ("a", lambda: '[{"a":' + DEEP, "import --from aegis a", "limit of 100"),
    "a record of values": (
        "a",
        lambda: '[{"a":[' + "{}," * 20_000_000,
        "import --from aegis a",
        "values",
    ),
    "helix": (".aide/cipher-state.jsonl", HUGE, "import --from helix", "64 MiB"),
    "a manifest": ("branches/a/segments/1.manifest.json", HUGE, "branch merge .", "16 MiB"),
    "deep config": (".aidememo/config.toml", lambda: f"a = {DEEP}", "stats", "limit of 100"),
    "a long key": (".aidememo/config.toml", lambda: "a." * 50_000 + "a=1", "stats", "limit of 100"),
    "huge config": (".aidememo/config.toml", HUGE, "stats", "1 MiB"),
    "huge JSON": (".claude.json", HUGE, f"{INSTALL} claude", "128 MiB"),
    "deep JSON5": (".cursor/mcp.json", lambda: DEEP, f"{INSTALL} cursor", "limit of 100"),
    "deep TOML": (".codex/config.toml", lambda: f"a = {DEEP}", f"{INSTALL} codex", "limit of 100"),
    "YAML aliases": (".hermes/config.yaml", lambda: ALIASES, f"{INSTALL} hermes", "values"),
    "a YAML loop": (".hermes/config.yaml", lambda: "a: &a [*a]", f"{INSTALL} hermes", "of 100"),
    "deep tokens": (".aidememo/auth.json", lambda: DEEP, "auth list", "limit of 100"),
    "huge tokens": ("a", HUGE, "mcp-serve --port 0 --auth-bindings-file a", "16 MiB"),
    "a backup": ("b/manifest.json", HUGE, "backup restore b --force", "16 MiB"),
    "a hook's input": ("input", HUGE, "hook", "16 MiB"),
    "front matter": ("a.md", lambda: f"---\na: [{'1,' * 7_000_000}]\n---", "ingest .", "64 KiB"),
    "deep front matter": ("a.md", lambda: f"---\na: {'[' * 900}\n---", "ingest .", "limit of 100"),
    "many lines": ("a.md", lambda: "\n" * 16_000_000, "ingest .", "250,000 lines"),
    "wide tables": ("a.md", lambda: TABLE * 500, "ingest .", "Markdown elements"),
}


def run_capped(command, given):
    with given.open("rb") as file:
        words = *CAPPED, *command.split()
        return subprocess.run(words, stdin=file, cwd=given.parent, capture_output=True, text=True)


@pytest.mark.parametrize("case", CASES)
def test_a_file_is_refused_by_its_limit(home, store, monkeypatch, case):
    name, content, command, limit = CASES[case]
    for variable in list(os.environ):
        if variable.startswith(("CLAUDE_", "CODEX_")):
            monkeypatch.delenv(variable)
    monkeypatch.setenv("AIDEMEMO_STORE", str(store.location))
    (home / "input").touch()
    (path := home / name).parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o600)
    with path.open("wb") as file:
        if content == HUGE:
            file.truncate(HUGE)
        else:
            file.write(made.encode() if isinstance(made := content(), str) else made)
    result = run_capped(command, home / "input")
    path.unlink()
    assert limit in result.stderr + result.stdout
    assert store.changes.head() == 0


def requests():
    """Each with the limit that it passes, and last one that passes none."""
    call = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"aidememo_fact_add",'
    call += '"arguments":{"content":"%s","metadata":{"a":[%s]}}}}'
    yield call % ("a" * 20_000_000, ""), "16 MiB"
    yield call % ("a", "{}," * 5_000_000 + "1"), "1,000,000 values"
    yield call % ("a", "[" * 5000 + "]" * 5000), "limit of 100"
    yield call % ("a", "{}," * 490_000 + "1"), "64 KiB"
    yield call % ("[{," * 1_000_000, ""), "256 KiB"
    yield call % ("[" * 5000, ""), "deduplicated"


def test_stdio_refuses_each_by_its_id_and_goes_on(home):
    (given := home / "input").write_text("".join(f"{line}\n" for line, _ in requests()))
    replies = run_capped("mcp", given).stdout.splitlines()
    assert [json.loads(reply)["id"] for reply in replies] == [1] * len(list(requests()))
    assert all(any(limit in reply for reply in replies) for _, limit in requests())


def test_http_refuses_each_and_goes_on(store):
    headers = {"Content-Type": "application/json"}
    with Server(store.location, command=CAPPED) as server, httpx2.Client(trust_env=False) as http:
        url, packed = f"{server.url}/mcp", gzip.compress(bytes(1 << 20)) * 2048
        zipped = headers | {"Content-Encoding": "gzip"}
        assert http.post(url, content=packed, headers=zipped).is_client_error
        for body, limit in requests():
            assert limit in http.post(url, content=body, headers=headers, timeout=60).text

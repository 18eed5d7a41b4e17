"""Hooks, commands and agents' servers through the daemon, as multiples of Python's own start.

    python -m tests.benchmarks.daemon [FACTS [FOLDER]]

The store is a personal one, used from a repository that has a behavior map. A folder is kept, and
used again.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import psutil

from aidememo_mcp.daemon import control
from aidememo_store.base.caller import Caller
from aidememo_store.base.settings import personal_store
from aidememo_store.memory.facts.values import Draft
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from tests.benchmarks import prose
from tests.benchmarks.measuring import figure, heading, local_model, milliseconds, pieces, row
from tests.benchmarks.stdio import Server
from tests.benchmarks.sweep.shapes import give_vectors
from tests.helpers.history import git
from tests.helpers.maps import Mapper, shop_at
from tests.helpers.support import AIDEMEMO

ROUNDS, CALLS, AGENTS = 21, 200, 10
DIRECT = {"AIDEMEMO_NO_DAEMON": "1"}
BARE = [sys.executable, "-I", "-S", "-c", "pass"]


def fill(top, texts, seed):
    git(shop_at(top), "remote", "add", "origin", "https://example.com/team/shop.git")
    os.chdir(top)
    names = sorted({word for text in texts for word in prose.words_of(text)})[::5]
    drafts = [Draft(text, entities=[names[n % len(names)]]) for n, text in enumerate(texts)]
    with Store(personal_store()) as store:
        caller = store.at_home(Caller(actor_id="codex"), top)
        for batch in pieces(drafts, 10_000):
            store.facts.add_many(caller, batch)
        for text in texts[:3]:
            session = store.sessions.start(caller, text).session
            store.handoffs.dispatch(caller, Brief(session.id, "claude", focus=text))
        Mapper(store, top, caller).add(branch="main", verified=False)
        give_vectors(store, seed)
    for words in (
        "mcp-install --target claude --no-verify",
        "hook install",
        "hook install --guard",
    ):
        run([AIDEMEMO, *words.split()])


def run(command, given="", says="", **env):
    done = subprocess.run(
        command, input=given, capture_output=True, text=True, env=os.environ | env
    )
    assert done.returncode == 0 and says in done.stdout, done


def installed_hook(event):
    hooks = json.loads(Path("~/.claude/settings.json").expanduser().read_text())["hooks"]
    return hooks[event][0]["hooks"][0]["command"].split()


def one_shots(queries):
    """In turns, so that whatever else the machine does falls on all of them alike."""
    times, start, guard = defaultdict(list), *map(installed_hook, ("SessionStart", "PreToolUse"))
    for number, query in enumerate(queries):
        edit = {"hook_event_name": "PreToolUse", "session_id": "s", "tool_use_id": str(number)}
        edit |= {"tool_name": "Edit", "tool_input": {"file_path": "cart/total.py"}}
        cases = {
            ("Python's start", ""): [BARE],
            ("Session-start hook", "2.5"): [start, "", "handoffs for you"],
            ("The guard", "2.5"): [guard, json.dumps(edit)],
            ("`search`", "4.5"): [[AIDEMEMO, "search", query]],
            ("`context`", "4.5"): [[AIDEMEMO, "context"], "", "ecent"],
            ("`context TOPIC`", "4.5"): [[AIDEMEMO, "context", query], "", "ecent"],
            ("`fact add`", "4.5"): [[AIDEMEMO, "fact", "add", f"{query} {time.time()}"]],
            ("`handoff inbox`", "4.5"): [[AIDEMEMO, "handoff", "inbox", "--actor-id", "claude"]],
        }
        for case, arguments in cases.items():
            times[case].append(milliseconds(run, *arguments))
            # A hook's store is closed after its answer, which must not fall on the next case.
            time.sleep(0.02)
    return times


def start_up(cold):
    if cold:
        control.stop()
    with Server([AIDEMEMO, "mcp"]) as server:
        server.ask("ping")
        return server.start_up


def report(title, times):
    floor = median(times["Python's start", ""])
    heading(title, "", "ms", "Multiple", "Target")
    for (label, target), runs in times.items():
        row(label, figure(median(runs)), f"{median(runs) / floor:.1f}", target)


def relay_cost(queries):
    times = defaultdict(list)
    with Server([AIDEMEMO, "mcp"]) as relayed, Server([AIDEMEMO, "mcp"], DIRECT) as direct:
        for server in (relayed, direct):
            server.call("aidememo_search", {"query": "warm up"})
        time.sleep(5)
        for some in pieces(queries, 20):
            for server in (relayed, direct):
                times[server] += server.times("aidememo_search", "query", some)
        return median(times[relayed]), median(times[direct])


def megabytes_of_agents(queries, env):
    control.stop()
    with ExitStack() as stack:
        servers = [stack.enter_context(Server([AIDEMEMO, "mcp"], env)) for _ in range(AGENTS)]
        for server, query in zip(servers, queries, strict=False):
            assert '"hybrid"' in server.call("aidememo_search", {"query": query})
        time.sleep(10)
        pids = [server.process.pid for server in servers] + [one.pid for one in control.running()]
        return sum(psutil.Process(pid).memory_full_info().pss for pid in pids) / 2**20


def measure(queries):
    run([AIDEMEMO, "daemon", "start"])
    one_shots(queries[-2:])
    report("With no agent connected", one_shots(queries[:ROUNDS]))
    with Server([AIDEMEMO, "mcp"]) as agent:
        agent.call("aidememo_search", {"query": "warm up"})
        time.sleep(5)
        report("While an agent has the store open", one_shots(queries[ROUNDS : 2 * ROUNDS]))
    times = defaultdict(list)
    for label, target, cold in (("With the daemon", "5", False), ("With none yet", "15", True)):
        for _ in range(ROUNDS // 2):
            times["Python's start", ""].append(milliseconds(run, BARE))
            times[label, target].append(start_up(cold))
            time.sleep(0.3)
    report("`aidememo mcp`, spawn to `tools/list`", times)
    heading("Agents", "", "Through the daemon", "Without it", "Target")
    row("A search, ms", *map(figure, relay_cost(queries)), "1 more")
    megabytes = (megabytes_of_agents(queries, env) for env in ({}, DIRECT))
    row(f"{AGENTS} after a search each, summed PSS, MB", *map(figure, megabytes), "450")


def main(count=100_000, folder=None):
    seed, model = random.randrange(1_000_000), local_model()
    texts = prose.facts(int(count), seed)
    with tempfile.TemporaryDirectory() as temporary:
        for name in [one for one in os.environ if one.startswith(("AIDEMEMO_", "CLAUDE_"))]:
            del os.environ[name]
        (home := Path(folder or temporary).resolve()).mkdir(exist_ok=True)
        os.environ.update(model, HOME=str(home))
        if not (top := home / "shop").exists():
            fill(top, texts, seed)
        os.chdir(top)
        print(f"\nThe daemon at {int(count):,} facts, medians, seed {seed}")
        try:
            measure(prose.queries(texts, CALLS, seed))
        finally:
            control.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])

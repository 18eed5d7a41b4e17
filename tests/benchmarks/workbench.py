"""The workbench on a real pseudo-terminal, beside Posting.

python -m tests.benchmarks.workbench [SIZE ...]
"""

import itertools
import multiprocessing
import os
import random
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pexpect

from aidememo_agent import AideMemoClient
from tests.benchmarks import prose
from tests.benchmarks.measuring import (
    PEERS,
    embed,
    figure,
    heading,
    local_model,
    pieces,
    row,
    spread,
)
from tests.helpers.support import AIDEMEMO
from tests.helpers.terminal import KEYS

SIZES = (1_000, 100_000)
HANDOFFS, LONG_SESSION, WRITES_PER_SECOND = 20, 2000, 200
# Longer than any gap within one redraw, and shorter than the pause before the totals line.
QUIET_SECONDS = 0.15
NEWEST, FOCUS = "Zebra crossing is the newest fact", "Quokka"


class Screen:
    """Reads raw output, since a terminal emulator's own time would be counted."""

    def __init__(self, command, env):
        kept = {name: value for name, value in os.environ.items() if name.endswith("PATH")}
        env = {**kept, "TERM": "xterm-256color", "LANG": "C.UTF-8", **env}
        env["AIDEMEMO_NO_DAEMON"] = "1"
        self.start = time.perf_counter()
        self.process = pexpect.spawn(str(command[0]), command[1:], dimensions=(40, 140), env=env)
        self.process.delaybeforesend = self.process.delayafterread = None
        self.output = b""

    def press(self, key):
        self.start, self.output = time.perf_counter(), b""
        self.process.send(KEYS.get(key, key))

    def until(self, text):
        """Milliseconds from the start or the last key until the text is drawn."""
        while text.encode() not in self.output:
            assert time.perf_counter() - self.start < 30, f"{text} was never drawn"
            self.output += self.process.read_nonblocking(1 << 20, 60)
        return (time.perf_counter() - self.start) * 1000

    def settled(self, quiet=QUIET_SECONDS):
        """Milliseconds until the last thing that it draws."""
        last = time.perf_counter()
        try:
            while True:
                self.process.read_nonblocking(1 << 20, quiet)
                last = time.perf_counter()
        except pexpect.TIMEOUT:
            return (last - self.start) * 1000

    def after(self, key):
        self.press(key)
        # Waits for the first output, so that a key which draws nothing is no quick one.
        self.process.read_nonblocking(1 << 20, 10)
        return self.settled()

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.close(force=True)


def install_posting():
    venv = PEERS / "posting"
    if not (venv / "bin/posting").exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([venv / "bin/pip", "install", "-q", "posting"], check=True)
    return venv / "bin/posting"


def with_diagram(text):
    words = re.findall(r"[a-z]{4,}", text)[:6] or ["empty"]
    edges = "\n".join(f"  {a} --> {b}" for a, b in itertools.pairwise(["start", *words]))
    return f"{text}\n\n```mermaid\nflowchart TD\n{edges}\n```"


def fill(store, texts):
    """Sessions of 50 facts, the last few handed off, and one long one with diagrams among those."""
    long = min(LONG_SESSION, len(texts) // 5)
    drawn = [with_diagram(text) if n % 40 == 1 else text for n, text in enumerate(texts[:long])]
    sessions = [*pieces(texts[long:], 50), drawn]
    with AideMemoClient(store, source_id="bench", actor_id="agent") as client:
        for left, some in zip(range(len(sessions), 0, -1), sessions, strict=True):
            session = client.workflow_start(some[0], bm25_only=True)["session_id"]
            about = {"session_id": session, "entities": [f"service-{left % 40}"]}
            client.fact_add_many({"content": text, **about} for text in some[1:])
            if left <= HANDOFFS:
                client.handoff_packet(
                    session, to_actor="oncall", focus=f"{FOCUS} {some[1][:200]}", dispatch=True
                )
        client.fact_add(NEWEST)
    embed(store, **local_model())


def keep_writing(store, texts):
    with AideMemoClient(store, source_id="bench", actor_id="busy") as client:
        start = time.perf_counter()
        for count, text in enumerate(texts, 1):
            client.fact_add(text)
            time.sleep(max(start + count / WRITES_PER_SECOND - time.perf_counter(), 0))


def start_up(size, ours, posting, env):
    frames, rows, theirs = [], [], []
    for _ in range(9):
        with Screen(ours, env) as screen:
            frames.append(screen.until("Handoffs"))
            rows.append(max(screen.until(NEWEST), screen.until(FOCUS)))
        with Screen([posting], env) as screen:
            theirs.append(screen.until("Collection"))
    for label, times in (("First frame", frames), ("Real rows", rows)):
        share = f"{median(times) / median(theirs):.2f} of Posting's {spread(theirs)}"
        row(label, f"{size:,}", spread(times), share)


def in_use(size, screen, store, queries, fresh):
    def report(label, times):
        row(label, f"{size:,}", spread(times), "")

    screen.until("●")
    # Time for the model and the vectors to load, which draws nothing.
    time.sleep(10)
    screen.settled()
    before = screen.cpu_seconds()
    screen.settled(quiet=10)
    row("Idle CPU, %", f"{size:,}", figure((screen.cpu_seconds() - before) * 10), "")
    report("Switching canvas", [screen.after("down") for _ in range(HANDOFFS - 1)])
    there_and_back = [screen.after(key) for key in ["up", "down"] * 10]
    report("Switching to the long session", there_and_back[1::2])
    screen.after("2")
    screen.settled(quiet=1)
    report("A page of the long session", [screen.after("pagedown") for _ in range(30)])
    screen.after("3")
    report("Cursor movement", [screen.after(key) for key in ["down"] * 40 + ["up"] * 40])
    screen.after("1")
    with AideMemoClient(store, source_id="bench") as client:
        times = []
        for number in range(20):
            time.sleep(random.random() / 5)
            client.fact_add(marker := f"marker{number}x")
            screen.press("")
            times.append(screen.until(marker))
            screen.settled()
    report("Another process's write on screen", times)
    screen.after("3")
    screen.after("/")
    times = []
    for query in queries[:12]:
        times += [screen.after(letter) for letter in query]
        screen.after("\x15")
    report("Keystroke to results", times)

    writer = multiprocessing.Process(target=keep_writing, args=(store, fresh))
    writer.start()
    time.sleep(2)
    times = []
    for query in queries[12:20]:
        for length, letter in enumerate(query, 1):
            screen.press(letter)
            if length > 3 and letter != " ":
                times.append(screen.until(query[:length]))
            time.sleep(0.1)
        screen.press("\x15")
        screen.until("newest first")
    assert writer.is_alive()
    writer.terminate()
    report(f"Keystroke to its echo, under {WRITES_PER_SECOND} writes a second", times)


def main(sizes):
    posting, seed = install_posting(), random.randrange(1_000_000)
    heading(f"Median ms (95th percentile), seed {seed}", "Action", "Facts", "Ours", "Compared")
    for size in sizes:
        texts = prose.facts(size + 15_000, seed)
        with TemporaryDirectory() as home:
            store = f"{home}/bench.sqlite"
            fill(store, texts[:size])
            env = {"HOME": home, "AIDEMEMO_STORE": store, **local_model()}
            subprocess.run(
                [AIDEMEMO, "config", "set", "workbench.port", "0"],
                env=env,
                check=True,
                capture_output=True,
            )
            ours = [AIDEMEMO]
            start_up(size, ours, posting, env)
            with Screen(ours, env) as screen:
                in_use(size, screen, store, prose.queries(texts[:size], 20, seed), texts[size:])


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or SIZES)

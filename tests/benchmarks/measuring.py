"""Timing, memory and tables."""

import os
import re
import subprocess
import time
from pathlib import Path
from statistics import median

from aidememo_store.base.settings import DEFAULT_MODEL
from aidememo_store.search.meaning.model import Model
from tests.helpers.support import AIDEMEMO

CHECKOUT = Path(__file__).parents[2]
# Peers are installed here once.
PEERS = CHECKOUT / ".venv" / "peers"
# A process is timed and weighed on its own. The benchmarks of the daemon undo this.
os.environ["AIDEMEMO_NO_DAEMON"] = "1"


def pieces(items, size):
    return [items[start : start + size] for start in range(0, len(items), size)]


def local_model():
    """The default model by its folder, for a process whose HOME has no copy."""
    return {"AIDEMEMO_MODEL": str(Model.locate(DEFAULT_MODEL, download=True))}


def embed(store, **settings):
    """Give the settings of whoever will read it: vectors under another model name are redone."""
    command = [AIDEMEMO, "--store", store, "vector-rebuild"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | settings)


def milliseconds(operation, *arguments):
    start = time.perf_counter()
    operation(*arguments)
    return (time.perf_counter() - start) * 1000


def peak_megabytes(pid="self"):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def spread(times):
    """The median, with the 95th percentile in brackets."""
    return f"{figure(median(times))} ({figure(sorted(times)[len(times) * 95 // 100])})"


def compared(ours, theirs):
    if not theirs:
        return spread(ours), "", ""
    return spread(ours), spread(theirs), f"{figure(median(theirs) / median(ours))}x"


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(title, *columns):
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))

"""`kill -9` at random moments: python -m tests.faults.crashes [KIND ...] [--times N].

Each victim is a fork of this process, so that no kill is spent on imports.
"""

import argparse
import fcntl
import io
import os
import random
import shutil
import signal
import time
import traceback
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from aidememo_agent import AideMemoClient
from aidememo_store.backups.creating import create_backup
from aidememo_store.db.backup_manifest import read_manifest, verify
from aidememo_store.memory.facts.values import RETIRED_TOO, Draft
from aidememo_store.store import Store
from aidememo_tui.cli.running import run
from tests.benchmarks.measuring import heading, row
from tests.formats.files import unpack
from tests.formats.first import FIRST, dump
from tests.helpers.original import OriginalFile, fact
from tests.helpers.support import ANYONE, exported

STORE = Path("live", "memory.sqlite")
ARRIVING, BATCH = 200, 5
# SQLite's writer locks this byte of the -shm file.
WRITE_LOCK = 120


def aidememo(*words):
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as errors:
        assert run(["--store", str(STORE), *map(str, words)]) == 0, errors.getvalue()


def filled(path, name, size):
    store = Store(Path(path).absolute())
    drafts = [Draft(f"{name} fact {n}", entities=[f"Service {n % 7}"]) for n in range(size)]
    store.facts.add_many(ANYONE, drafts)
    return store


def texts(path=STORE):
    """Of a store that opens and passes all of doctor's checks."""
    with Store(path.absolute()) as store:
        store.take_notices()
        assert store.upkeep.integrity.verify(ANYONE) == []
        return {fact.content for fact in store.facts.newest(ANYONE, RETIRED_TOO)}


class Writes:
    """One store takes every kill, so each victim begins by recovering from the last."""

    rounds = 50

    def __init__(self):
        self._acknowledged, self._round = set(), 0

    def set_up(self):
        self._round += 1

    def operate(self, acknowledge):
        with AideMemoClient(STORE) as client:
            for n in range(8):
                name = f"Batch {self._round} {n}"
                client.fact_add_many(
                    [{"content": f"{name} part {m}", "entities": ["Redis"]} for m in range(BATCH)]
                )
                acknowledge(name)

    def check(self, acknowledged):
        self._acknowledged.update(acknowledged)
        batches = Counter(text.partition(" part ")[0] for text in texts())
        assert set(batches.values()) <= {BATCH}, "half a batch"
        assert batches.keys() >= self._acknowledged, "an acknowledged write is lost"


class Command:
    """It leaves the store as it was or as it would be, and running it again finishes it."""

    rounds = 30
    words = ()

    def __init__(self):
        self._start, self._before, self._after = Path("start"), None, None
        self._start.mkdir()
        self.prepare(self._start / STORE.name)

    def prepare(self, path):
        filled(path, "Earlier", 20).close()

    def set_up(self):
        shutil.rmtree(STORE.parent, ignore_errors=True)
        shutil.copytree(self._start, STORE.parent)

    def operate(self, acknowledge):
        aidememo(*self.words)
        acknowledge("done")

    def check(self, acknowledged):
        found = texts()
        if self._after is None:
            self._after = found
            self.set_up()
            self._before = texts()
        elif found != self._after:
            assert not acknowledged, "an acknowledged command is lost"
            assert found == self._before, "it is half done"
            aidememo(*self.words)
            assert texts() == self._after


class Imports(Command):
    words = "import", "export.jsonl"

    def prepare(self, path):
        super().prepare(path)
        with filled("other.sqlite", "Arriving", ARRIVING) as other:
            Path("export.jsonl").write_bytes(exported(other))


class Merges(Command):
    words = "branch", "merge", "shared"

    def prepare(self, path):
        super().prepare(path)
        for name in ("one", "two"):
            with filled(f"{name}.sqlite", name, ARRIVING // 2) as other:
                other.transfer.branches.push(ANYONE, "shared", name)


class Creations(Command):
    words = "fact", "add", "The first"

    def prepare(self, path):
        """There is no store yet."""


class Adoptions(Command):
    """The first opening of an AideMemo file. Any later opening finishes it."""

    words = ("stats",)

    def prepare(self, path):
        original = OriginalFile(path)
        for n in range(ARRIVING):
            original.put("facts", fact(f"Original fact {n}"))
        self._original, self._contents = original, original.contents()

    def check(self, acknowledged):
        super().check(acknowledged)
        self._original.path = STORE
        assert self._original.contents() == self._contents, "AideMemo's tables have changed"


class Restores(Command):
    def prepare(self, path):
        super().prepare(path)
        with filled("other.sqlite", "Backed up", ARRIVING) as other:
            backup = create_backup(other.location, "backups").destination
        self.words = "backup", "restore", backup, "--force"

    def check(self, acknowledged):
        super().check(acknowledged)
        for aside in STORE.parent.glob("*.before-restore-" + "?" * 26):
            assert texts(aside) == self._before, "the old store was not kept whole"


class Upgrades:
    """The first opening of a format 1 store. Any later opening finishes it."""

    rounds = 30

    def __init__(self):
        self._start = unpack(FIRST, Path("start")) / "store.sqlite"
        self._before, self._after = dump(self._start), None

    def set_up(self):
        shutil.rmtree(STORE.parent, ignore_errors=True)
        STORE.parent.mkdir()
        shutil.copy(self._start, STORE)

    def operate(self, acknowledge):
        aidememo("stats")
        acknowledge("done")

    def check(self, acknowledged):
        left = dump(STORE)
        if left["am_format"] == self._before["am_format"]:
            assert not acknowledged, "an acknowledged upgrade is lost"
            assert left == self._before, "it is half done"
        self._after = self._after or texts()
        assert texts() == self._after
        [backup] = STORE.parent.glob("*.before-format-*")
        file = backup / "wiki.sqlite"
        verify(file, read_manifest(backup)["database"], file)
        assert dump(file) == self._before, "the backup is not the old store"


KINDS = {
    kind.__name__.lower(): kind
    for kind in (Writes, Imports, Merges, Creations, Adoptions, Restores, Upgrades)
}


def is_writing():
    try:
        with Path(f"{STORE}-shm").open("rb") as shared:
            fcntl.lockf(shared, fcntl.LOCK_SH | fcntl.LOCK_NB, 1, WRITE_LOCK)
    except (BlockingIOError, PermissionError):
        return True
    except FileNotFoundError:
        pass
    return False


def attempt(kind, seconds):
    """Returns whether the kill came before the end, and whether it came inside a transaction."""
    kind.set_up()
    reading, writing = os.pipe()
    if not (pid := os.fork()):
        try:
            kind.operate(lambda what: os.write(writing, f"{what}\n".encode()))
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    os.close(writing)
    time.sleep(seconds)
    # Stopped first, only to see where it has got to.
    os.kill(pid, signal.SIGSTOP)
    status, was_writing = os.waitpid(pid, os.WUNTRACED)[1], is_writing()
    if was_killed := os.WIFSTOPPED(status):
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
    assert was_killed or status == 0, "the operation failed by itself"
    with open(reading, encoding="utf-8") as pipe:  # noqa: PTH123
        kind.check(pipe.read().splitlines())
    return was_killed, was_writing


def crash(kind, rounds):
    """Returns how many kills came inside a transaction, and how many attempts came too late."""
    for _ in range(2):
        kind.set_up()
        began, acknowledged = time.monotonic(), []
        kind.operate(acknowledged.append)
        span = time.monotonic() - began
        kind.check(acknowledged)
    chance, kills, inside, late = random.Random(9), 0, 0, 0
    while kills < rounds:
        was_killed, was_writing = attempt(kind, chance.uniform(0.1, 1) * span)
        kills, inside, late = kills + was_killed, inside + was_writing, late + (not was_killed)
        # The span follows the machine's load, so that kills reach the commit and few come after.
        span *= 1.03 if was_killed else 0.85
    return inside, late


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=KINDS, help=", ".join(KINDS))
    parser.add_argument("--times", type=int, default=1, help="multiplies the rounds")
    options = parser.parse_args()
    heading("kill -9", "During", "Kills", "Holding the write lock", "Too late, so repeated")
    for name in options.kinds:
        with TemporaryDirectory() as folder:
            os.chdir(folder)
            os.environ.update(HOME=folder, AIDEMEMO_MODEL="off")
            rounds = KINDS[name].rounds * options.times
            row(name, rounds, *crash(KINDS[name](), rounds))


if __name__ == "__main__":
    main()

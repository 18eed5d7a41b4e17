"""Times `import --from` on 100,000 records of each format, and its rerun."""

import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.helpers.support import AIDEMEMO

RECORDS = 100_000


def memories():
    chance = random.Random(1)
    for number in range(RECORDS):
        yield {
            "id": f"{chance.getrandbits(128):032x}",
            "content": " ".join(f"word{chance.randrange(20_000)}" for _ in range(20)),
            "agent_id": f"agent{number % 5}",
            "scope": "global" if number % 2 else "agent-private",
            "created_at": "2026-03-01T10:00:00+00:00",
            "bullet_helpful": 0 if number % 4 else 3,
        }


def write_inputs(folder):
    with (folder / "export.json").open("w") as file:
        file.write('{"memories": [')
        file.writelines(f"{',' * bool(n)}\n{json.dumps(one)}" for n, one in enumerate(memories()))
        file.write("]}")
    with closing(sqlite3.connect(folder / "memory.db")) as db, db:
        db.execute(f"CREATE TABLE memories ({', '.join(next(memories()))})")
        rows = (list(one.values()) for one in memories())
        db.executemany("INSERT INTO memories VALUES (?, ?, ?, ?, ?, ?)", rows)
    (folder / "capsules").mkdir()
    for number, one in enumerate(memories()):
        text = f"---\ntitle: Capsule {number}\ndomain_tags: redis\n---\n{one['content']}\n"
        (folder / "capsules" / f"{one['id']}.md").write_text(text)


def main():
    with tempfile.TemporaryDirectory() as name:
        write_inputs(Path(name))
        env = {"HOME": name, "AIDEMEMO_MODEL": "off"}
        for tool, path in (("aegis", "export.json"), ("aegis", "memory.db"), ("ai-kb", "capsules")):
            for attempt in ("first", "rerun"):
                command = [AIDEMEMO, "--store", f"{path}.sqlite", "import", "--from", tool, path]
                started = time.perf_counter()
                with subprocess.Popen(command, cwd=name, env=env, stdout=sys.stderr) as child:
                    _, status, used = os.wait4(child.pid, 0)
                assert status == 0
                took, cpu = time.perf_counter() - started, used.ru_utime + used.ru_stime
                print(f"{path} {attempt}: {took:.1f} s, {cpu:.1f} s CPU, {used.ru_maxrss >> 10} MB")


if __name__ == "__main__":
    main()

"""Recall@10 on conversations of LoCoMo (Maharana et al., ACL 2024), through the SDK.

    python -m tests.benchmarks.recall TASKS.jsonl

Each line is a task: `conversation`, `kind`, `facts` (`content`, `entity`, `session`,
`observed_at`, `covers`) and `questions` (`question`, `evidence`).
"""

import json
import sys
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from aidememo_agent import AideMemoClient
from tests.benchmarks.measuring import embed


def load(client, task):
    """Into a source of its own. Returns the turns that each stored fact covers."""
    source_id, covers = f"{task['conversation']}-{task['kind']}", defaultdict(set)
    for number, run in groupby(task["facts"], lambda fact: fact["session"]):
        facts = list(run)
        session = client.workflow_start(f"Session {number}", source_id=source_id, bm25_only=True)
        shared = {"fact_type": "note", "source_id": source_id, "session_id": session["session_id"]}
        items = [
            {"content": f["content"], "entities": [f["entity"]], "observed_at": f["observed_at"]}
            for f in facts
        ]
        for fact_id, fact in zip(
            client.fact_add_many(i | shared for i in items), facts, strict=True
        ):
            covers[fact_id].update(fact["covers"])
    return source_id, covers


def score(client, tasks, loaded, bm25_only):
    """The mean recall for each kind of task."""
    recalls = defaultdict(list)
    for task, (source_id, covers) in zip(tasks, loaded, strict=True):
        for asked in task["questions"]:
            hits = client.search(asked["question"], 10, source_id, bm25_only=bm25_only)
            found = set().union(*(covers[hit["fact_id"]] for hit in hits))
            evidence = set(asked["evidence"])
            recalls[task["kind"]].append(len(evidence & found) / len(evidence))
    return {kind: round(mean(values), 3) for kind, values in recalls.items()}


def main(path):
    tasks = [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]
    with TemporaryDirectory() as folder, AideMemoClient(f"{folder}/recall.sqlite") as client:
        loaded = [load(client, task) for task in tasks]
        print("keywords only:", score(client, tasks, loaded, bm25_only=True))
        embed(client.store_path)
        print("default:      ", score(client, tasks, loaded, bm25_only=False))


if __name__ == "__main__":
    main(sys.argv[1])

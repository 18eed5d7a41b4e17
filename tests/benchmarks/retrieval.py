"""How often a relevant fact is among the first hits, on long chats and bug reports.

    python -m tests.benchmarks.retrieval STORES.jsonl.gz

Each line is a store: `set`, `store`, `facts` (`id`, `text`, and where known `session`, `date`,
`entities`) and `queries` (`query`, `relevant`, and for a value that was updated `stale`).
"""

import gzip
import json
import sys
from collections import defaultdict
from functools import partial
from itertools import groupby
from statistics import mean
from tempfile import TemporaryDirectory

from aidememo_agent import AideMemoClient
from tests.benchmarks.known_item import plain_bm25
from tests.benchmarks.measuring import embed, heading, row

DEPTH = 100


def source_of(store):
    return f"{store['set']}-{store['store']}".lower()


def load(client, store):
    """Into a source of its own. Returns the ids in the data that each stored fact stands for."""
    source_id, ids = source_of(store), defaultdict(set)
    for number, run in groupby(store["facts"], lambda fact: fact.get("session")):
        facts, shared = list(run), {"source_id": source_id}
        if number is not None:
            started = client.workflow_start(f"Session {number}", bm25_only=True, **shared)
            shared["session_id"] = started["session_id"]
        items = [
            {"content": f["text"], "entities": f.get("entities", []), "observed_at": f.get("date")}
            for f in facts
        ]
        stored = client.fact_add_many(item | shared for item in items)
        for fact_id, fact in zip(stored, facts, strict=True):
            ids[fact_id].add(fact["id"])
    return ids


def plain(store):
    ids = defaultdict(set)
    for fact in store["facts"]:
        ids[fact["text"]].add(fact["id"])
    search = plain_bm25(ids, DEPTH)
    return lambda query: [ids[text] for text in search(query)]


def ours(client, loaded, store, bm25_only):
    source_id = source_of(store)
    search = partial(client.search, limit=DEPTH, source_id=source_id, bm25_only=bm25_only)
    return lambda query: [loaded[source_id][hit["fact_id"]] for hit in search(query)]


def first_rank(found, wanted):
    return next((rank for rank, ids in enumerate(found) if ids.intersection(wanted)), DEPTH)


def report(name, stores, engine):
    """A row for each set. An update counts if its fact outranks every stale one."""
    ranks, updates = defaultdict(list), defaultdict(list)
    for store in stores:
        search = engine(store)
        for asked in store["queries"]:
            found = search(asked["query"])
            ranks[store["set"]].append(rank := first_rank(found, asked["relevant"]))
            if asked.get("stale"):
                updates[store["set"]].append(rank < first_rank(found, asked["stale"]))
    for kind, some in ranks.items():
        hits = (f"{mean(rank < k for rank in some):.3f}" for k in (1, 10))
        row(kind, name, *hits, f"{mean(updates[kind]):.2f}" if updates[kind] else "")


def main(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        stores = list(map(json.loads, lines))
    with TemporaryDirectory() as folder, AideMemoClient(f"{folder}/retrieval.sqlite") as client:
        loaded = {source_of(store): load(client, store) for store in stores}
        heading("Retrieval", "Set", "Engine", "hit@1", "hit@10", "New before old")
        report("Plain BM25", stores, plain)
        report("Keywords", stores, partial(ours, client, loaded, bm25_only=True))
        embed(client.store_path)
        report("Default", stores, partial(ours, client, loaded, bm25_only=False))


if __name__ == "__main__":
    main(sys.argv[1])

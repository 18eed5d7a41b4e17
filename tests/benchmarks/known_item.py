"""Finds a known fact from a few of its words, among unrelated facts in sessions.

python -m tests.benchmarks.known_item
"""

import random
import re
import sqlite3
import string
from tempfile import TemporaryDirectory

from aidememo_agent import AideMemoClient
from tests.benchmarks import prose
from tests.benchmarks.measuring import embed, heading, pieces, row

FACTS, QUERIES, PER_SESSION = 10_000, 2_000, 25


def with_a_typo(words, chance):
    """One letter of one longer word is dropped, added, replaced or swapped with the next."""
    place = chance.choice([n for n, word in enumerate(words) if len(word) >= 5])
    word, letter = words[place], chance.choice(string.ascii_lowercase)
    cut = chance.randrange(len(word) - 1)
    head, tail = word[:cut], word[cut:]
    typos = tail[1:], letter + tail, letter + tail[1:], tail[1] + tail[0] + tail[2:]
    typo = head + chance.choice([typo for typo in typos if typo != tail])
    return [*words[:place], typo, *words[place + 1 :]]


def known_items(texts, chance):
    """Three or four words of a fact, in its order; and the same with a typo."""
    while True:
        text = chance.choice(texts)
        if len(words := prose.words_of(text)) >= 5:
            places = sorted(chance.sample(range(len(words)), chance.randint(3, 4)))
            if max(map(len, chosen := [words[place] for place in places])) >= 5:
                yield text, " ".join(chosen), " ".join(with_a_typo(chosen, chance))


def plain_bm25(texts, limit=10):
    """SQLite's own BM25, with Porter stemming."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE t USING fts5(text, tokenize=porter)")
    db.executemany("INSERT INTO t VALUES (?)", zip(texts))

    def search(query):
        anything = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        rows = db.execute("SELECT text FROM t(?) ORDER BY rank LIMIT ?", [anything, limit])
        return [text for (text,) in rows]

    return search


def main():
    seed = random.randrange(1_000_000)
    texts = prose.facts(FACTS, seed)
    items = known_items(texts, random.Random(seed))
    cases = [next(items) for _ in range(QUERIES)]
    with TemporaryDirectory() as folder, AideMemoClient(f"{folder}/known.sqlite") as client:
        for number, some in enumerate(pieces(texts, PER_SESSION)):
            session = client.workflow_start(f"Session {number}", bm25_only=True)["session_id"]
            client.fact_add_many({"content": text, "session_id": session} for text in some)
        embed(client.store_path)

        def ours(bm25_only):
            return lambda q: [hit["content"] for hit in client.search(q, bm25_only=bm25_only)]

        engines = {"Plain BM25": plain_bm25(texts), "Keywords": ours(True), "Default": ours(False)}
        heading(f"Known items, seed {seed}", "Engine", "Top 1", "Top 10", "Top 10 with a typo")
        for name, search in engines.items():
            first = ten = ten_with_typo = 0
            for text, clean, mistyped in cases:
                found = search(clean)
                first, ten = first + (found[:1] == [text]), ten + (text in found)
                ten_with_typo += text in search(mistyped)
            row(name, *(f"{count / QUERIES:.3f}" for count in (first, ten, ten_with_typo)))


if __name__ == "__main__":
    main()

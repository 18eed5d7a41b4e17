"""Runs one job from stdin through the SDK, and prints each operation's milliseconds."""

import json
import sys

# Imports are set aside for both sides, and the store loads these on first use.
from aidememo_agent import AideMemoClient
from tests.benchmarks.measuring import milliseconds, peak_megabytes


class Operations:
    def __init__(self, job):
        self.job = job
        if "first" not in job["steps"]:
            self.open()

    def open(self):
        self.client = AideMemoClient(self.job["store"], source_id="bench")

    def batch(self, texts):
        self.client.fact_add_many([{"content": text} for text in texts])

    def sessions(self, texts):
        """As agents write: in a session, about an entity."""
        session = self.client.workflow_start(texts[0], bm25_only=True)["session_id"]
        about = {"session_id": session, "entities": [f"service-{len(texts[0])}"]}
        self.client.fact_add_many([{"content": text, **about} for text in texts[1:]])

    def first(self, query):
        self.open()
        self.search(query)

    def search(self, query):
        self.client.search(query, bm25_only=True)

    def add(self, text):
        self.client.fact_add(text)

    def turn(self, text_and_query):
        self.add(text_and_query[0])
        self.search(text_and_query[1])

    def workflow(self, title):
        self.client.workflow_start(title, bm25_only=True)

    def sum(self, expected):
        result = self.client.aggregate("invoice", "sum_currency")
        assert result["matched"] == expected, result["matched"]


if __name__ == "__main__":
    job = json.load(sys.stdin)
    operations = Operations(job)
    times = {
        name: [milliseconds(getattr(operations, name), given) for given in inputs]
        for name, inputs in job["steps"].items()
    }
    print(json.dumps({"times": times, "peak": peak_megabytes()}))

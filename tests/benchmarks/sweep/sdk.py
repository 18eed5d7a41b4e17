"""Every public method of the SDK's two classes."""

import inspect
from functools import partial

from aidememo_agent import AideMemoClient, Memory
from aidememo_mcp.tools.catalog import TOOLS
from tests.benchmarks.sweep.cases import Case, listed
from tests.benchmarks.sweep.shapes import HUB

_ROWS = [{"id": str(n), "content": "{text}", "entities": [HUB]} for n in range(100)]
_ITEMS = [{"content": f"{{text}} {n}"} for n in range(100)]
# By method, else by parameter.
_ARGUMENTS = {
    "branch_push": {"branch": "{name}", "destination": "{place}"},
    "branch_merge": {"source": "{pushed}"},
    "fact_get": {"id": "{edited}"},
    "fact_share": {"id": "{private}", "visibility": "source"},
    "curate_undo": {"number": lambda world: world.curated()},
    "handoff_accept": {"handoff_id": "{pending}"},
    "handoff_answer": {"handoff_id": "{asked}"},
    **{f"handoff_{step}": {"handoff_id": "{returned}"} for step in ("approve", "reject")},
    **{f"handoff_{step}": {"handoff_id": "{taken}"} for step in ("cancel", "release")},
    **{
        method: {"session_id": "{long_session}"}
        for method in ("handoff", "handoff_packet", "session_canvas")
    },
}
_VALUES = {
    **dict.fromkeys(["query", "topic"], "{query}"),
    **{name: ["{query}", "{query2}"] for name in ("queries", "topics")},
    **dict.fromkeys(["content", "title", "answer", "question", "reason"], "{text}"),
    **dict.fromkeys(["items", "observations"], _ITEMS),
    "requests": [{"query": "{query}"}],
    "rows": _ROWS,
    "batches": [{"hits": _ROWS}],
    "keys": ["entities"],
    "entity": HUB,
    "fact_id": "{fact}",
    "vote": "helpful",
    "source_id": "shop",
    "handoff_id": "{held}",
    "result_fact_id": "{evidence}",
    "outcome": "succeeded",
}
_BULK = {"branch_push", "doctor", "lint", "curate"}


def cases(world, stack):
    def prepare(subject, name, arguments):
        if name == "close":
            return Memory.open().close
        method = getattr(subject, name)
        if name == "call":
            return partial(method, TOOLS["aidememo_recent"])
        needed = [
            one.name
            for one in inspect.signature(method).parameters.values()
            if one.default is one.empty and one.kind is not one.VAR_KEYWORD
        ]
        given = {key: _VALUES.get(key) for key in needed} | arguments
        return partial(method, **world.fill(given))

    subjects = stack.enter_context(AideMemoClient()), stack.enter_context(Memory.open())
    methods = [
        [name for name, _ in inspect.getmembers(type(one), callable) if not name.startswith("_")]
        for one in subjects
    ]
    arguments = dict(listed(sorted(set().union(*methods)), _ARGUMENTS, {}))
    for subject, names in zip(subjects, methods, strict=True):
        for name in names:
            ready = partial(prepare, subject, name, arguments[name])
            yield Case(f"{type(subject).__name__}.{name}", ready, name in _BULK)

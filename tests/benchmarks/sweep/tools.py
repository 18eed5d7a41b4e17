"""Every tool and action, through a real `aidememo mcp`."""

from functools import partial

from aidememo_mcp.tools.catalog import TOOLS
from tests.benchmarks.stdio import Server
from tests.benchmarks.sweep.cases import Case, listed
from tests.benchmarks.sweep.shapes import HUB, RECEIVER
from tests.helpers.support import AIDEMEMO
from tests.mcp.probing import actions_of

_LONG = {"session": "{long_session}"}
_PROGRESS = {"session_id": "{long_session}"}
_ARGUMENTS = {
    "workflow_start": {"title": "{text}"},
    "context: topic": {"topic": "{query}"},
    "context: text": {"topic": "{query}", "format": "text", "all": True},
    "context: hub": {"topic": HUB},
    "query": {"topic": "{query}"},
    "query: hub": {"topic": HUB},
    "query: by entity": {"topic": HUB, "level": "entity"},
    "query: by session": {"topic": "{query}", "level": "session"},
    "search": {"query": "{query}"},
    "search: hub": {"query": f"{HUB} {{query}}"},
    "search: within the hub": {"query": "{query}", "entity": HUB},
    "search: since": {"query": "{query}", "since": "30d"},
    "search: type": {"query": "{query}", "fact_type": "lesson"},
    "search: file": {"query": "{query}", "file": "src/cart.py"},
    "search: CJK": {"query": "一丁丂七"},
    "search: typo": {"query": "{name} upstrem"},
    "aggregate": {"query": "{query}"},
    "aggregate: money": {"query": "downtime", "op": "sum_currency"},
    "aggregate: count all": {"query": "*"},
    "session_canvas": _LONG,
    "handoff": {**_LONG, "to_actor": RECEIVER, "dispatch": True},
    **{f"handoff_inbox {a}": {"handoff_id": "{pending}"} for a in ("show", "status", "accept")},
    **{
        f"handoff_inbox {action}": {"handoff_id": handoff, "text": "{text}"}
        for handoff, actions in {
            "{held}": "heartbeat complete decline ask",
            "{asked}": "answer",
            "{returned}": "approve reject",
            "{taken}": "cancel release",
        }.items()
        for action in actions.split()
    },
    "handoff_inbox return": {
        "handoff_id": "{held}",
        "result_fact_id": "{evidence}",
        "outcome": "succeeded",
    },
    "fact_add": {"content": "{text}", "entities": [HUB, "{name}"]},
    "fact_add_many": {"items": [{"content": f"{{text}} {n}"} for n in range(100)]},
    "fact_get": {"id": "{edited}"},
    "fact_list: hub": {"entity": HUB},
    "fact_list: tag": {"tag": "tag-7"},
    "fact_list: actor": {"from_actor": "nobody"},
    "fact_list: session": {"in_session": "{long_session}"},
    "fact_pin": {"id": "{fact}", "pinned": True},
    "fact_supersede": {"old_id": "{fact}", "new_id": "{fact2}"},
    "fact_edit": {"id": "{edited}", "append": "{name}"},
    "fact_archive": {"ids": ["{fact}"]},
    "feedback": {"session_id": "{name}", "fact_id": "{fact}", "helpful": True},
    "extract": {"text": f"We decided to use {HUB} for the queue. {{text}}"},
    "entity_get": {"name": HUB},
    "entity_describe": {"name": HUB, "summary": "{text}"},
    "relation add": {"from": HUB, "relation_type": "uses", "to": "{entity}"},
    "relation remove": {"from": HUB, "relation_type": "uses", "to": "{related}"},
    "traverse": {"entity": HUB, "direction": "both"},
    "path": {"from": "service-0", "to": "{entity}"},
    "track progress_create": {"name": "{name}", "next": ["login"]},
    "track progress_update": {**_PROGRESS, "summary": "{text}"},
    "track progress_get": _PROGRESS,
    "track feature_create": {**_PROGRESS, "feature_id": "{name}", "description": "{text}"},
    "track feature_update": {"feature_id": "{feature}", "notes": "{text}"},
    "track feature_complete": {"feature_id": "{feature}", "verified_by": "alice"},
    "track feature_list": {"all_sessions": True},
    "track run_start": {"facts_used": ["{fact}"]},
    "track run_finish": {"run_id": "{run}", "outcome": "failure", "error": "{text}"},
    "track note_save": {"topic": "{name}", "text": "{note}"},
    "track note_show": {"topic": "{topic}"},
    "curate vote": {"fact_id": "{fact}", "vote": "helpful"},
    "curate confirm": {"fact_id": "{fact}"},
    "activity record": {"kind": "ship", "message": "{text}"},
    "behavior save": {"id": "cart/{name}", "text": "{entry_text}"},
    **{f"behavior {action}": {"id": "{entry}"} for action in ("confirm", "remove")},
    "behavior check": {"offline": True},
    "behavior promote": {"branch": "{branch}", "force": True, "offline": True},
    "behavior resolve": {"branch": "{conflicted}", "id": "cart/total", "text": "{resolution}"},
}
_BULK = {"doctor", "curate report", "aggregate: money", "aggregate: count all"}


def cases(world, stack):
    server = stack.enter_context(Server([AIDEMEMO, "mcp"]))
    registered = [
        " ".join(filter(None, (name.removeprefix("aidememo_"), action)))
        for name, tool in TOOLS.items()
        for action in actions_of(tool)
    ]

    def prepare(name, arguments):
        tool, *action = name.partition(":")[0].split()
        given = world.fill(arguments) | dict(zip(["action"], action, strict=False))
        return partial(server.call, f"aidememo_{tool}", given)

    for name, arguments in listed(registered, _ARGUMENTS, {}):
        yield Case(name, partial(prepare, name, arguments), name in _BULK)

"""aidememo_extract."""

from aidememo_mcp import budget
from aidememo_mcp.parameters import REQUIRED, Arguments, count, flag, number, read_arguments, text
from aidememo_mcp.tool import Call, Json, Reply, tool, with_notices
from aidememo_mcp.tools.facts import ITEM, add_items
from aidememo_store.memory.facts.values import Candidate

_NO_LLM = "Extraction by a language model is not part of AideMemo Workbench; rules were used."


@tool(
    "Pick candidate facts out of a transcript or other text. Stores them only with apply.",
    read_only=False,
    text=text(default=REQUIRED),
    max_candidates=count(default=20),
    min_confidence=number(default=0.5),
    apply=flag(),
    llm=flag(listed=False),
    session_id=text(listed=False),
)
def extract(call: Call, args: Arguments) -> Reply:
    worker = call.worker(args, args.session_id)
    candidates, notices = call.store.facts.extract(
        worker, args.text, args.max_candidates, args.min_confidence
    )
    if args.llm:
        notices.append(_NO_LLM)
    if args.apply:
        key, items = "added", _add(call, args, candidates, notices)
    else:
        key, items = "candidates", list(map(_suggestion, candidates))
    reply = with_notices({"applied": args.apply, "count": len(items), key: items}, notices)
    if args.apply:
        return budget.fit_receipts(reply, key, ["notices"], call.max_bytes)
    return budget.fit(reply, {key: items}, call.max_bytes, "Extract from a shorter text.")


def _suggestion(candidate: Candidate) -> Json:
    return {
        "content": candidate.content,
        "suggested_entities": candidate.entities,
        "suggested_fact_type": candidate.fact_type.value,
        "confidence": candidate.confidence,
    }


def _add(
    call: Call, args: Arguments, candidates: list[Candidate], notices: list[str]
) -> list[Json]:
    items = [read_arguments(ITEM, candidate._asdict()) for candidate in candidates]
    added = add_items(call, items, args.session_id, args.actor_id, args.source_id)
    notices += added.notices
    return [
        {
            "id": fact.id,
            "content": fact.content,
            "fact_type": fact.fact_type.value,
            "entities": fact.entity_names,
            "confidence": fact.confidence,
            "auto_created_entities": [name for name in fact.entities if name in added.new_entities],
        }
        for fact in call.store.facts.get_added(added)
    ]

"""aidememo_curate."""

from aidememo_mcp import budget, curation_shapes
from aidememo_mcp.parameters import Arguments, choice, count, text
from aidememo_mcp.shapes import labels
from aidememo_mcp.tool import FORMAT, Call, Json, Reply, ToolAction, chosen, tool, with_notices
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.watching import watched
from aidememo_store.memory.facts.describing import code_of
from aidememo_store.review.curation.values import Finding


def _vote(call: Call, args: Arguments) -> Json:
    helpful = args.vote == "helpful"
    fact = call.as_receiver(
        lambda voter: call.store.work.votes.cast(
            voter, args.fact_id, helpful, args.run_id, args.reason
        ),
        args.actor_id,
        args.source_id,
    )
    return {"id": fact.id, **curation_shapes.standing(fact)}


def _confirm(call: Call, args: Arguments) -> Json:
    [fact] = call.as_receiver(
        lambda caller: call.store.facts.confirm(caller, [args.fact_id]),
        args.actor_id,
        args.source_id,
    )
    return {"id": fact.id, **code_of(fact), **labels(fact)}


def _report(call: Call, args: Arguments) -> Json:
    report = call.store.review.curation.report(call.caller, args.limit, progress=watched)
    reply = with_notices(curation_shapes.report(report), report.notices)
    lists = {finding.value: reply[finding] for finding in reversed(Finding)}
    return budget.fit(reply, lists, call.max_bytes)


_ACTIONS = {
    "vote": ToolAction(_vote, ("fact_id", "vote")),
    "confirm": ToolAction(_confirm, ("fact_id",)),
    "report": ToolAction(_report),
}


@tool(
    "vote: say whether a fact that you relied on helped or misled. "
    "confirm: a stale fact still holds. "
    "report: proven, harmful, duplicate, contradictory and unused facts; changes nothing.",
    read_only=False,
    action=choice(tuple(_ACTIONS), default="report"),
    fact_id=text(aliases=("id",)),
    vote=choice(("helpful", "harmful")),
    run_id=text(),
    reason=text(),
    limit=count("For each list"),
    format=FORMAT,
)
def curate(call: Call, args: Arguments) -> Reply:
    if args.action == "report" and args.vote:
        raise InvalidInput("to vote, set action to vote")
    return chosen(_ACTIONS, args).run(call, args)

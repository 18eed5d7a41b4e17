"""`aidememo review`."""

from dataclasses import replace
from typing import Annotated, get_args

from cyclopts import App, Parameter

from aidememo_mcp import shapes
from aidememo_mcp.tool import Json
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import one_line, plural
from aidememo_store.memory.facts.values import Fact
from aidememo_store.review.queues.values import Queue, RevertTarget, ReviewItem
from aidememo_store.review.undo.values import Fate
from aidememo_tui.cli.options import DEFAULTS, Limit, Options, examples
from aidememo_tui.cli.output import Column, notify, print_json, print_table
from aidememo_tui.cli.views.cells import listed_id

app = App(
    name="review",
    help_epilogue=examples("review", "review revert codex --since 2h --dry-run"),
)
_COLUMNS = Column("List"), Column("ID", "id"), Column("Text", wraps=True), Column("Detail", "muted")


def _shape(item: ReviewItem) -> Json:
    if item.handoff:
        overruled = {"overruled": [step._asdict() for step in item.overruled]}
        return shapes.assignment(item.handoff) | (overruled if item.overruled else {})
    assert item.fact
    return shapes.fact(item.fact) | {
        "suggested_type": item.suggested_type,
        "edited_by": item.edited_by,
        "sides": [side._asdict() for side in item.sides],
        "asked_by": item.asked_by,
        "other": item.other and shapes.fact(item.other),
        "difference": item.difference,
        "obstacle": item.obstacle,
    }


def _row(item: ReviewItem) -> tuple[str, ...]:
    if item.handoff:
        note = item.handoff.result_warning or item.handoff.to_actor
        if steps := ", ".join(step.words for step in item.overruled):
            note = f"stays {item.handoff.state}; overruled: {steps}"
        return item.queue, listed_id(item.id), item.handoff.title, note
    assert item.fact
    return item.queue, listed_id(item.id), item.fact.text, _note(item, item.fact)


def _note(item: ReviewItem, fact: Fact) -> str:
    if item.other and item.difference:
        other = f"{listed_id(item.other.id)} {one_line(item.other.text, 60)}"
        return f"{item.difference.phrase}: {other}"
    if item.queue in (Queue.PROVEN, Queue.FLAGGED):
        return fact.standing
    if item.queue is Queue.STALE:
        return "; ".join(fact.warnings)
    if item.queue is Queue.UNUSED:
        return f"decay {fact.decay_score:.1f}"
    sides = "; ".join(
        f"{side.seq} {side.fate}{' by' if side.successor else ''}: "
        + one_line(side.successor or side.content, 40)
        for side in item.sides
    )
    if sides and item.obstacle:
        return f"{item.obstacle}. {sides}"
    whose = ", ".join(filter(None, (item.asked_by or fact.actor_id, fact.edited_by)))
    return sides or item.suggested_type or item.edited_by or whose


@app.default
def show(*, limit: Limit = 20, options: Options = DEFAULTS) -> None:
    """List what waits for you: writes, results, requests to publish and curation's findings."""
    with options.connect() as memory:
        person = memory.store.settings.person(memory.caller.actor_id)
        review, caller = memory.store.review.queues, replace(memory.caller, actor_id=person)
        waiting = review.waiting(caller, limit).joined(review.findings(caller, limit))
    shown = len(waiting.items[Queue.CONFLICTS])
    if not options.operator and (binned := min(waiting.counts[Queue.CONFLICTS], limit) - shown):
        notify([f"{plural(binned, 'conflict')} over facts in the bin; --operator lists them"])
    lists = {queue.value: list(map(_shape, items)) for queue, items in waiting.items.items()}
    rows = [_row(item) for items in waiting.items.values() for item in items]
    options.report_table({"counts": waiting.counts, **lists}, _COLUMNS, rows, "Nothing is waiting.")


@app.command
def keep(queue: Queue, /, *ids: str, options: Options = DEFAULTS) -> None:
    """Take facts off a list as they are. Needs --operator."""
    with options.connect() as memory:
        memory.store.review.queues.keep(memory.caller, queue, ids)
    options.report({"kept": ids}, f"Kept {plural(len(ids), 'fact')}")


@app.command(help_epilogue=examples("review resolve 7K2M9Q --side 412 --operator"))
def resolve(
    fact_id: Annotated[str, Parameter(name="ID")],
    /,
    *,
    side: Annotated[int | None, Parameter(help="As 'review' numbers them.")] = None,
    both: Annotated[bool, Parameter(help="Keep the other text as a fact of its own.")] = False,
    options: Options = DEFAULTS,
) -> None:
    """End a conflict: keep a fact or handoff as it is, or a fact's side. Needs --operator."""
    if both and side is not None:
        raise InvalidInput("give --side or --both, not both")
    with options.connect() as memory:
        if both:
            memory.store.review.queues.keep_both(memory.caller, fact_id)
        elif side is None:
            memory.store.review.queues.keep(memory.caller, Queue.CONFLICTS, [fact_id])
        else:
            memory.store.review.queues.resolve(memory.caller, fact_id, side)
    options.report({"resolved": fact_id}, f"Resolved {fact_id}")


@app.command
def retype(*ids: str, options: Options = DEFAULTS) -> None:
    """Give facts the type that their wording suggests."""
    with options.connect() as memory:
        memory.store.review.queues.retype(memory.caller, ids)
    options.report({"retyped": ids}, f"Retyped {plural(len(ids), 'fact')}")


@app.command
def catch_up(*, options: Options = DEFAULTS) -> None:
    """Mark all that has been written as seen. Needs --operator."""
    with options.connect() as memory:
        memory.store.review.queues.catch_up(memory.caller)
    options.report({"caught_up": True}, "Caught up")


@app.command
def revert(
    actor: str,
    /,
    *,
    session: str | None = None,
    since: Annotated[
        str | None, Parameter(help="A date, a time, or a duration such as 2h.")
    ] = None,
    until: str | None = None,
    dry_run: Annotated[bool, Parameter(help="Only show what would happen.")] = False,
    options: Options = DEFAULTS,
) -> None:
    """Take back what an actor wrote in a session or since a time. Needs --operator."""
    with options.connect() as memory:
        review = memory.store.review.queues
        run = review.plan if dry_run else review.revert
        plan = run(memory.caller, RevertTarget(actor, session, since, until))
    if options.json:
        fates = {fate: plan.fact_ids(fate) for fate in get_args(Fate)}
        effects = [one._asdict() for one in plan.effects]
        print_json({"dry_run": dry_run, **fates, "effects": effects, "undo": plan.undo})
        return
    rows = [(one.fate, listed_id(one.id) if one.id else "", one.text) for one in plan.effects]
    columns = Column("Will" if dry_run else "Did"), *_COLUMNS[1:3]
    print_table(columns, rows, "There is nothing to take back.")
    if plan.undo:
        notify([f"To undo all of this: aidememo undo {plan.undo} --operator"])

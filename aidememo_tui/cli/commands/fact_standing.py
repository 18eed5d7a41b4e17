"""The commands of `aidememo fact` about how well a fact has served, and who reads it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Literal

from cyclopts import Parameter

from aidememo_mcp import shapes
from aidememo_store.base.text import comma_separated
from aidememo_store.review.publishing.values import PublishRequest
from aidememo_store.work.learning.values import is_helpful
from aidememo_tui.cli.options import DEFAULTS, FactId, Limit, Options
from aidememo_tui.cli.output import Column, notify
from aidememo_tui.cli.views.cells import listed_id, time_writer
from aidememo_tui.cli.views.facts import CONTENT, ID, audience_of

VisibilityName = Annotated[
    str | None, Parameter(help="private, shared, source or global.", metavar="WHO")
]
ShareWith = Annotated[
    Sequence[str], Parameter(alias="--shared-with", metavar="ACTOR", help="Repeatable.")
]
Revision = Annotated[
    int | None, Parameter(help="The one that you read, as 'fact requests' numbers it.")
]


def vote(
    fact_id: FactId,
    vote: Annotated[Literal["helpful", "harmful"], Parameter(help="What relying on it did.")],
    /,
    *,
    run: Annotated[str | None, Parameter(help="The run in which you used it.")] = None,
    reason: Annotated[str | None, Parameter(help="Up to 1,000 characters.")] = None,
    options: Options = DEFAULTS,
) -> None:
    """Say whether a fact helped or misled. Your next vote replaces this one."""
    with options.connect() as memory:
        fact = memory.store.work.votes.cast(memory.caller, fact_id, is_helpful(vote), run, reason)
    options.report(shapes.fact(fact), f"Voted {vote}. Fact {fact.id} is at {fact.standing}")


def reset_votes(fact_id: FactId, /, *, options: Options = DEFAULTS) -> None:
    """Let a corrected fact start again from no votes. Needs --operator."""
    with options.connect() as memory:
        fact = memory.store.work.votes.reset(memory.caller, fact_id)
    options.report(shapes.fact(fact), f"Fact {fact.id} has no votes now")


def share(
    fact_id: FactId,
    /,
    *,
    visibility: VisibilityName = None,
    share_with: ShareWith = (),
    revision: Revision = None,
    options: Options = DEFAULTS,
) -> None:
    """Give a fact to more readers. Only --operator makes it global; others ask for that."""
    with options.connect() as memory:
        publishing = memory.store.review.publishing
        fact, notices = publishing.share(
            memory.caller, fact_id, visibility, comma_separated(share_with), revision
        )
    notify(notices)
    options.report(shapes.fact(fact), f"Fact {fact.id} is read by {audience_of(fact)}")


def requests(
    *,
    approve: Annotated[str | None, Parameter(metavar="ID", help="Needs --operator.")] = None,
    reject: Annotated[str | None, Parameter(metavar="ID", help="Needs --operator.")] = None,
    revision: Revision = None,
    limit: Limit = 50,
    options: Options = DEFAULTS,
) -> None:
    """List the facts that agents want to be global, or answer one."""
    with options.connect() as memory:
        publishing, caller = memory.store.review.publishing, memory.caller
        for fact_id, answer in (
            (approve, partial(publishing.approve, revision=revision)),
            (reject, publishing.reject),
        ):
            if fact_id:
                fact = answer(caller, fact_id)
                options.report(shapes.fact(fact), f"Fact {fact.id} is read by {audience_of(fact)}")
        if approve or reject:
            return
        pending, when = publishing.pending(caller, limit), time_writer()

    rows = [
        (
            listed_id(fact.id),
            f"[changed since the request] {fact.text}" if changed else fact.text,
            str(fact.revision),
            ", ".join(filter(None, (by, fact.edited_by))),
            when(at),
        )
        for fact, by, at, changed in pending
    ]
    columns = ID, CONTENT, Column("Revision", right=True), Column("By"), Column("When", "muted")
    options.report_table(list(map(_request_json, pending)), columns, rows, "Nobody is asking.")


def _request_json(request: PublishRequest) -> dict[str, object]:
    return shapes.fact(request.fact) | {
        "requested_by": request.by,
        "requested_at": request.at,
        "revision": request.fact.revision,
        "changed_since_request": request.changed,
    }


STANDING: dict[Callable[..., None], str] = {
    vote: "fact vote 7K2M9Q harmful --reason 'The flag was removed in v3'",
    reset_votes: "fact reset-votes 7K2M9Q --operator",
    share: "fact share 7K2M9Q --share-with reviewer",
    requests: "fact requests --approve 7K2M9Q --operator",
}

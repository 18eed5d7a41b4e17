"""`aidememo fact`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_mcp import shapes
from aidememo_mcp.tools.facts import fact_add
from aidememo_mcp.tools.lists import fact_list, pinned_context
from aidememo_store.base.limits import LARGEST_COUNT
from aidememo_store.base.text import comma_separated
from aidememo_store.memory.facts.diffs import VersionChange, steps
from aidememo_store.memory.facts.types import FactType
from aidememo_tui.cli.calls import reply_of
from aidememo_tui.cli.commands.fact_curation import COMMANDS
from aidememo_tui.cli.commands.fact_standing import STANDING, ShareWith, VisibilityName
from aidememo_tui.cli.files import read_text
from aidememo_tui.cli.filters import NO_FILTERS, Filters, When
from aidememo_tui.cli.options import (
    DEFAULTS,
    GLOBAL,
    STORE,
    FactId,
    Limit,
    Options,
    Place,
    Relevant,
    examples,
    json_object,
)
from aidememo_tui.cli.output import print_json
from aidememo_tui.cli.views.facts import (
    feedback_line,
    print_added,
    print_fact,
    print_history,
    print_votes,
    report_facts,
)

app = App(name="fact", help_epilogue="")

_VOTES_SHOWN = 10
MoreIds = Annotated[str, Parameter(name="MORE", help="Further ids.")]


@Parameter(name="*", group=GLOBAL, allow_repeating=True)
@dataclass(frozen=True, kw_only=True)
class AddOptions(Options):
    """After `fact add` and `entity add`, `-s` is not the store."""

    store: Annotated[Place | None, STORE] = None


ADD_DEFAULTS = AddOptions()


@app.command(
    help_epilogue=examples("fact add 'The timeout was DNS, not the pool' -t lesson -e Redis,DNS")
)
def add(
    content: str,
    /,
    *,
    fact_type: Annotated[
        str | None,
        Parameter(name=("--type", "-t"), help=f"{', '.join(FactType)}. Default: from its wording."),
    ] = None,
    entities: Annotated[str | None, Parameter(alias="-e", metavar="A,B")] = None,
    tags: Annotated[str | None, Parameter(alias="-g", metavar="A,B")] = None,
    source: Annotated[str | None, Parameter(name=("--citation", "--source", "-s"))] = None,
    confidence: Annotated[float | None, Parameter(alias="-c")] = None,
    observed_at: When = None,
    session: str | None = None,
    supersedes: str | None = None,
    kind: str | None = None,
    user: str | None = None,
    visibility: VisibilityName = None,
    share_with: ShareWith = (),
    metadata: Annotated[str | None, Parameter(metavar="JSON")] = None,
    options: AddOptions = ADD_DEFAULTS,
) -> None:
    """Remember one self-contained statement.

    Args:
        content: The statement, or - to read it from stdin.
        entities: What it is about.
        tags: Labels to filter by.
        source: Where it comes from, such as a ticket or a file.
        confidence: From 0 to 1.
        observed_at: When it happened.
        session: Default: AIDEMEMO_SESSION_ID.
        supersedes: Id of the fact that it replaces. It inherits whatever you leave out.
        kind: Such as strategy, recipe or gotcha. It gives the type, unless you name one.
        user: Whom it is about.
        metadata: An object to keep with it.
    """
    content = read_text(None).strip() if content == "-" else content
    arguments = {
        "content": content,
        "fact_type": fact_type,
        "entities": None if entities is None else comma_separated(entities),
        "tags": None if tags is None else comma_separated(tags),
        "source": source,
        "confidence": confidence,
        "observed_at": observed_at,
        "session_id": session,
        "supersedes": supersedes,
        "kind": kind,
        "user_id": user,
        "visibility": visibility,
        "shared_with": share_with and (comma_separated(share_with) or [""]),
        "metadata": json_object(metadata, "--metadata"),
    }
    with options.connect() as memory:
        reply = reply_of(fact_add, memory.perform(fact_add, arguments))
    (print_json if options.json else print_added)(reply)


@app.command(help_epilogue=examples("fact get 7K2M9Q"))
def get(fact_id: FactId, /, *, options: Options = DEFAULTS) -> None:
    """Show one whole fact, or a turn of a conversation."""
    with options.connect() as memory:
        fact = memory.store.fact_or_turn(memory.caller, fact_id, binned_too=True)
        memory.record("fact_get", told=[fact.id])
        if options.json:
            print_json(shapes.fact(fact))
        else:
            print_fact(fact)
            if not fact.turn:
                print_votes(memory.store.work.votes.on(memory.caller, fact.id, _VOTES_SHOWN))


@app.command(name="list", help_epilogue=examples("fact list --type lesson,error --last 7d"))
def list_facts(
    *,
    limit: Annotated[int | None, Parameter(alias="-l", help="Default: all of them.")] = None,
    deleted: Annotated[bool, Parameter(help="List the bin. Needs --operator.")] = False,
    filters: Filters = NO_FILTERS,
    options: Options = DEFAULTS,
) -> None:
    """List facts, newest first, superseded ones included."""
    arguments = filters.arguments(current_only=False)
    arguments["limit"] = LARGEST_COUNT if limit is None else limit
    with options.connect() as memory:
        facts = memory.perform(fact_list, arguments, binned=deleted).value
    empty = "The bin is empty." if deleted else "No facts yet. Add one with 'aidememo fact add'."
    report_facts(options, facts, empty if filters == NO_FILTERS else "No fact matches.")


@app.command(help_epilogue=examples("fact history 7K2M9Q"))
def history(fact_id: FactId, /, *, options: Options = DEFAULTS) -> None:
    """Show every change to a fact, word by word, and to those before and after it."""
    with options.connect() as memory:
        changes = list(steps(memory.store.facts.history(memory.caller, fact_id)))
        memory.record("fact_history", told=[*dict.fromkeys(one.version.fact_id for one in changes)])
    options.show_each(changes, _step_json, print_history)


@app.command(help_epilogue=examples("fact supersede 7K2M9Q 4XW8RT"))
def supersede(old: str, new: str, /, *, options: Options = DEFAULTS) -> None:
    """Retire a fact in favour of another.

    Args:
        old: Id of the fact to retire.
        new: Id of the fact that replaces it.
    """
    with options.connect() as memory:
        fact = memory.store.facts.supersede(memory.caller, old, new)
    options.report(shapes.fact(fact), f"Superseded {fact.id} by {fact.superseded_by}")


@app.command(help_epilogue=examples("fact pin 7K2M9Q"))
def pin(fact_id: FactId, /, *more: MoreIds, options: Options = DEFAULTS) -> None:
    """Keep a fact in every agent's context."""
    _pin(options, [fact_id, *more], pinned=True)


@app.command(help_epilogue=examples("fact unpin 7K2M9Q"))
def unpin(fact_id: FactId, /, *more: MoreIds, options: Options = DEFAULTS) -> None:
    """Stop keeping a fact in every agent's context."""
    _pin(options, [fact_id, *more], pinned=False)


@app.command(help_epilogue=examples("fact pinned"))
def pinned(*, limit: Limit = 20, options: Options = DEFAULTS) -> None:
    """List the pinned facts."""
    facts = options.perform(pinned_context, limit=limit)
    report_facts(options, facts, "Nothing is pinned. Pin a fact with 'aidememo fact pin ID'.")


@app.command(help_epilogue=examples("fact feedback 7K2M9Q --relevant"))
def feedback(fact_id: FactId, /, *, helpful: Relevant = False, options: Options = DEFAULTS) -> None:
    """Say whether a fact was relevant. It moves up or down in later searches."""
    with options.connect() as memory:
        fact = memory.store.facts.give_feedback(memory.caller, fact_id, helpful)
    options.report(shapes.fact(fact), feedback_line(fact.id, helpful, fact.relevance))


@app.command(help_epilogue=examples("fact revert 7K2M9Q --to 412"))
def revert(
    fact_id: FactId,
    /,
    *,
    to: Annotated[int, Parameter(help="A change, as 'fact history' numbers them.")],
    options: Options = DEFAULTS,
) -> None:
    """Bring back the text, type, entities and tags of an earlier version."""
    with options.connect() as memory:
        fact = memory.store.facts.restore_version(memory.caller, fact_id, to).fact
    options.report(shapes.fact(fact), f"Fact {fact.id} is as change {to} left it")


for curating, example in (COMMANDS | STANDING).items():
    app.command(curating, help_epilogue=examples(example))


def _step_json(step: VersionChange) -> dict[str, object]:
    diff = [span._asdict() for span in step.text]
    return asdict(step.version) | {"diff": diff, "label_changes": step.labels}


def _pin(options: Options, fact_ids: Sequence[str], pinned: bool) -> None:
    with options.connect() as memory, memory.store.review.undo.recording():
        facts = [memory.store.facts.pin(memory.caller, id_, pinned) for id_ in fact_ids]
    if options.json and len(facts) > 1:
        print_json(list(map(shapes.fact, facts)))
        return
    for fact in facts:
        options.report(shapes.fact(fact), f"{'Pinned' if pinned else 'Unpinned'} fact {fact.id}")

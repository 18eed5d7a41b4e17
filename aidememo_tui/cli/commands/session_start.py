"""`aidememo session start`."""

from contextlib import suppress

from aidememo_mcp import shapes
from aidememo_mcp.briefing import RULES_IN_JSON, record_corrections
from aidememo_mcp.tools import progress_shapes
from aidememo_mcp.tools.health import session_start
from aidememo_store.activity.recall.values import PINNED_FACTS
from aidememo_store.base.errors import NotFound
from aidememo_store.base.text import plural
from aidememo_tui.cli.options import DEFAULTS, Options
from aidememo_tui.cli.output import Styled, print_json, say
from aidememo_tui.cli.views.entities import print_entities
from aidememo_tui.cli.views.health import print_stats
from aidememo_tui.cli.views.recall import print_standing
from aidememo_tui.cli.views.tracking import BRIEFLY, checklist_lines


def start(
    *,
    pinned_limit: int = PINNED_FACTS,
    recent_limit: int = 10,
    recent_days: int = 7,
    top_entities: int = 10,
    options: Options = DEFAULTS,
) -> None:
    """Show what to know before starting work. It changes nothing; 'session new' opens a session.

    Args:
        pinned_limit: How many pinned facts to show.
        recent_limit: How many recent facts to show.
        recent_days: How long a fact counts as recent.
        top_entities: How many entities to show.
    """
    counts = {
        "pinned_limit": pinned_limit,
        "recent_limit": recent_limit,
        "recent_days": recent_days,
    }
    with options.connect() as memory:
        call, _, found = memory.perform(
            session_start, counts | {"top_entities_limit": top_entities}
        )
        record_corrections(call, [one.id for one in found.known.corrections])
        store, caller, checklist = memory.store, memory.caller, None
        # The shell may still be in a session of another store or source.
        with suppress(NotFound):
            checklist = store.work.checkpoints.checklist(caller) if caller.session_id else None
    stats, known, entities, issues, unchecked = found
    if options.json:
        print_json(
            {
                "stats": shapes.stats(stats),
                "pinned": list(map(shapes.fact, known.pinned)),
                "recent": list(map(shapes.fact, known.recent)),
                "top_entities": list(map(shapes.entity_summary, entities)),
                "open_issues": found.open_issues(issues=list(map(shapes.issue, issues))),
                "progress": progress_shapes.progress(checklist) if checklist else None,
                **shapes.briefed(known, RULES_IN_JSON),
            }
        )
        return
    print_stats(store.location, stats)
    if checklist:
        say("", *checklist_lines(checklist, BRIEFLY))
    print_standing(known, store.zone())
    if entities:
        say("", Styled("Top entities", "heading"))
        print_entities(entities)
    if unchecked:
        say("", Styled(f"Not checked for issues: {unchecked}", "muted"))
    elif issues:
        say("", Styled(f"{plural(len(issues), 'open issue')}; see 'aidememo lint'", "muted"))

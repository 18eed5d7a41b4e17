"""Facts, search hits and histories."""

import json
from collections.abc import Sequence
from functools import partial

from aidememo_mcp import shapes
from aidememo_mcp.tool import Json
from aidememo_store.base.text import one_line, quoted
from aidememo_store.memory.facts.audience import Visibility
from aidememo_store.memory.facts.describing import code_of
from aidememo_store.memory.facts.diffs import VersionChange
from aidememo_store.memory.facts.values import Fact, TurnSummary
from aidememo_store.search.values import Hit, Match
from aidememo_store.work.learning.values import Vote
from aidememo_tui.cli.options import Options
from aidememo_tui.cli.output import (
    MARKDOWN,
    Cell,
    Column,
    Styled,
    print_fields,
    print_table,
    say,
)
from aidememo_tui.cli.views.cells import listed_id, time_writer, type_cell

ID, CONTENT, TYPE = Column("ID", "id"), Column("Content", wraps=True), Column("Type")
_ENTITIES = Column("Entities", from_width=100)
_WHEN = Column("When", "muted", from_width=80)
# As `git diff --word-diff` marks them.
_DIFF_MARKS = {"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}


def content_cell(fact: Fact) -> Styled:
    retired = {
        "superseded": not fact.current,
        "archived": fact.archived_at is not None,
        "deleted": fact.deleted_at is not None,
    }
    marks = "".join(f"[{mark}] " for mark, applies in retired.items() if applies)
    standing = "".join(f"[{mark}] " for mark in fact.marks)
    warnings = "".join(f" [{warning}]" for warning in fact.warnings)
    return Styled(marks + standing + fact.text + warnings, "retired" if marks else "")


def _hit_cell(hit: Hit) -> Styled:
    text, style = content_cell(hit.fact)
    if hit.match is Match.NEAR:
        text, style = f"[near a match] {text}", "muted"
    return Styled(f"{text} [{hit.explanation}]" if hit.reasons else text, style)


def print_facts(facts: Sequence[Fact], when_empty: str = "") -> None:
    when = time_writer()
    confidence = Column("Confidence", "muted", right=True, from_width=120)
    rows = [
        (
            listed_id(fact.id),
            content_cell(fact),
            type_cell(fact.fact_type),
            ", ".join(fact.entities),
            f"{fact.confidence:.2f}",
            when(fact.time),
        )
        for fact in facts
    ]
    print_table((ID, CONTENT, TYPE, _ENTITIES, confidence, _WHEN), rows, when_empty)


def report_facts(options: Options, facts: Sequence[Fact], when_empty: str) -> None:
    options.show_each(facts, shapes.fact, partial(print_facts, when_empty=when_empty))


def print_hits(hits: Sequence[Hit], when_empty: str = "", projects: Sequence[str] = ()) -> None:
    """Print search hits. `projects` has the project of each, if several were searched."""
    when = time_writer()
    columns = (
        Column("#", "muted", right=True),
        ID,
        CONTENT,
        TYPE,
        _ENTITIES,
        Column("Score", "muted", right=True),
        _WHEN._replace(from_width=100),
        Column("Citation", "muted", from_width=120),
        Column("Project"),
    )
    rows: list[Sequence[Cell]] = [
        (
            str(hit.rank),
            listed_id(hit.fact.id),
            _hit_cell(hit),
            type_cell(hit.fact.label),
            ", ".join(hit.fact.entities),
            f"{hit.score:.2f}",
            when(hit.fact.time),
            hit.fact.source or "",
            *projects[place : place + 1],
        )
        for place, hit in enumerate(hits)
    ]
    print_table(columns if projects else columns[:-1], rows, when_empty)


def _print_turn(fact: Fact, turn: TurnSummary) -> None:
    print_fields(
        {
            "ID": Styled(fact.id, "id"),
            "Turn": f"{turn.position} of {turn.conversation}",
            "Content": Styled(fact.content, MARKDOWN),
            "Session": fact.sessions[0],
            "Citation": fact.source,
            "Source ID": fact.source_id,
            "When": time_writer()(fact.time),
        }
    )


def print_fact(fact: Fact) -> None:
    if fact.turn:
        _print_turn(fact, fact.turn)
        return
    when, code = time_writer(), code_of(fact)
    times = {
        "Created": fact.created_at,
        "Updated": fact.updated_at if fact.revision > 1 else None,
        "Observed": fact.observed_at,
        "Superseded": fact.superseded_at,
        "Archived": fact.archived_at,
        "Deleted": fact.deleted_at,
    }
    print_fields(
        {
            "ID": Styled(fact.id, "id"),
            "Title": fact.title,
            "Heading": fact.heading,
            "Content": Styled(fact.content, MARKDOWN),
            "Type": type_cell(fact.fact_type),
            "Kind": fact.kind,
            "Entities": ", ".join(fact.entities),
            "Tags": ", ".join(fact.tags),
            "Sessions": ", ".join(fact.sessions),
            "Citation": fact.source,
            "May not hold": "; ".join(fact.warnings),
            "Cites": ", ".join(code.get("cites", ())),
            "Written at": " on ".join(
                str(code[key]) for key in ("commit", "branch") if key in code
            ),
            "Source ID": fact.source_id,
            "Actor": fact.actor_id,
            "Edited by": ", ".join(fact.editors),
            "User": fact.user_id,
            "Read by": None if fact.visibility is Visibility.SOURCE else audience_of(fact),
            "Metadata": (fact.metadata and json.dumps(fact.metadata, ensure_ascii=False)) or None,
            "Effectiveness": fact.standing if fact.helpful or fact.harmful else None,
            "Decay": f"{fact.decay_score:.1f}" if fact.decay else None,
            "Confidence": f"{fact.confidence:.2f}",
            "Relevance": f"{fact.relevance:.2f}",
            "Pinned": "yes" if fact.pinned else None,
            **{label: when(moment) for label, moment in times.items() if moment is not None},
            "Superseded by": fact.superseded_by,
        }
    )


def print_history(steps: Sequence[VersionChange]) -> None:
    when = time_writer()
    rows = [
        (
            listed_id(version.fact_id),
            str(version.seq),
            when(version.at),
            version.action,
            version.person or version.actor_id or "",
            " ".join(["".join(_DIFF_MARKS[kind].format(words) for kind, words in text), *labels]),
        )
        for version, text, labels in steps
    ]
    number = Column("#", "muted", right=True)
    print_table((ID, number, _WHEN, Column("Change"), Column("By"), CONTENT), rows)


def print_added(reply: Json) -> None:
    """Print the reply of aidememo_fact_add."""
    hints = []
    if reply["deduplicated"]:
        hints.append("already stored; this repeat was recorded")
    elif reply["fact_type_source"] == "inferred":
        hints.append(f"type: {reply['fact_type']} (from its wording)")
    if hint := reply["fact_type_hint"]:
        hints.append(f"reads like the type {hint['suggested_fact_type']}")
    if old := reply.get("replaced"):
        hints.append(f"supersedes: {old['id']} {quoted(old['content'])}")
    if new := reply["auto_created_entities"]:
        hints.append(f"new entities: {', '.join(new)}")
    hints += [
        f"{quoted(one['requested'])} resembles {', '.join(map(quoted, one['suggestions']))}"
        for one in reply["entity_name_alternatives"] or ()
    ]
    say(f"Added fact with ID {reply['id']}", *(Styled(f"  {hint}", "muted") for hint in hints))


def feedback_line(fact_id: str, helpful: bool, relevance: float) -> str:
    return (
        f"Marked fact {fact_id} {'' if helpful else 'not '}relevant; relevance is {relevance:.2f}"
    )


def audience_of(fact: Fact) -> str:
    if fact.readers:
        return ", ".join(fact.readers)
    return "every source" if fact.visibility is Visibility.GLOBAL else "everyone in its source"


def print_votes(votes: Sequence[Vote]) -> None:
    when = time_writer()
    for vote in votes:
        counts = {"helpful": vote.helpful, "harmful": vote.harmful}
        said = ", ".join(word if n == 1 else f"{n:,} {word}" for word, n in counts.items() if n)
        run = f" in {vote.run_id}" if vote.run_id else ""
        line = f"Vote: {said}, by {vote.voter}{run}, {when(vote.at)}"
        say(Styled(one_line(f"{line}: {vote.reason}" if vote.reason else line), "muted"))

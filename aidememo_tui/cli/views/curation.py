"""Curation's reports and passes."""

from collections.abc import Sequence

from aidememo_mcp import curation_shapes
from aidememo_store.base.text import one_line, plural
from aidememo_store.memory.facts.values import Fact
from aidememo_store.review.curation.values import (
    COUNTED,
    CurationItem,
    CurationPass,
    CurationReport,
    FactMerge,
    Finding,
)
from aidememo_tui.cli.options import Options
from aidememo_tui.cli.output import Cell, Column, Styled, on_terminal, print_table, say
from aidememo_tui.cli.views.cells import listed_id

_ID, _TEXT = Column("ID", "id"), Column("Text", wraps=True)
_MERGES_SHOWN = 25
_HEADINGS = {
    Finding.PROMOTED: ("Promoted", "These have helped: aidememo fact pin ID"),
    Finding.FLAGGED: ("Flagged", "These have misled: aidememo fact archive ID"),
    Finding.DUPLICATES: ("Duplicates", "Keep one of two: aidememo curate merge KEEP RETIRE"),
    Finding.CONTRADICTIONS: ("Contradictions", "Settle one: aidememo fact supersede OLD NEW"),
    Finding.DECAYED: ("Decayed", "Unused for 14 days. To rank them lower: aidememo curate --apply"),
}


def _text(fact: Fact) -> str:
    return one_line(fact.text, 200)


def _note(item: CurationItem) -> str:
    fact = item.fact
    if item.finding is Finding.DUPLICATES:
        return item.obstacle or "safe to merge"
    if item.difference:
        return item.difference.phrase
    if item.finding is Finding.DECAYED:
        return f"decay {fact.decay_score:.1f}"
    return fact.standing


def _rows(item: CurationItem) -> list[Sequence[Cell]]:
    first = (listed_id(item.fact.id), _text(item.fact), _note(item))
    return (
        [first, (listed_id(item.other.id), f"↳ {_text(item.other)}", "")] if item.other else [first]
    )


def _line(item: CurationItem) -> Sequence[Cell]:
    other_id, other_text = (item.other.id, _text(item.other)) if item.other else ("", "")
    return item.finding.label, item.fact.id, other_id, _note(item), _text(item.fact), other_text


def print_report(report: CurationReport) -> None:
    """Print each list of findings. A pipe gets a line for each item: its list, two ids, a note and
    two texts."""
    if not on_terminal():
        print_table((), [_line(item) for items in report.items.values() for item in items])
        return
    if not any(report.counts.values()):
        say(Styled("Nothing needs a second look.", "muted"))
    for place, finding in enumerate(one for one in Finding if report.counts[one]):
        items, count = report.items[finding], report.counts[finding]
        heading, hint = _HEADINGS[finding]
        of_all = f" of {count:,}{'+' * (count >= COUNTED)}" if count > len(items) else ""
        say(*[""][:place], Styled(f"{heading} ({len(items):,}{of_all})", "heading"))
        print_table((_ID, _TEXT, Column("Why", "muted")), [r for one in items for r in _rows(one)])
        say(Styled(hint, "muted"))


def print_merges(merges: Sequence[FactMerge]) -> None:
    shown = merges[:_MERGES_SHOWN] if on_terminal() else merges
    rows = [(listed_id(loser.id), listed_id(keeper.id), _text(keeper)) for keeper, loser in shown]
    print_table((Column("Retire", "id"), Column("Keep", "id"), _TEXT), rows)
    if len(shown) < len(merges):
        say(Styled(f"and {len(merges) - len(shown):,} more; --json lists them all", "muted"))


def print_pass(done: CurationPass) -> None:
    if done.num is None:
        say("There was nothing to change")
        return
    print_merges(done.merges)
    counts = {"merged": (len(done.merges), "duplicate"), "decayed": (done.decayed, "unused fact")}
    did = " and ".join(
        f"{verb} {plural(*counted)}" for verb, counted in counts.items() if counted[0]
    )
    say(did.capitalize(), Styled(f"Undo: aidememo curate undo {done.num}", "muted"))


def report_pass(options: Options, done: CurationPass) -> None:
    options.show(done, curation_shapes.curation_pass, print_pass)

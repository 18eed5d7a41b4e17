"""Keeps each fact's heading in step with the sections that state it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from sqlalchemy import select

from aidememo_store.base.change_names import ChangeAction
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import revise
from aidememo_store.memory.facts.tables import facts
from aidememo_store.repo.wiki.outline import LONGEST_TRAIL
from aidememo_store.repo.wiki.run import IngestRun, Step
from aidememo_store.repo.wiki.tables import sections
from aidememo_store.search.meaning.tables import vectors


def heading_steps(tx: Transaction, run: IngestRun) -> Iterator[Step]:
    """A text that stands under several headings carries as many of them as fit."""
    stated = select(facts.c.num, facts.c.heading, sections.c.heading).where(
        facts.c.num == sections.c.fact_num,
        facts.c.source_id == (run.caller.source_id or ""),
        facts.c.deleted_at.is_(None),
        sections.c.left_at.is_(None),
        sections.c.heading.is_not(None),
        sections.c.owned.is_(True),
    )
    headings = defaultdict[tuple[int, str | None], dict[str, None]](dict)
    for num, present, heading in tx.rows(stated.order_by(sections.c.num)):
        headings[num, present][heading] = None
    for (num, present), (wanted, *others) in headings.items():
        for other in others:
            wanted += f"; {other}" if len(wanted) + len(other) + 2 <= LONGEST_TRAIL else ""
        if wanted != present:
            yield partial(_set_heading, run=run, num=num, heading=wanted)


def _set_heading(tx: Transaction, run: IngestRun, num: int, heading: str) -> None:
    [fact] = load_facts(tx, [num])
    if fact.deleted_at is None:
        revise(tx, run.caller, fact, ChangeAction.LINK, heading=heading)
        # Its vector was made of the earlier heading too.
        tx.delete(vectors, fact_num=num)

"""What a stored fact says of code: enough to judge it, or to see that there is no need."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from aidememo_store.db.transaction import Row
from aidememo_store.memory.facts.mentions import citing_text, paths_in
from aidememo_store.memory.facts.optional import Cite, cites_in, commit_in
from aidememo_store.repo.code.heads import Head

_ABOUT_WORKING = "preference", "convention", "lesson", "error"


class CitingFact(NamedTuple):
    num: int
    time: int
    commit: str | None
    branch: str | None
    cites: list[Cite] | None
    """None for a fact that has no record, whose text and date must tell."""
    text: str
    is_about_working: bool
    """A rule or a lesson that cites no code, and so holds on any branch."""


def citing_facts(rows: Sequence[Row]) -> Iterator[CitingFact]:
    for num, time, fact_type, content, source, capsule, code in rows:
        if code:
            record = json.loads(code)
            cites, branch = cites_in(record), record.get("branch")
            is_general = not cites and fact_type in _ABOUT_WORKING
            yield CitingFact(
                num, time, commit_in(record), branch and str(branch), cites, "", is_general
            )
        elif paths_in(text := citing_text(content, source, capsule and json.loads(capsule))):
            yield CitingFact(num, time, None, None, None, text, False)


def is_written_at(fact: CitingFact, head: Head) -> bool:
    """Whether the fact is of this very code, which git need not be asked about."""
    if fact.cites is None:
        return fact.time >= head.time
    is_here = fact.branch in (None, head.branch)
    return is_here and (fact.commit == head.commit or not fact.cites)

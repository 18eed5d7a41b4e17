"""The evidence for patterns: what each day saw, and the rules that it must meet."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator

from sqlalchemy import BigInteger, ClauseElement, bindparam, cast, delete, func, select, update

from aidememo_store.activity.digests.tables import patterns, sightings
from aidememo_store.activity.digests.values import SHIPPED, Digest, PatternRule, ToolUse
from aidememo_store.base.limits import NAME_BYTES
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Row, Transaction

Subject = tuple[str, str]
"""A rule, and what it is about."""

_TOOL_USES, _APPROVED_PERCENT = 3, 60
_FILE_DAYS, _RECURRING_DAYS = 3, 2
_SHORTEST, _LONGEST = 10, 200
# Not "e.g", "1.2", or the host of an address.
_PATH = re.compile(r"(?<![\w./@:-])(?:[\w.-]*/)*[\w.-]*(?:\w\w|(?<=/)\w)\.[A-Za-z]\w*(?![\w/@(])")


def pattern_id(rule: str, subject: str) -> str:
    """A hash of the rule and the subject alone, so that feedback outlives the counts."""
    return hashlib.sha256(f"{rule}:{subject}".encode()).hexdigest()[:10]


def recurring_subject(highlight: str) -> str:
    return highlight.strip().lower()[:_LONGEST]


def _holds(rule: str, uses: int, approvals: int, days: int) -> bool:
    if rule == PatternRule.TOOL:
        return uses >= _TOOL_USES and approvals * 100 >= uses * _APPROVED_PERCENT
    return days >= (_FILE_DAYS if rule == PatternRule.FILE else _RECURRING_DAYS)


def seen_in(digest: Digest, shipped: Counter[str]) -> dict[Subject, ToolUse]:
    named = Counter(
        name
        for highlight in digest.highlights
        for name in _PATH.findall(highlight.removeprefix(SHIPPED))
        if not any(f"/{path}".endswith(f"/{name}") for path in shipped)
    )
    repeated = Counter(map(recurring_subject, digest.highlights))
    seen = {(PatternRule.TOOL.value, tool): use for tool, use in digest.tools.items()}
    seen |= {(PatternRule.FILE.value, name): ToolUse(n) for name, n in (shipped + named).items()}
    seen |= {
        (PatternRule.RECURRING.value, text): ToolUse(count)
        for text, count in repeated.items()
        if len(text) >= _SHORTEST
    }
    # An index cannot hold more.
    return {key: use for key, use in seen.items() if 0 < len(key[1].encode()) <= NAME_BYTES}


def replace_sightings(
    tx: Transaction, source_id: str, date: str, seen: dict[Subject, ToolUse]
) -> set[Subject]:
    """Store what a day saw. Returns the subjects whose evidence has changed."""
    columns = "rule", "subject", *ToolUse._fields
    rows = tx.select(sightings, *columns, source_id=source_id, date=date)
    before = {(rule, subject): ToolUse(*use) for rule, subject, *use in rows}
    changed = {key for key in before.keys() | seen.keys() if before.get(key) != seen.get(key)}
    for rule, subject in changed & before.keys():
        tx.delete(sightings, source_id=source_id, rule=rule, subject=subject, date=date)
    added = [(*key, *seen[key]) for key in sorted(changed & seen.keys())]
    tx.insert_rows(sightings, columns, added, source_id=source_id, date=date)
    return changed


@prepared
def _totals() -> ClauseElement:
    seen = sightings.c
    sums = (cast(func.sum(column), BigInteger) for column in (seen.uses, seen.approvals))
    return (
        select(seen.subject, *sums, func.count(), func.min(seen.date), func.max(seen.date))
        .where(seen.source_id == bindparam("source"), seen.rule == bindparam("rule"))
        .where(among(seen.subject, "subjects"))
        .group_by(seen.subject)
    )


def patterns_of(
    tx: Transaction, source_id: str, wanted: Iterable[Subject], known_ids: Collection[str] = ()
) -> Iterator[Row]:
    """Sum these subjects' sightings into rows of `am_patterns`, if they hold or are known."""
    by_rule = defaultdict(list)
    for rule, subject in wanted:
        by_rule[rule].append(subject)
    for rule, subjects in by_rule.items():
        totals = tx.rows(_totals(), source=source_id, rule=rule, subjects=listed(subjects))
        for subject, uses, approvals, days, *dates in totals:
            its_id, holds = pattern_id(rule, subject), _holds(rule, uses, approvals, days)
            if holds or its_id in known_ids:
                yield source_id, its_id, rule, subject, uses, approvals, days, *dates, holds


def recount(tx: Transaction, source_id: str, changed: Collection[Subject]) -> None:
    """Sum these subjects' patterns again. One whose rule no longer holds is kept, as archived."""
    named = (patterns.c.source_id == source_id) & among(patterns.c.id, "ids")
    ids = listed(pattern_id(*subject) for subject in changed)
    known = set(tx.column(select(patterns.c.id).where(named), ids=ids))
    rows = list(patterns_of(tx, source_id, changed, known))
    tx.run(delete(patterns).where(named), ids=listed(its_id for _, its_id, *_ in rows))
    tx.run(update(patterns).where(named).values(holds=False), ids=listed(known))
    tx.insert_rows(patterns, patterns.c.keys(), rows)

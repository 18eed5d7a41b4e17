"""Curation's record of the facts that it has compared, and of the pairs that it found."""

from collections.abc import Sequence

from sqlalchemy import select, union

from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.tables import facts
from aidememo_store.review.curation.marks import ComparisonKeys, keys_of, mark_holds
from aidememo_store.review.curation.tables import marks, pairs
from aidememo_store.review.curation.values import Difference, Finding
from aidememo_store.review.curation.wording import Wording
from aidememo_store.upkeep.integrity.pages import in_pages


def miscompared(tx: Transaction) -> Sequence[int]:
    """The facts whose marks or pairs are wrong. Once forgotten, they are compared again."""
    marked = tx.column(select(marks.c.fact_num))
    wrong = set(tx.column(union(select(pairs.c.older), select(pairs.c.newer)))).difference(marked)
    for older, finding, difference in tx.rows(select(*pairs.c["older", "finding", "difference"])):
        if finding not in tuple(Finding) or difference not in tuple(Difference):
            wrong.add(older)
    stored = select(
        *facts.c["num", "fact_type", "content", "source_id", "user_id", "readers"],
        *marks.c[ComparisonKeys._fields],
    ).where(mark_holds(), facts.c.deleted_at.is_(None), among(facts.c.num, "nums"))
    for page in in_pages(marked):
        rows = tx.rows(stored, nums=listed(page))
        for num, fact_type, content, source_id, user_id, readers, *keys in rows:
            if tuple(keys) != keys_of((source_id, user_id, readers), fact_type, Wording(content)):
                wrong.add(num)
    return sorted(wrong)

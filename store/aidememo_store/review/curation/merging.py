"""Which of two duplicates stays, when that is safe to decide unasked, and the merge itself."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import func, select

from aidememo_store.base.caller import Caller
from aidememo_store.base.redaction import is_redacted
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.filling import fill_in
from aidememo_store.memory.facts.filters import Scope
from aidememo_store.memory.facts.optional import DETAILS
from aidememo_store.memory.facts.reading import load_facts, load_occurrences
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.facts.values import Fact
from aidememo_store.memory.sessions.values import TICKET_PREFIX
from aidememo_store.repo.wiki.tables import sections
from aidememo_store.review.curation.dismissing import dismissed
from aidememo_store.review.curation.scope import covered
from aidememo_store.review.curation.tables import marks
from aidememo_store.review.curation.values import Difference, FactMerge, Finding
from aidememo_store.review.curation.wording import Wording, difference
from aidememo_store.work.handoffs.tables import handoff_events, handoffs


def best_first(duplicates: Iterable[Fact]) -> list[Fact]:
    def merit(fact: Fact) -> tuple[float, ...]:
        # Sessions and votes stay with their fact, so they come before all else.
        record = len(fact.sessions), fact.helpful + fact.harmful
        return *record, fact.confidence, fact.created_at, len(fact.content)

    return sorted(sorted(duplicates, key=lambda fact: fact.id), key=merit, reverse=True)


class Safeguards:
    """What stands in the way of merging some facts."""

    def __init__(self, tx: Transaction, these: Sequence[Fact]) -> None:
        nums, ids = listed(f.num for f in these), listed(f.id for f in these)
        step, result, section = handoff_events.c, handoffs.c.result_fact_id, sections.c
        self._evidence = {
            *tx.column(select(step.fact_num).where(among(step.fact_num, "nums")), nums=nums),
            *tx.column(select(result).where(among(result, "ids")), ids=ids),
        }
        read = select(section.fact_num).where(among(section.fact_num, "nums"))
        self._from_files = set(tx.column(read, nums=nums))
        self._observed = defaultdict[int, set[int]](set)
        for one in load_occurrences(tx, [fact.num for fact in these]):
            if one.observed_at is not None:
                self._observed[one.fact_num].add(one.observed_at)

    def protection(self, fact: Fact) -> str | None:
        """Why no merge may touch it, not even a chosen one."""
        if fact.pinned:
            return "pinned"
        if fact.content.startswith(TICKET_PREFIX):
            return "a ticket"
        return "a handoff's evidence" if self._evidence & {fact.num, fact.id} else None

    def obstacle(self, keeper: Fact, loser: Fact) -> str | None:
        """Why these are not merged unasked. It reads the facts, never what was stored of them."""
        if protection := self.protection(keeper) or self.protection(loser):
            return f"one is {protection}"
        body = Wording(keeper.content)
        if (differs := difference(body, Wording(loser.content))) is not Difference.NONE:
            return differs.phrase
        if is_redacted(keeper.content, keeper.title):
            return "what was redacted may differ"
        unequal = {
            "readers": keeper.circle != loser.circle,
            "types": keeper.fact_type != loser.fact_type,
            "kinds": keeper.kind != loser.kind,
            "titles": not _titles_agree(keeper.title, loser.title, body),
            "scopes": _reach(keeper) != _reach(loser),
            **{name: getattr(loser, name) not in (None, getattr(keeper, name)) for name in DETAILS},
            # A superseded fact leaves its session's canvas and packets.
            "sessions": not set(loser.sessions) <= set(keeper.sessions),
            # Totals count them as separate events.
            "dates": self._observed[keeper.num] != self._observed[loser.num],
        }
        if what := next((name for name, differ in unequal.items() if differ), None):
            return f"their {what} differ"
        return "one comes from a file" if self._from_files & {keeper.num, loser.num} else None


def _titles_agree(one: str | None, other: str | None, body: Wording) -> bool:
    """Whether neither title says what the other and the body leave out, as "Staging port" might."""
    if one is None or other is None:
        return one == other
    ours, theirs = ({*Wording(title).roots} for title in (one, other))
    return ours ^ theirs <= set(body.roots)


def _reach(fact: Fact) -> list[object]:
    return [(fact.capsule or {}).get(name) for name in ("scope", "workspace", "project")]


def plan_merges(tx: Transaction, scope: Scope) -> list[FactMerge]:
    """Every merge that is safe. Each loser goes straight into a fact that stays."""
    twin = marks.alias()
    repeated = select(twin.c.words).group_by(twin.c.words).having(func.count() > 1)
    rows = tx.rows(
        select(facts.c.num, marks.c.words)
        .where(marks.c.fact_num == facts.c.num, covered(scope, by_key=True))
        .where(marks.c.words.in_(repeated))
        .order_by(facts.c.num)
    )
    set_aside = set[int]().union(*dismissed(tx, scope, Finding.DUPLICATES))
    words = {num: key for num, key in rows if num not in set_aside}
    alike = load_facts(tx, list(words))
    safeguards, merges = Safeguards(tx, alike), []
    keepers = defaultdict[int, list[Fact]](list)
    for fact in best_first(fact for fact in alike if not safeguards.protection(fact)):
        rivals = keepers[words[fact.num]]
        if keeper := next((one for one in rivals if not safeguards.obstacle(one, fact)), None):
            merges.append(FactMerge(keeper, fact))
        else:
            rivals.append(fact)
    return merges


def inherit_citation(tx: Transaction, caller: Caller, merge: FactMerge) -> None:
    """Give the keeper the loser's citation, if it has none."""
    # An earlier merge may have given it one already.
    [keeper] = load_facts(tx, [merge.keeper.num])
    fill_in(tx, caller, keeper, {"source": merge.loser.source})

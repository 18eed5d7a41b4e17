"""`store.search.totals`."""

from collections.abc import Collection, Mapping
from decimal import Context, localcontext

from aidememo_store.base import limits
from aidememo_store.base.bulk import collector_paused
from aidememo_store.base.caller import Caller
from aidememo_store.base.progress import Progress, reporting, unwatched
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.filters import resolve_filter
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.values import CURRENT, RETIRED_TOO, Fact, FactFilter
from aidememo_store.search.service import Search
from aidememo_store.search.totals import denials, display, purposes, wording
from aidememo_store.search.totals.entries import AmountReader, CountedItem, move_to_named_dates
from aidememo_store.search.totals.events import DatedFact, for_any_occurrence, load_events
from aidememo_store.search.totals.figures import figures_of, grouping_of
from aidememo_store.search.totals.query import Question, read_question
from aidememo_store.search.totals.tally import Tally
from aidememo_store.search.totals.values import Aggregation, Grouping, Mention, Op
from aidememo_store.search.values import Match

# Wide enough that no sum of the numbers that are read is ever rounded.
_EXACT = Context(prec=80)
_WORDS_CHECKED = 20
# Beside a large count, a few near matches would say nothing.
_FEW_MATCHES, _SHOWN_BESIDE = 20, 5


class Totals:
    def __init__(self, db: Database, search: Search) -> None:
        self._db = db
        self._search = search
        self._zone = db.zone()
        self._reader = AmountReader(self._zone)

    @collector_paused()
    def run(
        self,
        caller: Caller,
        query: str,
        op: Op,
        where: FactFilter = CURRENT,
        *,
        limit: int = 50,
        match_any: bool = False,
        group_by: Grouping | None = None,
        exclude: Collection[str] = (),
        include: Collection[str] = (),
        progress: Progress = unwatched,
    ) -> Aggregation:
        """Work over every matching fact; `limit` bounds only what is listed.

        `exclude` holds the whole ids of facts to leave out, and `include` of facts whose likely
        repeats or denials count after all. Ids that match nothing are ignored. `progress` may
        raise, to stop the work.
        """
        limits.check_text(query, "query", limits.QUERY_BYTES)
        limits.check_counts(limit=limit)
        with self._db.read() as tx:
            now = tx.now
        question = read_question(query, op, display.day_of(now, self._zone))
        if question.window:
            where = question.window.narrow(where, self._db.zone, now)
        chosen = candidates = self._search.select(caller, question.wanted, where, match_any)
        if (wider := for_any_occurrence(where)) != where:
            candidates = self._search.select(caller, question.wanted, wider, match_any)
        scores = dict(zip(candidates.nums, candidates.scores, strict=True))
        passing = [num for num in chosen.nums if num in scores]
        # When facts hold all of the words, each word is known.
        unknown = self._unknown(caller, question) if match_any or not scores else []
        grouping = grouping_of(op, group_by)
        is_few = chosen.partial and len(passing) <= _FEW_MATCHES
        near = self._near(caller, question, where, scores) if is_few else []
        with self._db.read() as tx, localcontext(_EXACT):
            scope = resolve_filter(tx, caller.view, where)
            loaded = load_events(tx, scope, passing, candidates.nums, progress)
            terms = [token.word for token in question.wanted]
            denied = []
            if question.wanted and not (
                op.sums or op is Op.BY_ENTITY or denials.is_negative(query)
            ):
                denied = _take_denied(loaded.events, question, include)
            events = reporting(loaded.events, "Reading facts", progress)
            entries = self._reader.entries(op, events, purposes.kinds_named(terms))
            left_out, let_in = (_nums_of(ids, loaded.events) for ids in (exclude, include))
            tally = Tally(tx, op, loaded, entries, left_out, let_in, progress)
            if op.sums and grouping and grouping.by_time:
                move_to_named_dates(reporting(tally.clear, "Reading dates", progress), self._zone)
            figures = figures_of(tx, op, grouping, tally.counted, scores)
            listable = tally.clear if op.sums or op.reads_dates else _by_score(tally.clear, scores)
            mentions = self._mentions(tx, op, listable[:limit], scores)
            ambiguous = self._mentions(tx, op, tally.ambiguous[:limit], scores)
            shown_denied = load_facts(tx, denied[:_SHOWN_BESIDE])
            zone = display.zone_name(self._zone, tx.now)
        return Aggregation(
            op=op,
            headline=wording.headline(tally, figures),
            terms=terms,
            matched=tally.matched,
            partial=chosen.partial,
            counted=len(tally.counted),
            totals=tally.totals,
            group_by=grouping,
            figures=figures,
            dates=[day.isoformat() for day in tally.days[:limit]],
            distinct_dates=len(tally.days),
            mentions=mentions,
            mention_count=len(listable),
            ambiguous=ambiguous,
            ambiguous_count=len(tally.ambiguous),
            likely_repeats=len(tally.repeats),
            near=near,
            denied=shown_denied,
            denied_count=len(denied),
            zone=zone,
            notices=[
                *wording.about_unknown(unknown),
                *wording.about_window(question, zone),
                *wording.about_selection(question, match_any, chosen.partial),
                *wording.about_tally(tally),
                *wording.about_denied(len(denied)),
                *wording.about_layout(op, group_by, zone, len(mentions), len(listable)),
            ],
        )

    def _near(
        self, caller: Caller, question: Question, where: FactFilter, matched: Collection[int]
    ) -> list[Fact]:
        """The closest facts that lack some of the words, from which to judge the query."""
        text, limit = denials.with_their_verbs(question.wanted), _FEW_MATCHES + _SHOWN_BESIDE
        [found] = self._search.related(caller, text, {where: limit}, keywords_only=True)
        others = (hit.fact for hit in found.hits if hit.match is not Match.NEAR)
        return [fact for fact in others if fact.num not in matched][:_SHOWN_BESIDE]

    def _unknown(self, caller: Caller, question: Question) -> list[str]:
        """The words that no visible fact holds, whatever the filters."""
        return [
            token.word
            for token in question.wanted[:_WORDS_CHECKED]
            if not self._search.select(caller, [token], RETIRED_TOO).nums
        ]

    def _mentions(
        self, tx: Transaction, op: Op, entries: list[CountedItem], scores: Mapping[int, float]
    ) -> list[Mention]:
        facts = load_facts(tx, [entry.event.num for entry in entries])
        return [
            Mention(
                fact,
                entry.text,
                self._shown(op, entry),
                counted=not (entry.reason or entry.reading.doubt),
                reason=entry.reason or entry.reading.doubt,
                when=display.local_time(entry.time, self._zone),
                score=scores[fact.num],
                value=entry.reading.value if op.sums and not entry.reading.doubt else None,
                unit=entry.reading.unit if op.sums else "",
            )
            for entry, fact in zip(entries, facts, strict=True)
        ]

    def _shown(self, op: Op, entry: CountedItem) -> str:
        if entry.reading.doubt:
            return ""
        if op.sums:
            return display.amount(entry.reading.value, entry.reading.unit)
        return display.day_of(entry.time, self._zone).isoformat()


def _take_denied(
    events: list[DatedFact], question: Question, include: Collection[str]
) -> list[int]:
    """Take out the events that say the thing did not happen, and return their facts' numbers."""
    terms = {term for token in question.wanted for term in token.whole}
    saying_so = (one for one in events if denials.is_denied(one.content, terms))
    if denied := {one.num for one in saying_so if one.fact_id not in include}:
        events[:] = [one for one in events if one.num not in denied]
    return sorted(denied, reverse=True)


def _nums_of(fact_ids: Collection[str], events: list[DatedFact]) -> set[int]:
    wanted = set(fact_ids)
    return {event.num for event in events if event.fact_id in wanted} if wanted else set()


def _by_score(entries: list[CountedItem], scores: Mapping[int, float]) -> list[CountedItem]:
    """One entry for each fact: the best match first, and among equals the newest."""
    latest = {entry.event.num: entry for entry in entries}
    newest_first = list(latest)[::-1]
    return [latest[num] for num in sorted(newest_first, key=scores.__getitem__, reverse=True)]

"""A ticket, a lesson and a result often state the same outage. It should count once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import chain, islice

from aidememo_store.base.ids import short_id
from aidememo_store.base.progress import Progress, reporting
from aidememo_store.db.transaction import Transaction
from aidememo_store.search.totals.differences import MentionTraits
from aidememo_store.search.totals.entries import CountedItem
from aidememo_store.search.totals.events import DatedFact, entity_names

# Keeps a session that is full of one amount from taking quadratic time.
_COMPARED = 20


def likely_repeats(
    tx: Transaction, entries: Iterable[CountedItem], progress: Progress
) -> Iterator[tuple[CountedItem, str]]:
    """The amounts stated earlier in the same session or page too, each with its reason."""
    alike: dict[tuple[str, str, Decimal], list[CountedItem]] = defaultdict(list)
    for entry in entries:
        if home := entry.event.session_id or (entry.event.place or "").partition("#")[0]:
            alike[home, entry.reading.unit, entry.reading.value].append(entry)
    groups = [group for group in alike.values() if _may_repeat(group)]
    nums = {entry.event.num for group in groups for entry in group}
    names, zone = entity_names(tx, nums) if nums else {}, tx.zone()
    compared = reporting(list(chain(*groups)), "Finding repeats", progress)
    mentions = (MentionTraits(e, names.get(e.event.num, set()), zone) for e in compared)
    for group in groups:
        yield from _repeats(islice(mentions, len(group)))


def _may_repeat(group: list[CountedItem]) -> bool:
    first = group[0].event
    return len(group) > 1 if first.place else first is not group[-1].event


def _repeats(mentions: Iterable[MentionTraits]) -> Iterator[tuple[CountedItem, str]]:
    """Find the repeats among equal amounts. A fact that states an amount twice means two, but a
    page's prose repeats itself."""
    counted: list[MentionTraits] = []
    untaken: list[MentionTraits] = []
    event: DatedFact | None = None
    for mention in mentions:
        if mention.entry.event is not event or mention.entry.event.place:
            event, untaken = mention.entry.event, counted[-_COMPARED:]
        original = next((earlier for earlier in untaken if _retells(mention, earlier)), None)
        if original is None:
            counted.append(mention)
            continue
        untaken.remove(original)
        if original.observed_at is None:
            # The first time given is taken to be that of what was told without one.
            original.observed_at = mention.observed_at
        yield mention.entry, f"likely repeats fact {short_id(original.entry.event.fact_id)}"


def _retells(later: MentionTraits, earlier: MentionTraits) -> bool:
    same_time = later.observed_at is None or earlier.observed_at in (None, later.observed_at)
    return same_time and not later.differs_from(earlier)

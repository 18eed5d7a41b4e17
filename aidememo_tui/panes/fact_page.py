"""Reads what the Facts pane lists."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from textual.content import Content

from aidememo_store.memory.facts.values import Fact
from aidememo_store.search.values import Match
from aidememo_tui import look
from aidememo_tui.seat import Seat

_AGES_KEPT_MS = 20_000
_VOTES = "votes and decay"
_ASIDES = {Match.MEANING: "≈ meaning", Match.NEAR: "nearby"}


class FactResults(NamedTuple):
    line: str
    facts: list[Fact]
    total: int
    words: list[str]
    """The words of these facts that matched."""
    notices: list[str]
    now: int
    asides: Mapping[str, str] = MappingProxyType({})
    """By fact id, why a hit that holds none of the words is here."""
    seq: int = 0
    """The change up to which facts are listed."""
    new: int = 0
    """How many have been added since."""
    reasons: Mapping[str, dict[str, float]] = MappingProxyType({})
    """By fact id, the parts that add up to a hit's score."""


def looks(page: FactResults) -> object:
    """All that decides how the rows are drawn."""
    return page.line, page.facts, page.words, page.asides, page.reasons, page.now // _AGES_KEPT_MS


def totals_line(seat: Seat, line: str) -> Content:
    from aidememo_tui.dialogs.totals import summary

    return summary(seat, line)


def load_page(seat: Seat, line: str, limit: int, up_to: int | None) -> FactResults:
    store, now = seat.store, seat.store.clock()
    caller, (words, where, typing, _, notices) = seat.read(line)
    if not words:
        seq = up_to or store.changes.head()
        facts = store.facts.newest(caller, where, limit, up_to=seq)
        new = store.facts.count_added(caller, where, seq) if up_to else 0
        return FactResults(
            line, facts, store.facts.count(caller, where), [], [], now, seq=seq, new=new
        )
    if where.binned:
        facts = store.facts.search_bin(caller, words, where)
        return FactResults(line, facts[:limit], len(facts), words.split(), [*notices], now)
    found = store.search.find(caller, words, where, limit=limit, typing=typing, explain=True)
    facts = [hit.fact for hit in found.hits]
    asides = {hit.fact.id: _ASIDES[hit.match] for hit in found.hits if hit.match in _ASIDES}
    reasons = {hit.fact.id: hit.reasons or {} for hit in found.hits}
    matched = store.search.matched_words(found)
    return FactResults(
        line, facts, found.total, matched, [*notices, *found.notices], now, asides, reasons=reasons
    )


def why_it_ranks(reasons: Mapping[str, float]) -> Content:
    """Votes come first, since a person can change them, and then whatever weighs most."""
    parts = sorted(reasons.items(), key=lambda part: (part[0] != _VOTES, -abs(part[1])))
    weighty = (f"{name} {share:+.1f}" for name, share in parts if round(share, 1))
    return look.muted(f"Score {sum(reasons.values()):.1f}", *weighty) if parts else Content()

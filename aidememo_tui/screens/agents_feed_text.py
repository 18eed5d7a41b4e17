"""How the feed's writes and calls read."""

from datetime import datetime

from textual.content import Content

from aidememo_store.activity.calls.values import Entry, RecordedCall, ToldFact
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.text import plural
from aidememo_store.base.times import to_datetime
from aidememo_tui import look

_ACTOR_WIDTH, _SOURCE_WIDTH, _VERB_WIDTH = 15, 16, 20
_SOURCE_FROM = 110
_BEGINNINGS = ChangeAction.ADD, ChangeAction.START, ChangeAction.DISPATCH


def holds(entry: Entry, words: list[str]) -> bool:
    parts = entry.who, entry.source_id, entry.verb, entry.about, entry.outcome
    text = " ".join(parts).casefold()
    return all(word in text for word in words)


def outcome(entry: Entry) -> Content:
    if isinstance(entry, RecordedCall) and entry.error:
        return Content.styled("failed", "$text-error")
    return look.line(
        entry.outcome, "$text-primary" if isinstance(entry, RecordedCall) else look.MUTED
    )


def row(entry: Entry, width: int, now: datetime) -> Content:
    local = to_datetime(entry.at).astimezone(now.tzinfo)
    time = f"{local:%H:%M:%S}" if local.date() == now.date() else f"{local.day:>2} {local:%b}"
    if not isinstance(entry, RecordedCall):
        symbol, style = "+" if entry.action in _BEGINNINGS else "~", "$text-success"
    else:
        symbol, style = ("✗", "$text-error") if entry.error else ("←", "$text-primary")
    left = Content.assemble(
        (time.ljust(9), look.MUTED),
        look.column(look.line(entry.who, "bold"), _ACTOR_WIDTH),
        look.column(look.muted(entry.source_id), _SOURCE_WIDTH) if width >= _SOURCE_FROM else "",
        look.column(look.line(f"{symbol} {entry.verb}", style), _VERB_WIDTH),
        look.line(entry.about),
    )
    return look.spread(left, outcome(entry), width)


def detail(entry: Entry, facts: list[ToldFact], now: datetime, width: int, height: int) -> Content:
    """`facts` are the first few that are still in sight."""
    assert now.tzinfo
    count, way = len(entry.fact_nums), entry.transport if isinstance(entry, RecordedCall) else None
    if not isinstance(entry, RecordedCall):
        heading = f"{entry.who}: {entry.verb}"
    elif entry.error:
        heading = f"{entry.who}'s {entry.tool} failed"
    else:
        heading = f"{entry.who} was told {plural(count, 'fact') if count else 'no facts'}"
    where = look.muted(way, entry.source_id, look.moment(entry.at, now.tzinfo))
    lines = [look.spread(look.line(heading, "bold"), where, width)]
    if isinstance(entry, RecordedCall) and entry.error:
        lines += look.clipped(look.line(entry.error, "$text-error"), width, height - 1)
    elif not count:
        lines += look.clipped(look.line(entry.about), width, height - 1)
    elif not facts:
        lines.append(look.muted("Since deleted, or in another source."))
    elif count == 1:
        lines += look.clipped(_fact(facts[0]), width, height - 1)
    else:
        shown = facts if len(facts) == count < height else facts[: max(height - 2, 0)]
        lines += [_fact(fact).truncate(width, ellipsis=True) for fact in shown]
        if len(shown) < count:
            lines.append(look.keyed(f"and {count - len(shown):,} more; <list.open> lists them"))
    return look.stack(lines)


def _fact(fact: ToldFact) -> Content:
    text = look.line(fact.content, "" if fact.current else f"strike {look.MUTED}")
    return look.type_column(fact.fact_type, fact.current) + text

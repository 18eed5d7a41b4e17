"""The headline of an aggregate, and the sentences that say how it came about."""

from collections.abc import Iterator

from aidememo_store.base.text import one_line, plural
from aidememo_store.search.totals.query import Question
from aidememo_store.search.totals.tally import Tally
from aidememo_store.search.totals.values import Figure, Grouping, Op

_LONGEST_WORD_LIST = 200


def headline(tally: Tally, figures: list[Figure]) -> str:
    op, facts = tally.op, plural(tally.matched, "fact")
    if not tally.matched:
        return "No facts left" if tally.excluded else "No facts match"
    if op is Op.BY_ENTITY:
        return f"{facts} in {plural(len(figures), 'group')}"
    events = plural(len(tally.counted), "event")
    if op in (Op.COUNT, Op.ENUMERATE):
        return facts if len(tally.counted) == tally.matched else f"{events} in {facts}"
    if not tally.counted:
        kind = {Op.SUM_CURRENCY: "amounts", Op.SUM_DURATION: "durations"}.get(op, "dates")
        return f"No {kind} to count in {facts}"
    if op.sums:
        answer = " + ".join(total.display for total in tally.totals)
    elif op is Op.TIMELINE:
        first, last = tally.days[0], tally.days[-1]
        answer = f"{events} on {first}" if first == last else f"{events}, {first} to {last},"
    else:
        answer = plural(len(tally.days), "distinct date")
    share = "" if tally.contributors == tally.matched else f"{tally.contributors:,} of "
    return f"{answer} from {share}{facts}"


def about_selection(question: Question, match_any: bool, partial: int) -> Iterator[str]:
    terms = [token.word for token in question.wanted]
    if terms:
        joint = " or " if match_any else " and "
        yield f"Covers the facts that hold {one_line(joint.join(terms), _LONGEST_WORD_LIST)}."
    elif not question.everything:
        yield "The query names no topic, so every fact is covered."
    if question.cues:
        cues = ", ".join(question.cues)
        yield f"Read as part of the question: {cues}. Put a word in double quotes to require it."
    if partial:
        yield f"Left out {plural(partial, 'fact')} with only some of the words; match any to widen."


def about_window(question: Question, zone: str) -> Iterator[str]:
    if window := question.window:
        ends = (("from", window.first), ("through", window.last))
        days = " ".join(f"{word} {day}" for word, day in ends if day)
        yield (
            f'Read "{question.time_words}" as a time filter: facts observed or written {days} '
            f"({zone}). Put it in double quotes to require it as text."
        )


def about_unknown(words: list[str]) -> Iterator[str]:
    if words:
        listed = one_line(" or ".join(f'"{word}"' for word in words), _LONGEST_WORD_LIST)
        yield f"No fact holds {listed}. Check the spelling: totals never correct a word."


def about_tally(tally: Tally) -> Iterator[str]:
    if tally.repeats:
        total = " + ".join(total.display_with_repeats for total in tally.totals)
        yield (
            f"Left out {plural(len(tally.repeats), 'likely repeat')} of an amount already stated "
            f"in the same session. With repeats, the total is {total or 'nothing'}."
        )
    if tally.rewritten:
        yield (
            f"Did not count {plural(tally.rewritten, 'repeat')} of the same text without an "
            "observed time of its own."
        )
    if tally.ambiguous:
        yield f"Did not count {plural(len(tally.ambiguous), 'ambiguous mention')}."
    if tally.excluded:
        yield f"Left out {plural(tally.excluded, 'fact')} by request."
    if tally.packets:
        yield f"Left out {plural(tally.packets, 'stored handoff packet')}."


def about_denied(count: int) -> Iterator[str]:
    if count:
        yield f"Left out {plural(count, 'fact')} saying that it did not happen."


def about_layout(
    op: Op, asked: Grouping | None, zone: str, listed: int, total: int
) -> Iterator[str]:
    if op is Op.BY_ENTITY and asked not in (None, Grouping.ENTITY):
        yield f"by_entity groups by entity; use count to group by {asked}."
    elif op.reads_dates or (asked and asked.by_time):
        yield f"Dates are in {zone}."
    if listed < total and op is not Op.BY_ENTITY:
        yield f"Lists {listed:,} of {total:,}; the figures cover them all."

"""Finds the parts of two claims of which one may have replaced the other."""

from collections.abc import Iterator
from itertools import groupby, product
from typing import NamedTuple

from aidememo_store.review.changed_values import vocabulary as english
from aidememo_store.review.changed_values.claims import Claim, Term
from aidememo_store.review.curation.values import Difference
from aidememo_store.review.curation.wording import are_opposed

_MOST_VALUES = 3
_WEEK = "604800"
"""A weekday is only a detail of a weekly schedule."""
_WITH_UNITS = {"time", "size", "share"}
_SCHEDULES = {"time", "weekday", "clock"}


class Replacement(NamedTuple):
    """The terms of an old value and a new one. A negation has none."""

    difference: Difference
    old: list[Term]
    new: list[Term]


def unshared(one: Claim, other: Claim) -> list[Term]:
    """The terms of one claim that the other lacks, but for verbs that say little."""
    whole = {term.key for term in other.terms}
    return [
        term
        for term in one.terms
        if term.key not in (whole if term.amount or term.parts else other.keys)
        and not (
            term.parts and term.word.replace("-", "").isalpha() and whole.issuperset(term.parts)
        )
        and not (term.is_light or any(_are_akin(term, theirs) for theirs in other.terms))
    ]


def _are_akin(one: Term, other: Term) -> bool:
    """Whether they are forms of one plain word, as "hand" and "handover" are."""
    short, long = (one.key, other.key) if one.key < other.key else (other.key, one.key)
    is_form = long.startswith(short) and len(short) > 3 and not long.endswith("less")
    return is_form and not (one.is_name or other.is_name or one.amount or other.amount)


def replacements(
    older: Claim, newer: Claim, gone: list[Term], come: list[Term]
) -> Iterator[Replacement]:
    """Each way to read the terms that have `gone` and `come` as a change of value."""
    if older.is_negated != newer.is_negated or _without(older, newer) or _without(newer, older):
        yield Replacement(Difference.NEGATION, [], [])
        return
    if not newer.words.isdisjoint(english.ADDING):
        return
    # Two things that are both ruled out agree, unless each is a threshold.
    if not older.is_negated or not english.COMPARING.isdisjoint(older.words & newer.words):
        olds, news = ([t for t in terms if t.amount and not t.is_label] for terms in (gone, come))
        for old, new in product(olds[:_MOST_VALUES], news[:_MOST_VALUES]):
            if difference := _amount_difference(old, new, new is newer.terms[-1]):
                yield Replacement(difference, _with_schedule(old, olds), _with_schedule(new, news))
    if older.is_negated:
        return
    for old, new in product(gone, come):
        if _are_opposites(old, new):
            yield Replacement(Difference.OPPOSITE, [old], [new])
    for old_run, new_run in product(_runs(gone), _runs(come)):
        yield Replacement(Difference.NAME, old_run, new_run)


def _without(one: Claim, other: Claim) -> bool:
    """Whether one claim does without something that the other has."""
    lacking = {term.key for term in one.terms if term.role == "without"}
    return "without" not in other.words and bool(lacking) and lacking <= other.keys


def _are_opposites(old: Term, new: Term) -> bool:
    if old.amount or new.amount or {old.key, new.key} <= english.CONTRASTS.keys():
        return False
    if old.key in english.OPPOSITES:
        return english.OPPOSITES[old.key] == english.OPPOSITES.get(new.key)
    if old.parts and old.parts[:-1] == new.parts[:-1] != ():
        return are_opposed(old.parts[-1], new.parts[-1])
    return are_opposed(old.key, new.key)


def _amount_difference(old: Term, new: Term, is_last: bool) -> Difference | None:
    assert old.amount and new.amount
    measures = {old.amount.measure, new.amount.measure}
    if new.key.startswith(f"{old.key}.") or old.key.startswith(f"{new.key}."):
        # Version 1.0.3 is still version 1.
        return None
    if old.amount.written == new.amount.written != "":
        return Difference.UNIT if len(measures) == 1 else None
    # In "8000 ms" and then "5000" the unit goes without saying.
    omits_unit = is_last and new.amount.measure == "count" and old.amount.measure in _WITH_UNITS
    omits_unit = omits_unit and not new.key.startswith("0.")
    is_schedule = measures == {"time", "weekday"} and old.amount.recurs and new.amount.recurs
    is_schedule = is_schedule and _WEEK not in (old.key, new.key)
    is_comparable = len(measures) == 1 or is_schedule or omits_unit
    return Difference.NUMBER if is_comparable else None


def _with_schedule(term: Term, amounts: list[Term]) -> list[Term]:
    """An amount, and those that make one schedule with it, as in "weekly, on Sunday at 3:00"."""
    measures = {other.amount.measure: other for other in (*amounts, term) if other.amount}
    schedule = [other for measure, other in measures.items() if measure in _SCHEDULES]
    return schedule if term in schedule else [term]


def _runs(terms: list[Term]) -> list[list[Term]]:
    """The phrases that may name a value."""
    naming = [term for term in terms if term.role not in ("verb", "condition")]
    runs = [list(run) for _, run in groupby(naming, lambda term: term.phrase)]
    return [run for run in runs if not run[0].amount and not any(t.is_label for t in run)][
        -_MOST_VALUES:
    ]

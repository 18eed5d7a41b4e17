"""Tells whether a newer fact gives another value for the subject of an older one."""

from aidememo_store.review.changed_values import vocabulary as english
from aidememo_store.review.changed_values.claims import Claim, Term, claims
from aidememo_store.review.curation.values import Difference

LONGEST_TEXT = 600


def changed_value(older: str, newer: str) -> Difference | None:
    """How the newer fact's value differs from the older's, or None if both can be true."""
    if max(len(older), len(newer)) > LONGEST_TEXT:
        return None
    ours, theirs = claims(older), claims(newer)
    return _compare(ours[0], theirs[0]) if ours and theirs else None


def _only_in(one: Claim, other: Claim) -> list[Term]:
    keys = {term.key for term in other.terms}
    return [
        term
        for term in one.terms
        if term.key not in keys and not (term.kind == "verb" and term.key in english.LIGHT_VERBS)
    ]


def _compare(old: Claim, new: Claim) -> Difference | None:
    if old.is_event or new.is_event or new.adds:
        return None
    shared = {t.key for t in old.terms if t.kind in ("word", "name")} & {t.key for t in new.terms}
    gone, come = _only_in(old, new), _only_in(new, old)
    if not shared or any(t.kind == "label" or t.role == "condition" for t in gone + come):
        return None
    if old.is_negated != new.is_negated:
        return Difference.NEGATION if len(gone + come) <= new.tells_change else None
    if old.is_negated:
        return None
    for a in gone:
        for b in come:
            ours = [t for t in gone if t is not a and (a.is_amount or t.phrase != a.phrase)]
            theirs = [t for t in come if t is not b and (b.is_amount or t.phrase != b.phrase)]
            rest = [t for t in ours + theirs if t.kind != "verb" and t.key not in english.SETTINGS]
            if len(rest) > new.tells_change or any(t.key in english.CONTRASTS for t in rest):
                continue
            if a.is_amount and a.kind == b.kind:
                return Difference.NUMBER
            if {a.role, b.role} & {"subject", "for"} or old.verb in english.LISTING_VERBS:
                continue
            if frozenset((a.key, b.key)) in english.OPPOSITES:
                return Difference.OPPOSITE
            if a.kind == b.kind == "name" or a.key in new.retired:
                return Difference.NAME
    return None

"""Sorts the terms of two claims into the shared ones, two values, and what is left unexplained."""

from itertools import groupby, pairwise

from aidememo_store.review.changed_values import vocabulary as english
from aidememo_store.review.changed_values.claims import Claim, Term
from aidememo_store.review.changed_values.replacements import Replacement


class Side:
    """One claim's part in a comparison."""

    def __init__(self, claim: Claim, value: list[Term], rest: list[Term]) -> None:
        self.claim = claim
        self.value = value
        self.rest = rest
        """The terms that are neither shared nor the value."""
        self.telling = [t for t in rest if t.key not in english.VAGUE and t.role != "verb"]
        """Those of the rest that a paraphrase is unlikely to explain."""
        self.roles = {term.role for term in rest}

    def slots(self, terms: list[Term]) -> set[tuple[str, str]]:
        """Where terms stand: under which preposition, or next to which word of their phrase."""
        slots = {
            ("under", t.role) for t in terms if t.role in english.SCOPES or t.role in ("in", "on")
        }
        for left, right in pairwise(self.claim.terms if terms else ()):
            if left.phrase == right.phrase and (left in terms) != (right in terms):
                before = "an amount" if left.amount else left.key
                slots.add(("before", right.key) if left in terms else ("after", before))
        return slots

    def gaps(self) -> set[tuple[str, str]]:
        """The words on either side of each run of the rest, with the value as one word."""
        terms = (t for t in self.claim.terms if not t.is_light)
        keys = ("<value>" if t in self.value else "" if t in self.rest else t.key for t in terms)
        runs = ["<start>", *(key for key, _ in groupby(keys)), "<end>"]
        return {(runs[place - 1], runs[place + 1]) for place, key in enumerate(runs) if not key}

    def contrasts(self, other: "Side") -> set[str]:
        """The groups of contrasting words from which only this side has a word."""
        prepositions = (self.claim.words - other.claim.words) & english.PREPOSITIONS
        keys = [term.key for term in self.rest] + [english.root(word) for word in prepositions]
        return {english.CONTRASTS[key] for key in keys if key in english.CONTRASTS}

    def value_is_subject(self, other: "Side") -> bool:
        """Whether the value says what the claim is about. In "Dana owns billing" it does not."""
        if self.value[0].role != "subject":
            return False
        subject = [term for term in self.claim.terms if term.role == "subject"]
        said_of_it = self.claim.keys - {term.key for term in subject}
        is_turned = any(t.role == "subject" and t.key in said_of_it for t in other.claim.terms)
        heads = (term for term in subject if term not in self.value)
        if any(
            term.key not in english.TEAMS and not (term.is_name and is_turned) for term in heads
        ):
            return True
        is_defining = self.claim.verb == "be" and any(
            term.role == "object" and term.article in ("the", "our") for term in self.claim.terms
        )
        return not (is_defining or is_turned or self.claim.verb in english.OWNING_VERBS)


class Comparison:
    """Two claims, read as one value replacing another."""

    def __init__(
        self, older: Claim, newer: Claim, gone: list[Term], come: list[Term], change: Replacement
    ) -> None:
        self.difference = change.difference
        ours = [term for term in gone if term not in change.old and term.key not in newer.retired]
        theirs = [term for term in come if term not in change.new]
        if newer.verb in english.CHANGE_VERBS:
            # "After the outage" says why it changed.
            theirs = [term for term in theirs if term.role != "after"]
        trailing = [] if _trailing(older, ours) else _trailing(newer, theirs)
        theirs = [term for term in theirs if term not in trailing]
        self.old, self.new = Side(older, change.old, ours), Side(newer, change.new, theirs)
        self.names_old_value = any(term.key in newer.retired for term in change.old)
        kept = (term for term in older.terms if term not in gone)
        self.shared = [term for term in kept if term.key in newer.keys or not term.is_light]
        self.shares_noun = any(term.role != "verb" and not term.amount for term in self.shared)
        is_swap = not theirs or newer.verb in english.REPLACING_VERBS
        if not self.shared and self.names_old_value and is_swap and not change.old[0].amount:
            # "We switched from Mocha to Vitest" needs no other subject.
            self.shared = change.old
        places, roles = ({(t.key, t.role) for t in terms} for terms in (self.shared, newer.terms))
        self.is_parallel = older.verb == newer.verb and places <= roles
        """Siblings tend to be told in the same way, so there a small difference counts for more."""

    def is_of_siblings(self) -> bool:
        """Whether the claims are plainly about different things, or hold in different cases."""
        old, new = self.old, self.new
        differing = old.claim.words ^ new.claim.words
        if differing & {"unless", "except", "outside"} or old.contrasts(new) & new.contrasts(old):
            return True
        if differing & {"under", "over", "above", "below"} and any(t.amount for t in self.shared):
            # They hold on either side of one threshold.
            return True
        has_verbs = old.claim.verb and new.claim.verb
        return any(
            not has_verbs
            or (ours.is_label and theirs.is_label)
            or ours.role == theirs.role == "condition"
            # As are orders-api and billing-api.
            or {*ours.parts[:1], *ours.parts[-1:]} & {*theirs.parts[:1], *theirs.parts[-1:]}
            for ours in old.rest
            for theirs in new.rest
        )


def _trailing(claim: Claim, rest: list[Term]) -> list[Term]:
    """The phrases that end a claim with a purpose or a detail, but with no scope."""
    last = max((term.phrase for term in claim.terms if term not in rest), default=0)
    tail = [term for term in rest if term.phrase > last]
    is_scope = tail and tail[0].role in ("for", "in", "on", "condition", "per", "subject")
    return [] if is_scope else tail

"""Reads each clause of a fact as a claim: terms with their roles, and what its small words say."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from aidememo_store.review.changed_values import vocabulary as english
from aidememo_store.review.changed_values.amounts import Amount, amount
from aidememo_store.review.changed_values.sentences import clauses, main_verb
from aidememo_store.review.curation import lexicon

_JOINT = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_YEAR = re.compile(r"(?:199|20[0-3])\d")
_NEGATING = (lexicon.NEGATIONS | english.DENYING) - {"without", "unless"}


@dataclass(slots=True, eq=False)
class Term:
    """A word that carries meaning, or an amount."""

    key: str
    word: str
    role: str
    """One of "subject", "verb", "object", "condition" and "retired", or its preposition."""
    phrase: int
    """Terms with no small word between them share a phrase."""
    article: str = ""
    is_name: bool = False
    amount: Amount | None = None
    is_label: bool = False
    """Whether it is a number that says which thing is meant, as in "step 2"."""
    parts: tuple[str, ...] = ()
    """The roots of an identifier's words."""


@dataclass(slots=True)
class Claim:
    terms: list[Term] = field(default_factory=list)
    retired: set[str] = field(default_factory=set)
    """The keys of what it says no longer holds, as after "instead of"."""
    keys: set[str] = field(default_factory=set)
    """Those of its terms, and their parts."""
    words: frozenset[str] = frozenset()
    verb: str = ""
    """A root, "be" for a bare copula, or nothing."""
    is_negated: bool = False
    tells_change: bool = False
    is_event: bool = False


@lru_cache(maxsize=2048)
def claims(text: str) -> tuple[Claim, ...]:
    """What a fact states. The claims are cached, so they must not be changed."""
    found = [_claim(words) for words in clauses(text) if words]
    for claim in found:
        if claim is not found[0] and not claim.words.isdisjoint(("it", "they")):
            claim.terms[:0] = (term for term in found[0].terms if term.role == "subject")
        claim.keys = {key for term in claim.terms for key in (term.key, *term.parts)}
    return tuple(claim for claim in found if claim.terms)


def _claim(written: list[str]) -> Claim:
    words = [word.lower() for word in written]
    claim = Claim(words=frozenset(words))
    start = main_verb(written, words)
    verb = None if start is None else _read_verb(claim, words, start)
    claim.tells_change |= not claim.words.isdisjoint(english.CHANGE_ADVERBS - {"longer"})
    claim.is_event |= not claim.tells_change and not claim.words.isdisjoint(english.OCCASIONS)
    role, phrase, article, resume = "subject", 0, "", 0
    padded = ["", *words, ""]
    for place, word in enumerate(words):
        if place < resume:
            continue
        previous, following = padded[place], padded[place + 2]
        term = Term(word, word, role, phrase, article)
        if word == "of" and claim.terms and claim.terms[-1].amount:
            continue
        if word == "once" and following in ("it", "the", "a", "they"):
            role = "condition"
            continue
        if found := amount(previous, word, following):
            term.key, term.amount, resume = found.value, found, place + found.length
            is_tag = place == 0 and found.measure == "count" and following not in written
            term.is_label = is_tag or _is_label(claim, term, previous)
        elif place == verb and not _is_polar(word):
            claim.terms.append(Term(claim.verb, word, "verb", -1))
            role, phrase = _role_of_object(claim, words[place + 1 :], start == verb), phrase + 1
            continue
        elif place in (start, verb) or (
            _is_small(word)
            and (written[place] != "A" or not place)
            and not (word in english.DENYING and place < (start or 0))
        ):
            is_negation = word in _NEGATING and not (word == "not" and previous == ",")
            is_by_verb = start is not None and start - 2 <= place <= start + 1
            claim.is_negated ^= is_negation and (role != "condition" or is_by_verb)
            claim.tells_change |= (previous, word) == ("no", "longer")
            before_verb = start is not None and place < start
            role = _role_after(claim, role, previous, word, before_verb)
            role = "object" if place in (start, verb) else role
            phrase, article = phrase + 1, word if word in english.ARTICLES else ""
            continue
        else:
            _read_word(
                term, written[place], is_first=place == 0 and (start != 1 or word.endswith("s"))
            )
        if role == "retired":
            claim.retired.add(term.key)
        else:
            claim.terms.append(term)
    if claim.verb in english.REPLACING_VERBS and start == 1 and start != verb and claim.terms:
        # "Redis was replaced by Valkey".
        claim.retired.add(claim.terms.pop(0).key)
    return claim


def _role_of_object(claim: Claim, rest: list[str], is_active: bool) -> str:
    """In "move the cache to Redis" the verb's object is what the claim is about."""
    if not is_active:
        return "object"
    if claim.verb in english.REPLACING_VERBS and "from" not in rest and rest[:1] != ["the"]:
        return "retired"
    is_moved = claim.verb in english.CHANGE_VERBS or claim.verb in english.PUTTING_VERBS
    is_placed = not english.DESTINATIONS.isdisjoint(rest[1:])
    return "subject" if is_moved and is_placed and not claim.terms[:-1] else "object"


def _is_polar(word: str) -> bool:
    return word in _NEGATING or english.root(word) in english.AFFIRMING


@lru_cache(maxsize=8192)
def _is_small(word: str) -> bool:
    """Whether a word only joins, negates or stresses the terms."""
    kinds = english.FILLERS, english.PREPOSITIONS, english.AUXILIARIES, english.CONDITIONS
    return word == "," or _is_polar(word) or any(word in k for k in (*kinds, english.RETIRING))


def _read_verb(claim: Claim, words: list[str], start: int) -> int | None:
    """Note the verb and its tense, and return its place, which is after any auxiliaries."""
    place, auxiliary = start, ""
    while place < len(words) and (words[place] in english.AUXILIARIES | english.ADVERBS):
        auxiliary = words[place] if words[place] in english.AUXILIARIES else auxiliary
        place += 1
    word = words[place] if place < len(words) else ""
    is_participle = english.is_past(word) or word in english.PARTICIPLES
    is_verb = word.isalpha() and (not auxiliary or auxiliary in english.MODALS or is_participle)
    claim.verb = english.root(word) if is_verb else "be" if auxiliary in english.COPULAS else "have"
    claim.tells_change = claim.verb in english.CHANGE_VERBS and words[start] not in ("is", "are")
    if (
        is_participle
        and word.startswith("re")
        and place == start
        and len(word) > 8
        and claim.verb not in english.VERBS
    ):
        # As in "relicensed" and "repartitioned".
        claim.verb, claim.tells_change = english.root(word[2:]), True
    sets_amount = any(a == "to" and b[0].isdigit() for a, b in pairwise(words[place:]))
    if sets_amount and is_participle and words[:place] in ([], ["we"]):
        # Whatever the verb, "scaled it to 4" sets a value.
        claim.verb, claim.tells_change = english.root("change"), True
    elif word in english.REMOVING and words[start] not in ("is", "are"):
        claim.verb, claim.tells_change, claim.is_negated = "use", True, True
    is_past = english.is_past(words[start])
    is_setting = claim.verb in english.CHOOSING_VERBS or _is_polar(word) or "from" in words
    claim.is_event = is_past and not (claim.tells_change or is_setting)
    is_order = words[place - 1 : place] in ([], [":"], ["should"]) and not is_participle
    claim.is_event |= is_order and claim.verb in english.REPORTING_VERBS
    if is_order and english.DESTINATIONS.isdisjoint(words) and "with" not in words:
        # "Update the icons" gives no value.
        claim.tells_change = False
    return place if is_verb else None


def _role_after(claim: Claim, role: str, previous: str, word: str, before_verb: bool) -> str:
    """The role of the terms that follow a small word."""
    if (
        word in english.RETIRING
        or (previous == "of" and role == "retired")
        or (previous, word) == (",", "not")
    ):
        return "retired"
    if word == "from" and not before_verb:
        is_handed_over = claim.tells_change and claim.verb in english.OWNING_VERBS
        is_left = claim.verb in english.CHANGE_VERBS or is_handed_over or "to" in claim.words
        return "retired" if is_left else word
    if word == "for" and role == "retired" and claim.verb in english.REPLACING_VERBS:
        return "with"
    if word in english.CONDITIONS or (not previous and word in english.PREPOSITIONS):
        return "for" if word in ("to", "for") else "condition"
    if before_verb:
        is_next = word == "the" and bool(claim.terms) and previous not in english.PREPOSITIONS
        starts_subject = word == "," or (is_next and "," not in claim.words and previous != "of")
        return "subject" if starts_subject else role
    if word in english.PREPOSITIONS and role != "condition":
        return role if role == "subject" and word == "for" else word
    return "object" if word in (",", ":", "=") and claim.verb else role


def _read_word(term: Term, written: str, is_first: bool) -> None:
    bare = written.removesuffix("'s").strip('`"')
    bare = bare[:-1] if bare[:-1].isupper() and bare[-1] == "s" else bare
    term.key = english.root(bare.lower())
    is_plain = written.removesuffix("'s").isalpha() and (bare[is_first:] or "a").islower()
    term.is_name = not is_plain or term.key in english.RIVALS
    if not (bare.isalpha() and bare[1:].islower()) and len(parts := _JOINT.split(bare)) > 1:
        term.parts = tuple(english.root(part.lower()) for part in parts if part)


def _is_label(claim: Claim, term: Term, previous: str) -> bool:
    if not term.amount or term.amount.measure not in ("count", "date"):
        return False
    if term.amount.measure == "date" or (_YEAR.fullmatch(term.word) and previous in ("in", "the")):
        return term.role in ("subject", "condition", "in", "for") and previous != "version"
    last = claim.terms[-1] if claim.terms else None
    if not claim.verb and last:
        return last.key not in english.SETTINGS or previous == "number"
    if not last or last.phrase != term.phrase or last.key in english.SETTINGS or previous == "node":
        return previous == "node" and term.role == "subject"
    is_chosen = claim.verb in english.LIGHT_VERBS - english.PLACING_VERBS or claim.verb == "be"
    if (
        term.role == "subject"
        and is_chosen
        and (last.is_name or len(claim.terms) == 1)
        and previous not in lexicon.LABELS
    ):
        # "Python 3.12 is required" gives a value, and "Worker 2 is idle" names a thing.
        return not ("." in term.key or last.key in english.RIVALS)
    return (
        previous in lexicon.LABELS
        or (term.role in ("subject", "for") and "." not in term.key)
        or term.role == "subject"
    )

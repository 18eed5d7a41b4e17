"""Reads each clause of a fact as a claim: terms with their roles, and what its small words say."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from aidememo_store.review.changed_values import vocabulary as english
from aidememo_store.review.changed_values.amounts import Amount, amount
from aidememo_store.review.changed_values.clauses import clauses
from aidememo_store.review.changed_values.verbs import main_verb

_JOINT = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_PLAIN_WORD = re.compile(r"[^\W_]+")
_YEAR = re.compile(r"(?:199|20[0-3])\d")
_SMALL = english.FILLERS | english.PREPOSITIONS | english.AUXILIARIES | english.CONDITIONS
_SMALL |= english.RETIRING | english.NEGATING | english.AFFIRMING | {","}
_BEFORE_VERBS = english.AUXILIARIES | english.ADVERBS | {"get", "gets"}


@dataclass(slots=True, eq=False)
class Term:
    """A word that carries meaning, or an amount."""

    key: str
    """A word's root, or an amount's value."""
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
    is_light: bool = False
    """Whether it is a verb that says little."""


@dataclass(slots=True)
class Claim:
    """What one clause says."""

    words: frozenset[str]
    terms: list[Term] = field(default_factory=list)
    keys: set[str] = field(default_factory=set)
    """Those of its terms, and their parts."""
    retired: set[str] = field(default_factory=set)
    """The keys of what it says no longer holds, as after "instead of"."""
    mentioned: frozenset[str] = frozenset()
    """The roots of the whole fact, with its reasons and asides."""
    is_part: bool = False
    """Whether the fact says a good deal more than this."""
    verb: str = ""
    """A root, "be" for a bare copula, or nothing."""
    is_negated: bool = False
    tells_change: bool = False
    is_event: bool = False
    """Whether it tells what happened or may happen, rather than how things are."""


@lru_cache(maxsize=2048)
def claims(text: str) -> tuple[Claim, ...]:
    """What a fact states. The claims are cached, so they must not be changed."""
    found = [_claim(words) for words in clauses(text)]
    mentioned = frozenset(map(english.root, set(_PLAIN_WORD.findall(text.lower())) - _SMALL))
    for claim in found:
        if claim is not found[0] and not claim.words.isdisjoint(("it", "they")):
            claim.terms[:0] = (term for term in found[0].terms if term.role == "subject")
        claim.keys = {key for term in claim.terms for key in (term.key, *term.parts)}
        claim.mentioned, claim.is_part = mentioned, len(mentioned) > len(claim.keys) + 1
    return tuple(claim for claim in found if claim.terms)


def _claim(written: list[str]) -> Claim:
    words = [word.lower() for word in written]
    claim = Claim(frozenset(words))
    start = main_verb(written, words)
    verb = None if start is None else _read_verb(claim, words, start)
    claim.tells_change |= not claim.words.isdisjoint(english.CHANGE_ADVERBS)
    claim.tells_change |= {"no", "longer"} <= claim.words
    claim.is_event |= not claim.words.isdisjoint(english.TENTATIVE)
    claim.is_event |= not claim.tells_change and not claim.words.isdisjoint(english.OCCASIONS)
    _read_terms(claim, written, words, start, verb)
    if claim.verb in english.REPLACING_VERBS and start == 1 and start != verb and claim.terms:
        # "Redis was replaced by Valkey".
        claim.retired.add(claim.terms.pop(0).key)
    return claim


def _read_verb(claim: Claim, words: list[str], start: int) -> int | None:
    """Note the verb and its tense, and return its place, which is after any auxiliaries."""
    place, auxiliary = start, ""
    while place + 1 < len(words) and words[place] in _BEFORE_VERBS:
        if words[place].startswith("get") and not english.is_past(words[place + 1]):
            break
        auxiliary = auxiliary if words[place] in english.ADVERBS else words[place]
        place += 1
    word = words[place]
    is_participle = english.is_past(word) or word in english.PARTICIPLES
    is_verb = word.isalpha() and (not auxiliary or auxiliary in english.MODALS or is_participle)
    claim.verb = english.root(word) if is_verb else "be" if auxiliary in english.COPULAS else "have"
    is_habit = words[start] in ("is", "are")
    is_order = words[place - 1 : place] in ([], [":"], ["should"]) and not is_participle
    # "Update the icons" gives no value.
    is_aimless = is_order and english.DESTINATIONS.isdisjoint(words) and "with" not in words
    claim.tells_change = claim.verb in english.CHANGE_VERBS and not (is_habit or is_aimless)
    if is_participle and not auxiliary:
        _read_deed(claim, words, place)
    if word in english.REMOVING and not is_habit and not claim.tells_change:
        claim.verb, claim.tells_change, claim.is_negated = "use", True, True
    is_choice = claim.verb in english.CHOOSING_VERBS or word in _SMALL or "from" in words
    claim.is_event = english.is_past(words[start]) and not (claim.tells_change or is_choice)
    claim.is_event |= is_order and claim.verb in english.REPORTING_VERBS
    return place if is_verb else None


def _read_deed(claim: Claim, words: list[str], place: int) -> None:
    """Note a change in a past verb that is in no list: "scaled it to 4", or "relicensed it"."""
    word, is_ours = words[place], words[:place] in ([], ["we"])
    is_redone = word.startswith("re") and claim.verb not in english.VERBS
    sets_amount = any(a == "to" and amount(a, b, "") for a, b in pairwise(words[place:]))
    if is_ours and (sets_amount or (is_redone and "to" in words)):
        claim.verb, claim.tells_change = english.root("change"), True
    elif is_redone and word[8:]:
        claim.verb, claim.tells_change = english.root(word[2:]), True


def _read_terms(
    claim: Claim, written: list[str], words: list[str], start: int | None, verb: int | None
) -> None:
    role, phrase, article, resume = "subject", 0, "", 0
    padded = ["", *words, ""]
    for place, word in enumerate(words):
        if place < resume or (word == "of" and claim.terms and claim.terms[-1].amount):
            continue
        previous, following = padded[place], padded[place + 2]
        before_verb = start is not None and place < start
        # Neither "service A" nor "hidden files" has a small word.
        is_term = place > 0 and written[place] in ("A", "IT", "US")
        is_term = is_term or (word in english.DENYING and (before_verb or role == "condition"))
        if found := amount(previous, word, following):
            term = Term(found.value, word, role, phrase, article, amount=found)
            term.is_label = _is_label(claim, term, previous, following)
            resume = place + found.length
        elif place == verb and word not in _SMALL:
            is_light = claim.verb in english.LIGHT_VERBS
            claim.terms.append(Term(claim.verb, word, "verb", -1, is_light=is_light))
            role = _role_of_object(claim, words[place + 1 :]) if start == verb else "object"
            phrase += 1
            continue
        elif place == start or (word in _SMALL and not is_term):
            if word in english.NEGATING and (previous, word) != (",", "not"):
                is_by_verb = start is not None and start - 2 <= place <= start + 1
                claim.is_negated ^= role != "condition" or is_by_verb
            role = _role_after(claim, role, previous, word, before_verb)
            role = "object" if place in (start, verb) else role
            phrase, article = phrase + 1, word if word in english.ARTICLES else ""
            continue
        else:
            # A sentence's first capital marks a name only if the word is the whole subject.
            is_first = place == 0 and (start != 1 or word.endswith("s"))
            key, is_name, parts = _read_word(written[place], is_first)
            term = Term(key, word, role, phrase, article, is_name, parts=parts)
        if role == "retired":
            claim.retired.add(term.key)
        else:
            claim.terms.append(term)


def _role_of_object(claim: Claim, rest: list[str]) -> str:
    """In "move the cache to Redis" the verb's object is what the claim is about."""
    if claim.verb in english.REPLACING_VERBS and "from" not in rest and rest[:1] != ["the"]:
        return "retired"
    is_moved = claim.verb in english.CHANGE_VERBS or claim.verb in english.PUTTING_VERBS
    is_placed = not english.DESTINATIONS.isdisjoint(rest[1:])
    return "subject" if is_moved and is_placed and len(claim.terms) == 1 else "object"


def _role_after(claim: Claim, role: str, previous: str, word: str, before_verb: bool) -> str:
    """The role of the terms that follow a small word."""
    is_still_retired = role == "retired" and previous == "of"
    if word in english.RETIRING or (previous, word) == (",", "not") or is_still_retired:
        return "retired"
    if word == "from" and not before_verb:
        is_handed_over = claim.tells_change and claim.verb in english.OWNING_VERBS
        is_left = claim.verb in english.CHANGE_VERBS or is_handed_over or "to" in claim.words
        return "retired" if is_left else word
    if word == "for" and role in ("retired", "object") and claim.verb in english.REPLACING_VERBS:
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


@lru_cache(maxsize=8192)
def _read_word(written: str, is_first: bool) -> tuple[str, bool, tuple[str, ...]]:
    """A word's key, whether it is a name, and its parts."""
    written = written.removesuffix("'s")
    bare = written.strip('`"')
    bare = bare.removesuffix("s") if bare[:-1].isupper() else bare
    key = english.root(bare.lower())
    is_plain = written.isalpha() and (bare[is_first:] or "a").islower()
    pieces = [] if key.startswith("non-") else _JOINT.split(bare)
    parts = tuple(english.root(piece.lower()) for piece in pieces if piece and len(pieces) > 1)
    return key, not is_plain or key in english.RIVALS, parts


def _is_label(claim: Claim, term: Term, previous: str, following: str) -> bool:
    """Whether an amount says which thing or occasion is meant."""
    assert term.amount
    if term.amount.measure == "date" or (_YEAR.fullmatch(term.word) and previous in ("in", "the")):
        is_value = previous == "version" or (term.role == "in" and term.key.isalpha())
        return term.role in ("subject", "condition", "in", "for") and not is_value
    if term.amount.measure != "count" or following == "times":
        return False
    if not claim.terms:
        return not previous and term.word[0].isdigit() and following not in english.AUXILIARIES
    last = claim.terms[-1]
    if last.amount and previous == "of" and term.role != "retired":
        # "3 of 10" tells how far something has come.
        last.is_label = True
    if not claim.verb:
        return last.key not in english.SETTINGS or previous in english.LABELS
    if last.phrase != term.phrase:
        return False
    if term.role != "subject":
        is_scope = term.role == "for" and "." not in term.key and last.key not in english.SETTINGS
        return previous in english.LABELS or is_scope
    # "Python 3.12 is required" gives a value, and "Port 80 is open" names a thing.
    is_chosen = claim.verb in english.CHOOSING_VERBS or not claim.words.isdisjoint(english.CHOSEN)
    if last.key in english.SETTINGS:
        return not is_chosen and len(claim.terms) == 1
    return not (is_chosen and ("." in term.key or last.key in english.RIVALS))

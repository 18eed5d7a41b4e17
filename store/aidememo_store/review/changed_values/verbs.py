"""Guesses which word of a clause is its verb, from word lists and from the words around it."""

from aidememo_store.review.changed_values import vocabulary as english
from aidememo_store.review.curation.lexicon import NUMBER_WORDS

_BEFORE_NOUNS = english.ARTICLES | english.PREPOSITIONS | {"of", "and", "or"}
_SUBORDINATING = english.CONDITIONS | {"that", "before", "after"}
_SELDOM_NOUNS = english.CHANGE_VERBS | english.CHOOSING_VERBS | english.REPORTING_VERBS


def main_verb(written: list[str], words: list[str]) -> int | None:
    """The place of the verb or auxiliary that ends the subject. `words` are in lower case."""
    best, best_place, previous = 0.0, None, ""
    first = words.index(",") + 1 if words[0] in english.OPENERS and "," in words else 0
    for place, word in enumerate(words[first:], first):
        if best and word in _SUBORDINATING:
            break
        if word in english.ADVERBS:
            continue
        following = written[place + 1] if place + 1 < len(words) else ""
        is_name = not word.isalpha() or (previous and written[place] != word)
        if word in english.AUXILIARIES:
            fit = 4.5 if word.isalpha() else 2.9
        elif (
            is_name or previous in _BEFORE_NOUNS or word in _BEFORE_NOUNS or word in english.FILLERS
        ):
            fit = 0
        elif previous in english.PRONOUNS:
            fit = 5
        elif place and words[place - 1] in english.ADVERBS and previous != ",":
            fit = 4 if previous else 5
        else:
            fit = _fit(previous, word, following)
        if fit > best:
            best, best_place = fit, place
        previous = "" if word == ":" else word
    return best_place


def _fit(previous: str, word: str, following: str) -> float:
    """How surely a word that could be a noun is a verb, from 0 to 5."""
    root, is_past = english.root(word), english.is_past(word)
    agrees = is_past or _ends_in_s(word) or _ends_in_s(previous)
    if (following.isdigit() or following in NUMBER_WORDS) and not agrees:
        # "Build 41" names a thing, and "use 4 spaces" does not.
        return 3 * (not previous and word in english.COUNTING_VERBS)
    if following in english.AUXILIARIES or following == "of" or word.endswith("ing"):
        return 0
    is_known = root in english.VERBS
    has_object = following in _BEFORE_NOUNS or not (following.isalpha() and following.islower())
    if not previous:
        if following in english.ARTICLES:
            return 5
        is_possible = is_past or (is_known and not word.endswith("s"))
        # In "solved tickets close" any later verb fits better.
        doubtful = 0.4 if is_past and _ends_in_s(following) else 1
        return is_possible * (3 if has_object or root in _SELDOM_NOUNS else doubtful)
    if not agrees:
        return 2 * (is_known and following in _BEFORE_NOUNS)
    if not following:
        return 0.5 + is_known
    hints = (root in english.LIGHT_VERBS) + (following in english.ARTICLES)
    return 0.5 + 1.5 * is_known + has_object + 0.5 * hints


def _ends_in_s(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us", "is"))

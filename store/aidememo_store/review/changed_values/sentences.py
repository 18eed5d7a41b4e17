"""Cuts a fact into clauses and words, without its labels and reasons, and finds each main verb."""

import re

from aidememo_store.review.changed_values import vocabulary as english

_MOST_CLAUSES, _MOST_WORDS = 3, 40
_LABEL = re.compile(
    r"^(?:[-*] |(?:decision|decided|convention|rule|pattern|note|updated?|lesson|gotcha|fyi|fact"
    r"|reminder|preference|correction|policy|important|change|config): |from now on,? "
    r"|going forward,? |as of [\w-]+,? |(?:we )?(?:decided|agreed) (?:to|that) )+",
    re.IGNORECASE,
)
_REWORDED = {
    "’": "'",
    "can't": "can not",
    "won't": "will not",
    "n't": " not",
    "up to": "maximum",
    "no more than": "maximum",
    "not exceed": "be maximum",
    "times out": "timeout is",
    "time out": "timeout is",
    "used to be": "previously",
    "up from": "previously",
    "down from": "previously",
    "(was": "(previously",
    "turned on": "enabled",
    "Turned on": "Enabled",
    "turn on": "enable",
    "has to": "must",
    "have to": "must",
}
_REWORDING = re.compile(
    "|".join(re.escape(old) + r"\b" for old in _REWORDED).replace("up\\ to", r"\bup to")
)
# An aside stays if it may name the old value or a sibling, as in "(was 8)" or "(staging)".
_ASIDE = re.compile(r" \((?!previously|instead|not |\w+\))[^()]*\)")
_CLAUSE_END = re.compile(r"[.!?;]\s|\n| [-–—]{1,2} |,? but |, and | and (?=the |it |we )")
_REASON = re.compile(
    r" (?:because|since|so|due to|otherwise|which|in order|as of|ahead of|thanks to|after (?:an?|we)"
    r"|to (?:avoid|keep|save|cut|reduce|prevent|match|make|stop|speed|fix|get|improve|handle))\s"
    r"|, (?:as|after|for) "
)
_WORD = re.compile(
    r"`[^`]+`|\"[^\"]+\"|[\w$€£/~.#@^-][\w/.@+%'#~-]*(?:[:,][\w/][\w/.@+%-]*)*|[,:=]"
)
_BEFORE_NOUNS = english.ARTICLES | english.PREPOSITIONS | {"of", "and", "or"}


def clauses(text: str) -> list[list[str]]:
    """The words of a fact's first clauses. There are none if it is not in English."""
    text = _LABEL.sub("", text.strip().replace("’", "'"))
    text = _ASIDE.sub("", _REWORDING.sub(lambda old: _REWORDED[old[0]], text))
    found = []
    for clause in _CLAUSE_END.split(text, _MOST_CLAUSES)[:_MOST_CLAUSES]:
        words = [word.rstrip(".'") for word in _WORD.findall(_REASON.split(clause, 1)[0])]
        if not english.FOREIGN.isdisjoint(words):
            return []
        if len(words) <= _MOST_WORDS:
            found.append([word for word in words if word])
    return found


def main_verb(written: list[str], words: list[str]) -> int | None:
    """The place of the word that ends a clause's subject. `words` are in lower case."""
    best, best_place = 0, None
    previous = ""
    for place, word in enumerate(words):
        if word in english.CONDITIONS and place and best:
            break
        if word in english.ADVERBS:
            continue
        if word.isalpha() or word in english.COPULAS:
            following = written[place + 1] if place + 1 < len(words) else ""
            is_name = place > 0 and written[place] != word
            is_adverbed = place > 0 and words[place - 1] in english.ADVERBS
            if not is_name and (fit := _verb_fit(previous, word, following, is_adverbed)) > best:
                best, best_place = fit, place
        previous = word
    return best_place


def _verb_fit(previous: str, word: str, following: str, follows_adverb: bool) -> int:
    """How surely a word is a finite verb, from 0 to 5."""
    if word in english.AUXILIARIES:
        return 4 if word.isalpha() else 3
    if previous in _BEFORE_NOUNS or word in _BEFORE_NOUNS or word in english.FILLERS:
        return 0
    if follows_adverb or previous in english.PRONOUNS:
        return 5 if previous in english.PRONOUNS or not previous else 4
    if following in english.AUXILIARIES or following == "of":
        return 0
    is_known = english.root(word) in english.VERBS
    has_object = following in _BEFORE_NOUNS or not (following.isalpha() and following.islower())
    is_past = word.endswith("ed") or word in english.PAST
    if not previous:
        if word.endswith(("s", "ing")) or not (is_known or is_past or following == "the"):
            return 0
        return 5 if following in english.ARTICLES else 1 + 2 * has_object
    agrees = is_past or word.endswith("s") or previous.endswith("s")
    if not agrees or not following:
        return int(agrees and is_known)
    return 2 * is_known + has_object + (is_known and following in _BEFORE_NOUNS)

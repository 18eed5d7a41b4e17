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
    "can not": "ca n't(?! exceed)|cannot(?! exceed)",
    "will not": "wo n't",
    "not": "n't",
    "it is": "it's",
    "is": r"gets?(?= \w+ed\b)",
    "maximum": "(?<!ed )up to|no more than",
    "be maximum": "(?:cannot|not|n't|never) exceed",
    "timeout is": "times? out",
    "previously": "used to be|up from|down from|(?<=[(,] )was|(?<=[(])was",
    "enabled": "(?:turned|switched) on",
    "disabled": "(?:turned|switched) off|(?:(?<=is )|(?<=are )|(?<=now ))off",
    "enable": "turn on",
    "must": "ha(?:s|ve) to|needs? to",
    "happens": "takes? place",
    "moved": "went (?:up|down)|pushed back|brought forward|ported|handed over",
    "now owns": "(?:took|has taken) over",
    "built with": "written in",
    "disable": "turn off",
    "now": "any more",
    "to": "(?<=ed )up to",
    "upgraded": "(?:finished|completed) (?:upgrading|migrating|moving)",
    "every": "once (?:an?|per|every)",
    "every 2 weeks on": "every other",
    "days": "(?:working|business|calendar) days",
}
_WORDINGS = list(_REWORDED)
_REWORDING = re.compile(rf"\b(?:{'|'.join(f'({old})' for old in _REWORDED.values())})\b", re.I)
# In `retries=3` and `~> 4.6` the number is a word of its own.
_CODED_NUMBER = re.compile(r"`(?:([\w.-]+) ?[=:] ?|[~>=^ ]*)(\d[\w.]*|true|false)`")
# An aside stays if it may name the old value or a sibling, as in "(was 8)" or "(staging)".
_ASIDE = re.compile(r" \((?!previously|instead|not |\w+\))[^()]*\)")
_CLAUSE_END = re.compile(
    r"(?<!\b[DM]r)(?<!e\.g)[.!?;]\s|\n| [-–—]{1,2} |,? but |, and | and (?=the |it |we )"
)
_REASON = re.compile(
    r" (?:because|since|so|due to|otherwise|which|in order|as of|ahead of|thanks to|after (?:an?|we)"
    r"|to (?:avoid|keep|save|cut|reduce|prevent|match|make|stop|speed|fix|get|improve|handle))\s"
    r"|, (?:as|after|for|with|while|(?!using|replacing)[a-z]+ing) | or (?:the|it) "
)
_WORD = re.compile(
    r"`[^`]+`|\"[^\"]+\"|[\w$€£/~.#@^-][\w/.@+%'#~-]*(?:[:,][\w/][\w/.@+%-]*)*|[,:=]"
)
_BEFORE_NOUNS = english.ARTICLES | english.PREPOSITIONS | {"of", "and", "or"}


def clauses(text: str) -> list[list[str]]:
    """The words of a fact's first clauses. There are none if it is not in English."""
    text = _LABEL.sub("", text.strip().replace("’", "'"))
    text = text.replace("n't", " n't").replace("'ve ", " ").replace("'re ", " are ")
    text = _REWORDING.sub(lambda old: _WORDINGS[(old.lastindex or 1) - 1], text)
    text = _ASIDE.sub("", _CODED_NUMBER.sub(r"\1 \2", text))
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
    best, best_place = 0.0, None
    previous, has_plural = "", False
    is_fronted = words[0] in english.CONDITIONS or words[0] in english.PREPOSITIONS
    first = words.index(",") + 1 if is_fronted and "," in words else 0
    for place, word in enumerate(words[first:], first):
        if best and (word in english.CONDITIONS or word in ("that", "before", "after")):
            break
        if word in english.ADVERBS:
            continue
        if word.isalpha() or word in english.COPULAS:
            following = written[place + 1] if place + 1 < len(words) else ""
            is_name = bool(previous) and written[place] != word
            is_adverbed = place > 0 and words[place - 1] in english.ADVERBS and previous != ","
            fit = 0 if is_name else _verb_fit(previous, word, following, is_adverbed, has_plural)
            if fit > best:
                best, best_place = fit, place
        previous, has_plural = "" if word == ":" else word, has_plural or word.endswith("s")
    return best_place


def _ends_in_s(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us", "is"))


def _verb_fit(
    previous: str, word: str, following: str, follows_adverb: bool, follows_plural: bool
) -> float:
    """How surely a word is a finite verb, from 0 to 5."""
    if word in english.AUXILIARIES:
        return 4.5 if word.isalpha() else 2.9
    if previous in _BEFORE_NOUNS or word in _BEFORE_NOUNS or word in english.FILLERS:
        return 0
    if follows_adverb or previous in english.PRONOUNS:
        return 5 if previous in english.PRONOUNS or not previous else 4
    is_past = english.is_past(word)
    if following.isdigit() and not (is_past or word.endswith("s") or _ends_in_s(previous)):
        # "Build 41" names a thing, and "use 4 spaces" does not.
        return 3 * (not previous and english.root(word) in english.COUNTING_VERBS)
    if following in english.AUXILIARIES or following == "of" or word.endswith("ing"):
        return 0
    is_known = english.root(word) in english.VERBS
    has_object = following in _BEFORE_NOUNS or not (following.isalpha() and following.islower())
    if not previous:
        if following in english.ARTICLES:
            return 5
        is_certain = (
            english.root(word)
            in english.CHANGE_VERBS | english.CHOOSING_VERBS | english.REPORTING_VERBS
        )
        return (is_known and not word.endswith("s") or is_past) * (
            1 + 2 * (has_object or is_certain)
        )
    if not (is_past or _ends_in_s(word) or _ends_in_s(previous)):
        return 2 * (is_known and follows_plural and has_object)
    if not following:
        return 0.5 + is_known
    is_light = english.root(word) in english.LIGHT_VERBS
    return (
        0.5 + 1.5 * is_known + has_object + 0.5 * is_light + 0.5 * (following in english.ARTICLES)
    )

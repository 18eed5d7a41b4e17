"""Cuts a fact into clauses and words, without its labels, reasons and asides."""

import re

from aidememo_store.review.changed_values import vocabulary as english

_MOST_CLAUSES, _MOST_WORDS = 3, 40
_LABEL = re.compile(
    r"^(?:[-*] |(?:decision|decided|convention|rule|pattern|note|updated?|lesson|gotcha|fyi|fact"
    r"|reminder|preference|correction|policy|important|change|config|til|heads up): "
    r"|from now on,? |going forward,? |as of [\w-]+,? |(?:we )?(?:decided|agreed) (?:to|that) )+",
    re.IGNORECASE,
)
# Phrases, and the plainer words that they are read as.
_PLAINER = {
    phrase: plain
    for plain, phrases in {
        "can not": "cannot, ca not",
        "will not": "wo not",
        "be maximum": "not exceed, never exceed, cannot exceed",
        "maximum": "up to, no more than, at most",
        "minimum": "at least",
        "timeout is": "time out, times out",
        "previously": "used to be, up from, down from",
        "enabled": "turned on, switched on",
        "enable": "turn on",
        "disabled": "turned off, switched off",
        "disable": "turn off",
        "is disabled": "is off, are off",
        "now disabled": "now off",
        "must": "has to, have to, need to, needs to",
        "happens": "take place, takes place",
        "moved": "pushed back, brought forward, ported, handed over",
        "moved to": "went up to, went down to, gone to, moved up to, moved down to",
        "instead of": "and removed, and dropped",
        "30 minutes": "half an hour, half hour",
        "daily": "every morning, each morning, every evening, each evening",
        "now owns": "took over, has taken over",
        "built with": "written in",
        "now": "any more",
        "it is": "it's",
        "after": "once it, once the, once they",
        "every": "once a, once an, once per, once every",
        "every 0.5": "twice a, twice an, twice per",
        "every 2 weeks on": "every other",
        "days": "working days, business days, calendar days",
    }.items()
    for phrase in phrases.split(", ")
}
_PHRASE = re.compile(rf"\b(?:{'|'.join(_PLAINER)})\b")
_REWORDED = (
    (re.compile(r"\b(?:[Tt]ook|taken) ((?:\S+ ){0,3}?\S+) out\b(?: of)?"), r"removed \1 from"),
    (re.compile(r"\b[Ss]topped ([a-z]+)ing\b"), r"no longer \1ed"),
    (re.compile(r"\b[Ff]inished ([a-z]+)ing\b"), r"\1ed"),
    (re.compile(r"\bat (\S+(?: \S+)?) intervals\b"), r"every \1"),
)
# In `retries=3` and `~> 4.6` the number is a word of its own.
_CODED_NUMBER = re.compile(r"`(?:([\w.-]+) ?[=:] ?|[~>=^ ]*)(\d[\w.]*|true|false)`")
# An aside stays if it may name the old value or a sibling, as in "(was 8)" or "(staging)".
_ASIDE = re.compile(r" \((?!previously|instead|not |\w+\))[^()]*\)|, which [^,]*,")
_CLAUSE_END = re.compile(
    r"[.!;](?<!e\.g\.)\s|(?<=\?) |\n| [-–—]{1,2} |,? but |, and |, so (?!that)"
    r"| and (?=the |it |we |only |got |[a-z]+s (?:to|the|an?) )"
)
_REASON = re.compile(
    r" (?:because|since|so|due to|otherwise|which|in order|as of|ahead of|thanks to"
    r"|after (?:an?(?! hour| day| week| month| year| minute)|we)"
    r"|to (?:avoid|keep|save|cut|reduce|prevent|match|make|stop|speed|fix|get|improve|handle))\s"
    r"|, (?:as|after|for|with|while|when|where|(?!using|replacing)[a-z]+ing|[a-z]+ed in) "
    r"| or (?:the|it) "
)
# A speaker who exclaims or asks, or anybody who exclaims and goes on.
_CHAT = re.compile(r"^\w+: .*[a-z][!?](?:\s|$)|[a-z]! [A-Z]")
_WORD = re.compile(
    r"`[^`]+`|\"[^\"]+\"|[\w$€£/~.#@^-][\w/.@+%'#~-]*(?:[:,][\w/][\w/.@+%-]*)*|[,:=?]"
)


def clauses(text: str) -> list[list[str]]:
    """The words of a fact's first clauses. There are none in chat, or in another language."""
    text = _LABEL.sub("", text.strip().replace("’", "'"))
    if _CHAT.search(text):
        return []
    for short, full in ("n't", " not"), ("'ve ", " "), ("'re ", " are "), ("(was", "(previously"):
        text = text.replace(short, full)
    first = text[:1]
    text = _PHRASE.sub(lambda phrase: _PLAINER[phrase[0]], first.lower() + text[1:])
    text = first + text[1:] if text[:1] == first.lower() else text
    for pattern, plain in _REWORDED:
        text = pattern.sub(plain, text)
    text = _ASIDE.sub("", _CODED_NUMBER.sub(r"\1 \2", text))
    found = []
    for clause in _CLAUSE_END.split(text, _MOST_CLAUSES)[:_MOST_CLAUSES]:
        # The comma in "On Linux, closing the window quits" starts no reason.
        is_fronted = clause.partition(" ")[0].lower() in english.OPENERS
        reason = _REASON.search(clause, clause.find(",") + 1 if is_fronted else 0)
        tokens = _WORD.findall(clause[: reason.start()] if reason else clause)
        words = [word for token in tokens if (word := token.rstrip(".'"))]
        if not english.FOREIGN.isdisjoint(words):
            return []
        if 0 < len(words) <= _MOST_WORDS:
            found.append(words)
    return found

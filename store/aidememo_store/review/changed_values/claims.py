"""Reads a fact as a few claims: terms with their roles, without reasons and asides."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from aidememo_store.memory.keywords.analyzer import stem
from aidememo_store.review.changed_values import vocabulary as english
from aidememo_store.review.changed_values.amounts import amount
from aidememo_store.review.curation import lexicon

_MOST_CLAIMS = 3
_LABEL = re.compile(
    r"(?:[-*] |(?:decision|decided|convention|rule|pattern|note|update|lesson|gotcha|fyi|reminder"
    r"|preference|correction|policy|fact|important): )*",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"\([^()]*\)")
_SENTENCE_END = re.compile(r"[.!?;]\s+|\n| [-–—]+ |, but ")
_REASON = re.compile(r" (?:because|since|so|due to|to avoid|to keep|to save|which)\b|, as ")
_TOKEN = re.compile(
    r"`[^`]+`|\"[^\"]+\"|[\w$€£/~.#@^-][\w/.@+%'#~-]*(?:[:,][\w/][\w/.@+%-]*)*|[,:=]"
)
_RETIRING = {"instead", "rather", "replacing", "previously", "formerly"}


@dataclass(slots=True)
class Term:
    key: str
    kind: str
    """"word", "name", "verb", "label", or an amount's measure."""
    role: str
    """"subject", "object", "condition", or the preposition before it."""
    phrase: int
    written: str = ""

    @property
    def is_amount(self) -> bool:
        return self.kind not in ("word", "name", "verb", "label")


@dataclass(slots=True)
class Claim:
    terms: list[Term] = field(default_factory=list)
    retired: set[str] = field(default_factory=set)
    verb: str = ""
    is_negated: bool = False
    tells_change: bool = False
    is_event: bool = False
    adds: bool = False


@lru_cache(maxsize=4096)
def claims(text: str) -> tuple[Claim, ...]:
    text = _ASIDE.sub("", _LABEL.sub("", text.strip().replace("’", "'"), count=1))
    text = text.replace("n't", " not").replace("cannot", "can not")
    found = [_read(_REASON.split(part)[0]) for part in _SENTENCE_END.split(text)[:_MOST_CLAIMS]]
    return tuple(claim for claim in found if claim.terms)


def _read(sentence: str) -> Claim:
    tokens = [token for raw in _TOKEN.findall(sentence) if (token := raw.rstrip(".'"))]
    words = ["", *(token.lower() for token in tokens), ""]
    claim, role, phrase, skip, has_verb = Claim(), "subject", 0, 0, False
    for place, token in enumerate(tokens):
        previous, word, following = words[place : place + 3]
        if skip:
            skip = 0
            continue
        root = stem(word.removesuffix("'s").strip('`"'))
        root = english.SYNONYMS.get(root, root)
        last = claim.terms[-1] if claim.terms and claim.terms[-1].phrase == phrase else None
        claim.adds |= word in english.ADDING
        claim.is_event |= word in english.OCCASIONS
        new_role = role
        if found := amount(word, following, previous):
            skip = found.length - 1
            is_label = (
                found.measure == "count"
                and last
                and last.kind == "word"
                and (
                    (previous in lexicon.LABELS and previous not in ("version", "node"))
                    or (role == "subject" and last.key not in english.SETTINGS)
                )
            )
            term = Term(
                found.value, "label" if is_label else found.measure, role, phrase, found.written
            )
            if role == "retired":
                claim.retired.add(term.key)
            else:
                claim.terms.append(term)
            continue
        if (
            word in _RETIRING
            or (word == "not" and previous == ",")
            or (word == "from" and claim.tells_change)
        ):
            new_role = "retired"
        elif word in lexicon.NEGATIONS or root in english.DENYING:
            claim.is_negated ^= role != "condition"
        elif word in english.CHANGE_ADVERBS:
            claim.tells_change = True
        elif word in english.AUXILIARIES or word in (":", "="):
            claim.is_event |= word in english.PAST and stem(following) not in english.CHANGE_VERBS
            if role != "condition":
                new_role, has_verb = "object", True
        elif word in english.CONDITIONS:
            new_role = "condition"
        elif word in english.PREPOSITIONS:
            if word not in ("of", "than") and role != "condition":
                new_role = word
        elif word == ",":
            new_role = "object" if has_verb else "subject"
        elif word in english.FILLERS or root in english.AFFIRMING:
            pass
        else:
            is_name = not token.replace("-", "").isalpha() or not token[place == 0 :].islower()
            is_verb = (
                not is_name
                and not claim.verb
                and previous not in english.ARTICLES
                and (
                    (
                        root in english.VERBS
                        and following not in english.AUXILIARIES
                        and (
                            place == 0
                            or role == "subject"
                            or previous in english.AUXILIARIES
                            or last is None
                        )
                    )
                    or (
                        word.endswith(("ed", "s"))
                        and not has_verb
                        and place > 0
                        and (
                            following in english.ARTICLES
                            or following in english.PREPOSITIONS
                            or following[:1].isdigit()
                        )
                    )
                    or (word.endswith("ed") and previous in english.AUXILIARIES)
                )
            )
            if is_verb:
                is_past = not has_verb and (word.endswith("ed") or word in english.PAST)
                claim.tells_change |= root in english.CHANGE_VERBS
                claim.is_event |= (
                    is_past and root not in english.CHANGE_VERBS | english.CHOOSING_VERBS
                )
                claim.verb, has_verb, new_role = root, True, "object"
                claim.terms.append(Term(root, "verb", "verb", -1))
            elif role == "retired":
                claim.retired.add(root)
                continue
            else:
                claim.terms.append(Term(root, "name" if is_name else "word", role, phrase))
                continue
        role, phrase = new_role, phrase + 1
    return claim

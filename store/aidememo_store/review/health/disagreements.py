"""Finds the statements about one thing that disagree, without comparing every pair.

Each statement answers a few questions, such as "what is used for the ledger?". Only those that
answer the same question are compared. The rules know English words, and nothing of meaning.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations, takewhile
from typing import NamedTuple

from aidememo_store.memory.keywords.analyzer import STOP_WORDS, stem
from aidememo_store.review.curation.likeness import CAUTIOUS, judge
from aidememo_store.review.curation.values import Difference, Finding
from aidememo_store.review.curation.wording import Wording, difference

# So many answers to one question are a list or a log, not a dispute.
_SERIES = 5
_LONGEST_STATEMENT, _LONGEST_ANSWER = 300, 4
_LABEL = re.compile(r"(?:decision|decided|convention|rule|pattern): ", re.IGNORECASE)
_ASIDE = re.compile(
    r"[;(\n]|\. |, (?:not|never|as|so)\b| (?:because|since|so that|instead of|rather than) "
)
_CONDITION = re.compile(r" (?:before|after|when|if|in|on|for|during) ")
_VERBS = "use prefer choose chose chosen pick adopt switch move go went standardize standardise"
_CHOOSING = {*map(stem, _VERBS.split()), "with", "in", "on", "to", "as", "via", "at", "through"}
_BEING = {"is", "are", "be"}
_FILLERS = {*map(stem, ["decide", "agree", "set", "now", "all", "only", "always", "must", "new"])}


class Statement(NamedTuple):
    id: str
    text: str
    is_decision: bool


class _Answer(NamedTuple):
    place: int
    roots: frozenset[str]


def disagreements(topic: str, stated: Sequence[Statement]) -> list[tuple[int, int]]:
    """The places of two statements about `topic`, the earlier first."""
    of_topic = set(Wording(topic).roots)
    alike: defaultdict[Hashable, list[tuple[int, Wording]]] = defaultdict(list)
    qualified: defaultdict[Hashable, list[tuple[int, Wording]]] = defaultdict(list)
    answers: defaultdict[frozenset[str], list[_Answer]] = defaultdict(list)
    for place, (_, text, is_decision) in enumerate(stated):
        text = _LABEL.sub("", text[:_LONGEST_STATEMENT], count=1).strip()
        statement = _ASIDE.split(text, maxsplit=1)[0]
        core = Wording(statement)
        for one in (core,) if statement == text else (core, Wording(text)):
            alike["subject", *one.subject].append((place, one))
        alike["template", *core.template].append((place, core))
        if (head := _CONDITION.split(statement, maxsplit=1)[0]) != statement:
            qualified["subject", *(short := Wording(head)).subject].append((place, short))
        for question, roots in _choices(core, of_topic, is_decision):
            answers[question].append(_Answer(place, roots))
    found = set()
    for key, family in alike.items():
        if len(family) < _SERIES:
            # "Never squash commits" also disagrees with "Squash commits before merging".
            pairs = [(one, other) for one in family for other in qualified[key][:_SERIES]]
            pairs += combinations(family, 2)
            found |= {(a, b) for (a, one), (b, other) in pairs if _contradict(one, other)}
    for given in answers.values():
        for ours, theirs in combinations(given if len(given) < _SERIES else (), 2):
            if not (ours.roots <= theirs.roots or theirs.roots <= ours.roots):
                found.add((ours.place, theirs.place))
    return sorted({(min(pair), max(pair)) for pair in found if pair[0] != pair[1]})


def _contradict(one: Wording, other: Wording) -> bool:
    """Whether they contradict, as curation judges. Two things that are both ruled out agree."""
    if one.negations and other.negations and difference(one, other) is Difference.NUMBER:
        return False
    return judge(one, other, None, CAUTIOUS)[0] is Finding.CONTRADICTIONS


def _choices(
    said: Wording, of_topic: set[str], is_decision: bool
) -> Iterator[tuple[frozenset[str], frozenset[str]]]:
    """What a statement is about and what it chooses: "ledger" and "Postgres" in "Use Postgres for
    the ledger"."""
    words = [] if said.negations else said.bare
    roots = [stem(word.lower()) for word in words]
    for place, root in enumerate(roots, 1):
        if root not in _CHOOSING and root not in _BEING:
            continue
        start = place + (words[place : place + 1] in (["a"], ["an"]))
        chosen = list(takewhile(lambda word: word.lower() not in STOP_WORDS, words[start:]))
        end = start + len(chosen)
        if not 0 < len(chosen) <= _LONGEST_ANSWER:
            continue
        around = zip([*words[:start], *words[end:]], roots[:start] + roots[end:], strict=True)
        question = frozenset(r for word, r in around if word.lower() not in STOP_WORDS)
        question -= _FILLERS | _CHOOSING | of_topic
        is_named = not chosen[0].islower()
        if question or not of_topic.isdisjoint(roots[end:]):
            # Commits can be both signed and small, and easy to read as well as to revert.
            excludes_others = is_named or root not in {*_BEING, "to"}
        else:
            # "We chose Redis" settles its topic. The convention "Use ESLint" is one of many.
            excludes_others = is_decision and is_named and len(chosen) == 1
        if excludes_others:
            yield question, frozenset(roots[start:end])

"""Which words of a question select the facts."""

import re
from datetime import date
from typing import NamedTuple

from aidememo_store.memory.keywords.analyzer import STOP_WORDS, Token, tokens
from aidememo_store.search.totals.values import Op
from aidememo_store.search.totals.window import Window, find_window

_QUESTION = "many much total totals overall altogether far all every number count list show"
_COUNTS = "times often fact facts happen happened occur occurred"
_SUMS = "sum spend spends spent spending amount"
_DATES = "date dates day days distinct different timeline happen happened occur occurred"
_OWN_CUES = {
    Op.COUNT: _COUNTS,
    Op.ENUMERATE: f"{_COUNTS} enumerate",
    Op.BY_ENTITY: f"{_COUNTS} entity entities per each",
    Op.SUM_CURRENCY: f"{_SUMS} cost costs pay paid paying money price expense expenses dollars",
    Op.SUM_DURATION: f"{_SUMS} long time duration take takes took taken last lasted lose lost "
    "seconds minutes hours days weeks",
    Op.COUNT_DISTINCT_DATES: f"{_DATES} times",
    Op.TIMELINE: f"{_DATES} order history",
}
_CUES = {op: frozenset(f"{_QUESTION} {own}".split()) for op, own in _OWN_CUES.items()}
_QUOTED = re.compile(r'"([^"]*+)"')


class Question(NamedTuple):
    wanted: list[Token]
    """With none, every fact is selected."""
    cues: list[str]
    """Words that only say what to work out."""
    everything: bool
    """Every fact was asked for, rather than selected for want of a topic."""
    window: Window | None
    time_words: str


def read_question(query: str, op: Op, today: date) -> Question:
    """Split a question into topics, cue words and a time. Double quotes make anything a topic."""
    time_words = ""
    if window := find_window(_QUOTED.sub(lambda found: '"' * len(found[0]), query), today):
        time_words = query[window.start : window.end]
        query = f"{query[: window.start]} {query[window.end :]}"
    insisted = {token.word for phrase in _QUOTED.findall(query) for token in tokens(phrase)}
    asked = tokens(query)
    shouted = query.isupper() and len(asked) > 2
    wanted: dict[tuple[str, ...], Token] = {}
    cues = []
    for token in asked:
        if not token.whole or (shouted and token.word in STOP_WORDS):
            continue
        if token.word in _CUES[op] and token.word not in insisted:
            cues.append(token.word)
        else:
            wanted.setdefault(token.whole, token)
    everything = query.strip() == "*" or window is not None
    return Question(
        list(wanted.values()), list(dict.fromkeys(cues)), everything, window, time_words
    )

"""The words that a view has used, for finishing one that is half typed and mending a typo."""

from collections import defaultdict

from sqlalchemy import ClauseElement, bindparam, case, func, select

from aidememo_store.base.caller import View
from aidememo_store.db.functions import Joined
from aidememo_store.db.statements import prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.keywords.tables import words

_COMPLETIONS = 24
_COMPLETIONS_SEEN = 400
_CANDIDATES = 12
_TWO_EDITS_FROM = 8


@prepared
def _starting(view: View) -> ClauseElement:
    return (
        select(words.c.word)
        .where(words.c.word.between(bindparam("first"), bindparam("last")))
        .where(visible(words, view, by_key=True))
        .distinct()
        .limit(_COMPLETIONS_SEEN)
    )


@prepared
def _added(view: View) -> ClauseElement:
    in_view = Joined(case((visible(words, view), words.c.word)))
    return select(func.max(words.c.num), in_view).where(words.c.num > bindparam("num"))


class Vocabulary:
    """It may offer a word whose facts have gone, so callers check each against the postings."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._last_num = 0
        self._by_length: defaultdict[int, list[str]] = defaultdict(list)

    def completions(self, tx: Transaction, start: str) -> list[str]:
        found = tx.column(_starting(self._view), first=start, last=start + "\U0010ffff")
        return sorted(found, key=len)[:_COMPLETIONS]

    def resembling(self, tx: Transaction, word: str) -> list[tuple[int, str]]:
        """The words that are a typo away, nearest first, each with its number of edits."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        last_num, added = tx.rows(_added(self._view), num=self._last_num)[0]
        self._last_num = last_num or self._last_num
        for new in filter(str.isalpha, set((added or "").split(","))):
            self._by_length[len(new)].append(new)
        edits = 2 if len(word) >= _TWO_EDITS_FROM else 1
        close = {
            (int(distance), other)
            for length in range(len(word) - edits, len(word) + edits + 1)
            for other, distance, _ in process.extract(
                word, self._by_length[length], scorer=OSA.distance, score_cutoff=edits, limit=None
            )
        }
        return sorted(close)[:_CANDIDATES]

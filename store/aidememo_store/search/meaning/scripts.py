"""Which scripts a model can read, going by its vocabulary.

An English model spells Russian or Korean letter by letter, or as unknown tokens. All such texts
then get much the same vector, whatever they say.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cache, cached_property

# all-MiniLM-L6-v2 has 500 tokens of Chinese and under 100 of any other script but Latin. A
# multilingual model has a thousand or more for each.
_FEWEST_TOKENS = 700
_SAMPLE = 8000
_MOST_UNREADABLE = 1 / 3
# One of their characters says as much as a few letters.
_DENSE = {"CJK": 3, "HANGUL": 2, "HIRAGANA": 2, "KATAKANA": 2}
_LETTER = re.compile(r"[^\W\d_]")


@cache
def _script(letter: str) -> str:
    """A letter's script, such as CYRILLIC. A full-width letter counts as its plain one."""
    return unicodedata.name(unicodedata.normalize("NFKC", letter)[0], "").partition(" ")[0]


class Scripts:
    def __init__(self, token_count: int, spelling: Callable[[int], str]) -> None:
        self._token_count, self._spelling = token_count, spelling

    def can_read(self, text: str) -> bool:
        """Whether the model knows the text's scripts, a few foreign words aside."""
        if text.isascii():
            return True
        letters = Counter(map(_script, _LETTER.findall(text)))
        weights = {script: count * _DENSE.get(script, 1) for script, count in letters.items()}
        unknown = (w for name, w in weights.items() if name != "LATIN" and name not in self._known)
        return sum(unknown) <= sum(weights.values()) * _MOST_UNREADABLE

    @cached_property
    def _known(self) -> set[str]:
        step = max(self._token_count // _SAMPLE, 1)
        firsts = (_LETTER.search(self._spelling(n)) for n in range(0, self._token_count, step))
        tokens = Counter(_script(first[0]) for first in firsts if first)
        return {script for script, count in tokens.items() if count * step >= _FEWEST_TOKENS}

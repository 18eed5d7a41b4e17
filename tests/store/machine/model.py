"""Who may read which word, worked out from the writes alone and with none of the store's code.

Every text that is written holds a word of its own, so a reply that has the word has the text.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count

EVERYWHERE = "everywhere"
# No id holds a U, and no stemmer changes a word that ends in a digit.
_WORD = re.compile(r"qu\d{4}z\d{2}")


def words_in(value):
    text = value.decode("latin-1") if isinstance(value, bytes) else repr(value)
    return set(_WORD.findall(text.lower()))


@dataclass(eq=False)
class Holder:
    """A fact, or anything else that has words and an audience."""

    projects: set
    """All that it has been in, since a store may not have heard of a move yet."""
    readers: frozenset | None = None
    """None if everyone in the project may read it."""
    words: set = field(default_factory=set)
    purged_words: set = field(default_factory=set)
    """What it said when it was purged."""

    def admits(self, project, actor):
        is_near = project is None or not self.projects.isdisjoint({project, EVERYWHERE})
        return is_near and (self.readers is None or actor in self.readers)


class Model:
    def __init__(self):
        self.facts = {}
        self.written_by = defaultdict(set)
        """Each actor's words."""
        self._others = []
        self._numbers = count()

    def word(self, actor=None):
        number = next(self._numbers)
        # The ending keeps two words further apart than a typo.
        word = f"qu{number:04}z{number * 37 % 100:02}"
        self.written_by[actor].add(word)
        return word

    def note_fact(self, fact_id, project, readers, words):
        holder = self.facts.setdefault(fact_id, Holder(set(), readers))
        holder.projects.add(project)
        holder.words |= words

    def note_in_project(self, project, text):
        self._others.append(Holder({project}, None, words_in(text)))

    def holders_of(self, word):
        return [one for one in (*self.facts.values(), *self._others) if word in one.words]

    def readable(self, project, actor):
        """A project of None reads every source."""
        holders = *self.facts.values(), *self._others
        return {word for one in holders if one.admits(project, actor) for word in one.words}

"""A change to a fact's text that says where, rather than giving the whole."""

from dataclasses import dataclass

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import quoted
from aidememo_store.memory.facts.values import Fact


@dataclass(frozen=True, slots=True)
class Amendment:
    """One change to a text: a last line, a first line, a replacement, or the whole of it."""

    append: str | None = None
    prepend: str | None = None
    find: str | None = None
    replace: str | None = None
    content: str | None = None

    def applied_to(self, fact: Fact) -> str:
        ways = self.append, self.prepend, self.find, self.content
        if ways.count(None) != 3 or (self.find is None) != (self.replace is None):
            raise InvalidInput("give one of append, prepend, content, or find with replace")
        if self.content is not None:
            return self.content
        if self.find is None:
            return "\n".join(filter(None, (self.prepend, fact.content, self.append)))
        if not self.find or self.find not in fact.content:
            raise InvalidInput(f"fact {fact.id} does not contain {quoted(self.find)}")
        return fact.content.replace(self.find, self.replace or "")

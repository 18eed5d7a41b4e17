"""Finds the relations that `[[links]]` state."""

import re
from collections.abc import Iterator
from itertools import pairwise

from aidememo_store.memory.graph.values import Relation

REFERENCES = "references"

_LONGEST_PHRASE = 80
_CODE_OR_LINK = re.compile(
    r"(?<!`)(`++)(?:[^`]|(?!\1(?!`))`++){0,1000}+\1|(?<!\\)\[\[(?P<target>[^\[\]\n]{1,300})\]\]"
)
# Each type with its active and its passive wording.
_WORDINGS = {
    "depends_on": ("depends? (?:up)?on|rel(?:y|ies) on|requires?", "required by"),
    "uses": ("uses?", "used by"),
    "implements": ("implements?", "implemented by"),
    "extends": ("extends?", "extended by"),
    "supersedes": ("supersedes?|replaces?", "(?:superseded|replaced) by"),
    "blocks": ("blocks?", "blocked by"),
    "owns": ("owns", "owned by"),
    "part_of": ("part of|belongs? to", None),
    "contains": ("contains?|includes?", "(?:contained|included) in"),
    "related_to": ("relate[ds] to", None),
    "alternative_to": ("alternative to", None),
}
_PHRASE = re.compile(
    "|".join(
        rf"\b(?P<{kind}{voice}>{words})\b"
        for kind, wordings in _WORDINGS.items()
        for voice, words in zip(("", "_passive"), wordings, strict=True)
        if words
    )
)
# "[[A]] no longer uses [[B]]" and "See [[A]]. It uses [[B]]" state nothing certain.
_DOUBT = re.compile(r"\b(?:no|not|never|cannot|instead|rather|than)\b|n['’]t\b|[.!?;](?:\s|$)")


def relations_in(paragraph: str, page_entity: str) -> Iterator[Relation]:
    """The relations that a paragraph states. Any other link is a reference from the page."""
    found = [link for link in _CODE_OR_LINK.finditer(paragraph) if _name(link)]
    typed = set()
    for first, second in pairwise(found):
        between = " ".join(
            paragraph[first.end() : second.start()].lower().replace("_", " ").split()
        )
        if len(between) > _LONGEST_PHRASE or _DOUBT.search(between):
            continue
        if phrases := [phrase.lastgroup or "" for phrase in _PHRASE.finditer(between)]:
            kind, passive, _ = phrases[-1].partition("_passive")
            origin, target = (second, first) if passive else (first, second)
            typed |= {first, second}
            yield Relation(_name(origin), kind, _name(target))
    for link in found:
        if link not in typed:
            yield Relation(page_entity, REFERENCES, _name(link))


def _name(link: re.Match[str]) -> str:
    """`[[folder/Page.md#heading|label]]` names `Page`. In a table the bar is escaped."""
    target = re.split(r"\\?\||(?<=.)#(?=\S)|^#", link["target"] or "", maxsplit=1)[0]
    return " ".join(re.sub(r"(?i)\.md\s*$", "", target.rpartition("/")[2]).split())

"""Finds the relations that `[[links]]` and `[links](to.md)` state."""

import re
from collections.abc import Iterator
from itertools import pairwise
from urllib.parse import unquote

from aidememo_store.memory.graph.values import Relation

REFERENCES, SUPERSEDES = "references", "supersedes"

_LONGEST_PHRASE = 80
LINK = re.compile(
    r"(?<!\\)\[\[(?P<target>[^\[\]\n]{1,300})\]\]"
    r"|(?<![\\!])\[[^\[\]]{0,300}\]\(\s*(?P<address><[^<>\n]{1,500}>|[^\s()]{1,500})[^()]{0,200}\)"
)
_CODE_OR_LINK = re.compile(r"(?<!`)(`++)(?:[^`]|(?!\1(?!`))`++){0,1000}+\1|" + LINK.pattern)
# A file beside the page, and not one on the web.
_PAGE = re.compile(
    r"(?!//)(?:[^:#?]*/)?([^/:#?*\x00-\x1f]{1,250})\.(?:md|markdown|mdc)(?:[#?].*)?", re.I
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


def targets_in(text: str, bare: bool = False) -> list[str]:
    """The pages that a text links to. With `bare`, a path alone counts too."""
    names = [_name(link) for link in _CODE_OR_LINK.finditer(text)]
    words = re.split(r"""[\s,"'\[\]]+""", LINK.sub(" ", text)) if bare else []
    names += [file[1] for word in words if (file := _PAGE.fullmatch(unquote(word)))]
    return list(filter(str.strip, names))


def _name(link: re.Match[str]) -> str:
    """`[[folder/Page.md#heading|label]]` names `Page`. In a table the bar is escaped."""
    if address := link["address"]:
        file = _PAGE.fullmatch(unquote(address.strip("<>")))
        return " ".join(file[1].split()) if file else ""
    target = re.split(r"\\?\||(?<=.)#(?=\S)|^#", link["target"] or "", maxsplit=1)[0]
    return " ".join(re.sub(r"(?i)\.md\s*$", "", target.rpartition("/")[2]).split())

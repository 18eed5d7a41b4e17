"""What changed between two versions of a fact."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from aidememo_store.memory.facts.values import Fact, Version

_WORD = re.compile(r"\w+|\s+|.")
# Comparing takes the product of the lengths, so beyond this the middle counts as replaced.
_MOST_COMPARISONS = 100_000_000


class DiffSpan(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


class VersionChange(NamedTuple):
    """A version, and how it differs from the same fact's version before it."""

    version: Version
    text: list[DiffSpan]
    """Empty if the text stayed."""
    labels: list[str]
    """Such as "note → lesson" or "+#ops"."""


def word_diff(old: str, new: str) -> list[DiffSpan]:
    from rapidfuzz.distance import Indel

    was, now = _WORD.findall(old), _WORD.findall(new)
    if len(was) * len(now) > _MOST_COMPARISONS:
        return [DiffSpan("removed", old), DiffSpan("added", new)]
    spans: list[DiffSpan] = []
    removed = added = ""
    for block in Indel.opcodes(was, now):
        gone = "".join(was[block.src_start : block.src_end])
        # A space that two rewritten phrases share would only chop them up.
        if block.tag == "equal" and not (gone.isspace() and (removed or added)):
            spans += [*_replacement(removed, added), DiffSpan("same", gone)]
            removed = added = ""
        else:
            removed += gone
            added += "".join(now[block.dest_start : block.dest_end])
    return [span for span in (*spans, *_replacement(removed, added)) if span.text]


def label_changes(old: Version | Fact, new: Version | Fact) -> list[str]:
    labels = [f"{old.fact_type} → {new.fact_type}"] if old.fact_type != new.fact_type else []
    for mark, was, now in (("", old.entities, new.entities), ("#", old.tags, new.tags)):
        labels += [f"-{mark}{name}" for name in was if name not in now]
        labels += [f"+{mark}{name}" for name in now if name not in was]
    return labels


def steps(versions: Sequence[Version]) -> Iterator[VersionChange]:
    latest: dict[str, Version] = {}
    for new in versions:
        old, latest[new.fact_id] = latest.get(new.fact_id), new
        if old is None:
            yield VersionChange(new, [DiffSpan("same", new.content)], [])
            continue
        text = word_diff(old.content, new.content) if old.content != new.content else []
        yield VersionChange(new, text, label_changes(old, new))


def _replacement(removed: str, added: str) -> list[DiffSpan]:
    space = " " if removed.endswith(" ") and added.endswith(" ") else ""
    removed, added = removed.removesuffix(space), added.removesuffix(space)
    return [DiffSpan("removed", removed), DiffSpan("added", added), DiffSpan("same", space)]

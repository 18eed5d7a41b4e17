"""The Behaviors screen's lists: what is on each, and how a row looks."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import PurePosixPath
from typing import NamedTuple

from textual.content import Content

from aidememo_store.base.text import plural
from aidememo_store.repo.behavior.values import (
    AREA_ENTRIES,
    EntryRevision,
    FlaggedEntry,
    MapConflict,
    Overlay,
)
from aidememo_tui import look
from aidememo_tui.screens.behaviors_loading import LoadedMap

_MARKS = {
    "conflict": ("≠", "$text-error"),
    "invalid": ("✗", "$text-error"),
    "broken": ("✗", "$text-error"),
    "stale": ("!", "$text-warning"),
    "drift": ("~", "$text-warning"),
    "unverified": ("?", look.MUTED),
    "verified": ("✓", "$text-success"),
    "affected": ("±", "$text-primary"),
    "unclaimed": ("○", "$text-warning"),
    "crowded": ("!", "$text-warning"),
    "open": ("●", look.MUTED),
    "merged": ("✓", "$text-success"),
    "closed": ("✗", "$text-warning"),
    "gone": ("✗", "$text-warning"),
    "unknown": ("?", look.MUTED),
}
_NAME_WIDTH = 22
_ROOM_FOR_SUMMARY = 60


class Area(NamedTuple):
    name: str
    entries: list[FlaggedEntry]


class Unclaimed(NamedTuple):
    directory: str
    paths: list[str]


Item = Area | FlaggedEntry | Unclaimed | Overlay | MapConflict | EntryRevision


def marks(*words: str) -> Content:
    return Content(" ").join(
        Content.styled(f"{_MARKS[word][0]} {word}", _MARKS[word][1]) for word in words
    )


def flags_of(found: LoadedMap, one: FlaggedEntry) -> list[str]:
    """Without a working tree, an entry is not called verified: it may be stale."""
    clean = [] if found.place.unchecked else ["verified"]
    return [*(one.flags or clean), *["affected"] * (one.entry.id in found.touched)]


def items(found: LoadedMap, tab: str, words: list[str]) -> list[Item]:
    def matching(everything: Iterable[Item]) -> list[Item]:
        return [one for one in everything if not words or _holds(found, one, words)]

    if tab == "entries":
        return list(_by_area(found, matching(found.entries)))
    if tab == "changes":
        if (affected := found.affected) is None:
            return []
        hit = sorted(affected.entries + affected.neighbours, key=_anchored_first(found))
        unclaimed = map(Unclaimed._make, affected.touched.unclaimed.items())
        return [*_by_area(found, matching(hit)), *matching(unclaimed)]
    if tab == "branches":
        return matching(sorted(found.overlays, key=lambda one: not one.needs_attention))
    return matching(found.clashes if tab == "conflicts" else found.history)


def tabs(found: LoadedMap, current: str) -> Content:
    unclaimed = found.affected.touched.unclaimed if found.affected else {}
    waiting = any(one.needs_attention for one in found.overlays)
    counts = {
        "entries": len(found.entries),
        "changes": len(found.touched) + len(unclaimed),
        "branches": f"{len(found.overlays)} !" if waiting else len(found.overlays),
        "conflicts": f"{len(found.clashes)} !" if found.clashes else 0,
        "history": 0,
    }
    labels = {name: f"{name.title()} {count or ''}".strip() for name, count in counts.items()}
    return look.tabs(labels, current, "screen.tab", gap="")


def identify(item: Item) -> tuple[str, ...]:
    if isinstance(item, FlaggedEntry):
        return "entry", item.entry.id
    if isinstance(item, MapConflict):
        return "clash", item.branch, item.entry_id
    return type(item).__name__, item[0]


def area_of(item: Item | None) -> str:
    """For a new entry that is started from this row."""
    if isinstance(item, Unclaimed):
        return PurePosixPath(item.directory).name.lower().lstrip("._")
    return (
        item.entry.area
        if isinstance(item, FlaggedEntry)
        else item.name
        if isinstance(item, Area)
        else ""
    )


def row(found: LoadedMap, item: Item, width: int) -> Content:
    match item:
        case Area(name, entries):
            crowded = marks("crowded") if len(entries) > AREA_ENTRIES else Content()
            left, right = look.line(f"{name}/", "bold"), crowded
        case FlaggedEntry(entry):
            left = look.line(entry.id.partition("/")[2]).pad_left(2)
            right = marks(*flags_of(found, item))
            if width >= _ROOM_FOR_SUMMARY:
                gap = " " * max(_NAME_WIDTH - left.cell_length, 2)
                left = Content.assemble(left, gap, look.muted(entry.expect))
        case Unclaimed(directory, paths):
            files = look.muted(plural(len(paths), "changed file"))
            left, right = look.line(directory, "bold") + "  " + files, marks("unclaimed")
        case Overlay():
            left = look.line(item.branch) + "  " + look.muted(plural(len(item.entries), "entry"))
            right = marks(*["conflict"] * bool(item.conflicts), item.state)
        case MapConflict():
            left = look.line(item.entry_id) + "  " + look.muted(f"from {item.branch}")
            right = marks("conflict")
        case EntryRevision():
            action = Content.styled(item.action.ljust(9), look.MUTED)
            left = Content.assemble(action, look.line(item.entry_id), "  ", look.muted(item.layer))
            right = look.muted(item.actor_id, look.age(found.now - item.at))
    return look.spread(left, right, width)


def _anchored_first(found: LoadedMap) -> Callable[[FlaggedEntry], tuple[str, bool]]:
    return lambda one: (one.entry.area, one.entry.id not in found.touched)


def _by_area(found: LoadedMap, shown: list[Item]) -> Iterator[Item]:
    entries = (one for one in shown if isinstance(one, FlaggedEntry))
    for name, group in groupby(entries, lambda one: one.entry.area):
        yield Area(name, [one for one in found.entries if one.entry.area == name])
        yield from group


def _holds(found: LoadedMap, item: Item, words: list[str]) -> bool:
    """A flag's name finds the entries with that flag, and not those that mention it."""
    if isinstance(item, FlaggedEntry):
        text, flags = item.entry.text.casefold(), flags_of(found, item)
        return all(word in flags if word in _MARKS else word in text for word in words)
    text = row(found, item, 1000).plain.casefold()
    return all(word in text for word in words)

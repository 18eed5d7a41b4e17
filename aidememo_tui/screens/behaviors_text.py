"""What the Behaviors screen says about a map, and about the row that is selected."""

from collections.abc import Iterable, Sequence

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
from aidememo_tui.screens import behaviors_sides as sides
from aidememo_tui.screens.behaviors_loading import LoadedMap
from aidememo_tui.screens.behaviors_rows import Area, Item, Unclaimed, flags_of, marks

NO_MAP = (
    "A behavior map belongs to a git repository, and the workbench was not started in one.\n\n"
    "Quit, go to a checkout and run <aidememo> there. Maps of other repositories appear here as "
    "soon as they have an entry."
)
NO_MAP_IN_SOURCE = (
    "This source has no behavior map.\n\n<app.source> looks at another source, or at all."
)
_EMPTY = {
    "entries": "Nothing is mapped yet.\n\nAn entry tells one thing that users or callers depend "
    "on, and where it lives. <behaviors.new> writes one, or ask an agent to map this repository.",
    "changes": "The working tree has no changes.\n\nThe entries that a change touches appear "
    "here, with the changed directories that no area claims.",
    "branches": "No branch has entries of its own.\n\nWhat is saved on a branch stays in its "
    "overlay. Once the branch is merged, you promote that here.",
    "conflicts": "No conflict is waiting.\n\nOne appears when a promoted branch and the base have "
    "changed the same lines of an entry.",
    "history": "Every version of every entry is kept here.",
}
_NO_TREE = (
    "No working tree of this repository is known, so nothing is checked against its files. "
    "Start the workbench in it, or run <aidememo activity workspace add> there."
)
_OVERLAY_ADVICE = {
    "merged": "<behaviors.promote> promotes its entries into the base.",
    "open": "Its entries are read only on that branch, until it is merged and promoted.",
}
_PATHS_NAMED = 20
_INDENT = 10


def title(found: LoadedMap) -> Content:
    place = found.place
    layer = f"{place.layer} over the base" if place.layer else "base"
    return look.line(" · ".join(filter(None, (place.repo, layer, place.source_id))) + " ▾")


def notice(found: LoadedMap) -> Content:
    if found.place.unchecked:
        return Content.styled("! ", "$text-warning") + look.keyed(_NO_TREE)
    if found.place.detached:
        return look.keyed(
            "HEAD is detached, so this is the base. To write, pick a layer with <behaviors.map>."
        )
    return Content()


def empty(found: LoadedMap, tab: str) -> Content:
    if tab == "changes" and found.affected is None:
        return look.keyed("Changes are read from a working tree.")
    return look.keyed(_EMPTY[tab])


def detail(found: LoadedMap, item: Item, width: int, writes: bool) -> tuple[str, Content]:
    """A heading, and lines that fit the width. Advice about keys is for one who `writes`."""
    advice = ""
    match item:
        case FlaggedEntry():
            heading, lines = item.entry.id, _entry(found, item, width)
        case Area(name, entries):
            anchors = sorted({anchor.path for one in entries for anchor in one.entry.anchors})
            heading = f"{name}/"
            lines = _field("Holds", Content(plural(len(entries), "entry")), width)
            lines += _field("Claims", _paths(anchors), width)
            crowded = f"Split an area of more than {AREA_ENTRIES}. " * (len(entries) > AREA_ENTRIES)
            advice = f"{crowded}<behaviors.new> adds an entry to it."
        case Unclaimed(heading, paths):
            lines = _field("Changed", _paths(paths), width)
            advice = "No area claims these files. <behaviors.new> starts an entry for them."
        case Overlay():
            heading, lines = item.branch, _overlay(item, width)
            otherwise = (
                "<behaviors.drop> drops it. If its work landed, <behaviors.promote> promotes it."
            )
            advice = _OVERLAY_ADVICE.get(item.state, otherwise)
            advice = "<list.open> goes to its conflicts." if item.conflicts else advice
        case MapConflict():
            heading, lines = f"{item.entry_id} from {item.branch}", sides.three_ways(item, width)
        case EntryRevision():
            heading = f"{item.entry_id} in {item.layer or 'the base'}"
            when = look.ago(found.now - item.at)
            lines = [look.muted(item.action, item.actor_id, when), Content()]
            lines += sides.changes(found.before(item), item).wrap(width)
    if advice and writes:
        lines += [Content(), *look.keyed(advice).wrap(width)]
    return heading, look.stack(lines)


def _entry(found: LoadedMap, one: FlaggedEntry, width: int) -> list[Content]:
    entry = one.entry
    reasons: dict[str, str] = dict(zip(one.flags, one.reasons, strict=False))
    reasons["verified"] = f"on {entry.verified_date}, and its files are unchanged"
    reasons["unverified"] = "nobody has checked it against the code"
    reasons["affected"] = "by " + ", ".join(found.touched.get(entry.id, ())[:_PATHS_NAMED])
    lines = []
    for flag in flags_of(found, one):
        lines += (marks(flag) + "  " + look.line(reasons[flag])).wrap(width)
    lines += [Content()] * bool(lines)
    if entry.problems:
        return lines + look.passage(entry.text).wrap(width)
    for label, text in entry.sections.items():
        lines += _field(label, look.passage(text, "bold" if label == "Expect" else ""), width)
    if entry.states:
        lines += _field("States", _paths(entry.states), width)
    layer = f"on {one.layer}" if one.layer else "in the base"
    return [
        *lines,
        Content(),
        *_field("Anchors", _paths(list(map(str, entry.anchors))), width),
        *_field("Verify", look.passage(entry.verify, "$text-accent"), width),
        *_field("Saved", look.muted(layer, one.actor_id, look.ago(found.now - one.at)), width),
    ]


def _overlay(overlay: Overlay, width: int) -> list[Content]:
    def named(entry_ids: Iterable[str]) -> Content:
        return look.stack(
            look.line(one) + "  " + marks(*["conflict"] * (one in overlay.conflicts))
            for one in entry_ids
        )

    state = marks(overlay.state) + "  " + look.line(overlay.reason)
    return [*state.wrap(width), Content(), *_field("Entries", named(overlay.entries), width)]


def _paths(paths: Sequence[str]) -> Content:
    more = [look.muted(f"and {len(paths) - _PATHS_NAMED:,} more")] * (len(paths) > _PATHS_NAMED)
    return look.stack([*map(look.line, paths[:_PATHS_NAMED]), *more])


def _field(label: str, text: Content, width: int) -> list[Content]:
    return look.labelled(label, text, width, len(text) + 1, _INDENT)

"""The behavior map, for a person."""

from collections import Counter
from collections.abc import Sequence
from shlex import quote

from aidememo_store.base.text import first_few, one_line, plural, printable
from aidememo_store.repo.behavior.values import (
    AREA_ENTRIES,
    SUMMARY_LENGTH,
    Affected,
    EntryRevision,
    FlaggedEntry,
    MapCheck,
    MapListing,
    MapLocation,
    Overlay,
    Promoted,
    SavedEntry,
    layer_name,
)
from aidememo_tui.cli.output import Column, Styled, indented, notify, print_table, say
from aidememo_tui.cli.views.cells import time_writer

_NAMED = 5
_DIRECTORIES_NAMED = 40
_REVISION_LENGTH = 8
_SERIOUS = {"conflict", "invalid", "broken"}


def status_line(place: MapLocation, total: int, entries: Sequence[FlaggedEntry]) -> Styled:
    flags = Counter(flag for one in entries for flag in one.flags)
    layer = layer_name(place.layer) + " (detached HEAD)" * place.detached
    parts = place.repo, layer, plural(total, "entry"), *(f"{n} {flag}" for flag, n in flags.items())
    return Styled(one_line(" · ".join(parts)), "heading")


def print_index(found: MapListing) -> None:
    say(status_line(found.place, len(found.entries), found.entries))
    _index(found.entries, "Nothing is mapped yet. 'aidememo behavior template AREA/NAME' starts.")


def print_documents(found: MapListing) -> None:
    # Not through `say`, which would wrap the lines that a save reads back.
    print_document("\n".join(one.document for one in found.entries))
    notify(f"{one.entry.id}: {reason}." for one in found.entries for reason in one.reasons)


def print_document(text: str) -> None:
    print(printable(text).removesuffix("\n"))


def print_affected(found: Affected) -> None:
    touched, since = found.touched, f" since {found.since[:8]}" if found.since else ""
    counts = (
        plural(len(found.paths), "path") + since,
        f"{plural(len(found.entries), 'entry')} touched",
    )
    parts = found.place.repo, layer_name(found.place.layer), *counts
    say(Styled(one_line(" · ".join(parts)), "heading"))
    for one in found.entries:
        paths, flags = touched.entries[one.entry.id], _flags(one)
        say("", Styled(f"{one.entry.id}  {flags.text}".rstrip(), flags.style or "id"))
        say(Styled(f"  Through: {first_few(paths, _NAMED)}", "muted"), indented(one.entry.body))
        say(f"  Verify: {one_line(one.entry.verify)}")
    if found.neighbours:
        say("", Styled(f"Also in {', '.join(touched.areas)}", "heading"))
        _index(found.neighbours)
    if touched.unclaimed:
        say("", Styled("No area claims", "heading"))
        for folder, paths in list(touched.unclaimed.items())[:_DIRECTORIES_NAMED]:
            names = [path.removeprefix(folder) for path in paths if path != folder]
            say(f"  {one_line(folder)}  {first_few(names, 3)}".rstrip())
        if (more := len(touched.unclaimed) - _DIRECTORIES_NAMED) > 0:
            say(Styled(f"  and {more:,} more; --json lists them", "muted"))


def print_checked(found: MapCheck) -> None:
    say(status_line(found.place, found.total, found.flagged))
    columns = Column("Entry", "id", wraps=True), Column("Flags"), Column("Why", wraps=True)
    print_table(columns, [(one.entry.id, _flags(one), _why(one)) for one in found.flagged])
    for area, size in found.crowded.items():
        say(Styled(f"{area} has {size} entries; split it above {AREA_ENTRIES}.", "state.pending"))
    for one in found.overlays:
        held = plural(len(one.entries), "entry")
        line = f"{layer_name(one.branch)} · {held} · {one.state}: {one.reason}"
        say(Styled(one_line(line), "state.pending" if one.needs_attention else "muted"))
        say(*(f"  {one_line(step)}" for step in _next_steps(one)))
    if any({"stale", "unverified"}.intersection(one.flags) for one in found.flagged):
        say(Styled("Verify an entry, then: aidememo behavior confirm ID", "muted"))
    if found.ok and not found.place.unchecked:
        say(Styled("Nothing needs attention.", "state.succeeded"))


def print_promoted(done: Promoted) -> None:
    lists = {
        "Copied": done.copied,
        "Merged, now unverified": done.merged,
        "Removed": done.removed,
        "In conflict": done.conflicts,
    }
    say(*(f"{label}: {', '.join(ids)}" for label, ids in lists.items() if ids))
    say(*(f"  {one_line(step)}" for step in _resolving(done.branch, done.conflicts)))


def saved_line(done: SavedEntry, verb: str) -> str:
    what = verb if done.changed else "Unchanged:"
    return one_line(f"{what} {done.entry_id} in {layer_name(done.layer)}")


def print_history(revisions: Sequence[EntryRevision], full: bool) -> None:
    when, headings = time_writer(), ("When", "Entry", "Layer", "Change", "By")
    columns = Column("Revision", "id"), *map(Column, headings)
    rows = [
        (
            one.id[-_REVISION_LENGTH:],
            when(one.at),
            one.entry_id,
            layer_name(one.layer),
            one.action + " (gone)" * (one.text is None),
            one.actor_id or "",
        )
        for one in revisions
    ]
    if not full:
        print_table(columns, rows, "No revisions.")
        return
    for row, one in zip(rows, revisions, strict=True):
        say(Styled(one_line(" · ".join(filter(None, row))), "heading"), indented(one.text or ""))


def _index(entries: Sequence[FlaggedEntry], when_empty: str = "") -> None:
    columns = Column("Entry", "id", wraps=True), Column("Flags"), Column("Expect", wraps=True)
    rows = [(e.entry.id, _flags(e), one_line(e.entry.expect, SUMMARY_LENGTH)) for e in entries]
    print_table(columns, rows, when_empty)


def _flags(one: FlaggedEntry) -> Styled:
    style = "state.failed" if _SERIOUS.intersection(one.flags) else "state.pending"
    return Styled(",".join(one.flags), style if one.flags else "")


def _why(one: FlaggedEntry) -> str:
    is_due = {"stale", "unverified"}.intersection(one.flags)
    return "; ".join([*one.reasons, *[f"verify: {one.entry.verify}"] * bool(is_due)])


def _argument(branch: str) -> str:
    return "-- " * branch.startswith("-") + quote(branch)


def _next_steps(one: Overlay) -> list[str]:
    branch = _argument(one.branch)
    promote, drop = "aidememo behavior promote", f"aidememo behavior drop {branch}"
    steps = {
        "merged": [f"{promote} {branch}"],
        "closed": [drop],
        "gone": [f"If it landed: {promote} --force {branch}", f"If not: {drop}"],
    }
    return _resolving(one.branch, one.conflicts) or steps.get(one.state, [])


def _resolving(branch: str, conflicts: Sequence[str]) -> list[str]:
    if not conflicts:
        return []
    resolve, named = "aidememo behavior resolve", f"{_argument(branch)} {conflicts[0]}"
    return [f"{resolve} --draft {named} > entry.md", f"Edit it, then: {resolve} {named} < entry.md"]

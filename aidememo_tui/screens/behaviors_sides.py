"""Versions of an entry, shown together: a conflict's three sides, or a change."""

from itertools import zip_longest

from textual.content import Content

from aidememo_store.base.text import printable
from aidememo_store.repo.behavior.entries import living
from aidememo_store.repo.behavior.values import EntryRevision, MapConflict
from aidememo_tui import look
from aidememo_tui.dialogs.fact_text import beyond

_LABEL_WIDTH = 9


def three_ways(clash: MapConflict, width: int) -> list[Content]:
    """First the parts that differ, with what each side did to the fork marked. Then the rest."""
    column = max((width - _LABEL_WIDTH - 2 * len(look.BETWEEN_COLUMNS)) // 3, 4)
    texts = clash.base, clash.theirs, clash.fork
    base, theirs, fork = versions = [_parts(clash.entry_id, text) for text in texts]

    def across(label: str, *cells: Content) -> list[Content]:
        wrapped = zip_longest(*(cell.wrap(column) for cell in cells), fillvalue=Content())
        return [
            Content.styled(("" if number else label).ljust(_LABEL_WIDTH), look.MUTED)
            + look.BETWEEN_COLUMNS.join(part.truncate(column, pad=True) for part in parts)
            for number, parts in enumerate(wrapped)
        ]

    names = "Base, now", f"Branch {clash.branch}", "Fork, before both"
    lines = across("", *(look.line(name, "bold $text-primary") for name in names))
    if not all(versions):
        gone = "removed", "removed", "did not exist"
        said = (Content("" if one else word) for one, word in zip(versions, gone, strict=True))
        lines += across("", *(cell.stylize(look.CHANGED) for cell in said))
    agreed = []
    for label in dict.fromkeys([*base, *theirs, *fork]):
        ours, other, first = (one.get(label, "") for one in versions)
        if ours == other == first:
            agreed += look.labelled(label, look.passage(ours), width, len(ours), _LABEL_WIDTH)
        else:
            lines += across(label, beyond(first, ours), beyond(first, other), Content(first))
    return [*lines, Content(), look.muted("The same in all three"), *agreed] if agreed else lines


def changes(before: EntryRevision | None, after: EntryRevision) -> Content:
    """The entry's text, with + and - before the lines that changed."""
    from difflib import ndiff

    old, new = (printable(one.text or "").splitlines() if one else [] for one in (before, after))
    styles = {"+": "$text-success", "-": "$text-error", " ": ""}
    lines = (line for line in ndiff(old or new, new) if line[0] in styles)
    return look.stack(Content.styled(line.expandtabs(4), styles[line[0]]) for line in lines)


def _parts(entry_id: str, text: str | None) -> dict[str, str]:
    if (entry := living(entry_id, text)) is None:
        return {}
    parts = {
        **(entry.sections if not entry.problems else {"Text": entry.text}),
        "States": "\n".join(entry.states),
        "Anchors": "\n".join(map(str, entry.anchors)),
        "Verify": entry.verify,
        "Status": f"{entry.status} {entry.verified_date or ''}".strip(),
    }
    return {label: printable(said).expandtabs(4) for label, said in parts.items() if said}

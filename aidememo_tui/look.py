"""How records look. Stored text becomes `Content` here, so it is never read as markup."""

import re
from collections.abc import Iterable
from datetime import tzinfo
from pathlib import Path
from string import Template

from textual.content import Content
from textual.style import Style

from aidememo_store.base.caller import GLOBAL
from aidememo_store.base.errors import StoreError
from aidememo_store.base.text import one_line, printable, shorten
from aidememo_store.base.times import DAY, HOUR, MINUTE, to_datetime
from aidememo_store.memory.facts.values import Fact
from aidememo_tui import keys
from aidememo_tui.state_symbols import with_symbol

ACTION = "on_click"
"""In the metadata of clickable text."""
MUTED = "$text-muted"
KEY = "bold $text-primary"
CHANGED = "bold underline $text-warning"
BETWEEN_COLUMNS = Content.styled(" │ ", MUTED)
# Every colour comes with a word or a symbol, for terminals and eyes that have none.
TYPE_STYLES = {
    "decision": "$text-primary",
    "convention": "$text-secondary",
    "pattern": "$text-secondary",
    "preference": "$text-accent",
    "lesson": "$text-success",
    "error": "$text-error",
    "question": "$text-warning",
    "turn": f"italic {MUTED}",
}
_STATE_STYLES = {
    "pending": "$text-warning",
    "accepted": "$text-primary",
    "failed": "$text-error",
    "returned": "$text-success",
    "completed": MUTED,
    "approved": "$text-success",
    "rejected": MUTED,
    "declined": "$text-error",
    "cancelled": MUTED,
}
_AUDIENCE_STYLES = {
    "private": "$text-warning",
    "shared": "$text-accent",
    "global": "$text-secondary",
}
_STANDING_STYLES = {"proven": "$text-success", "flagged": "$text-error"}
BADGES_HELP = (
    "Badges: ★ pinned; ▲3 ▼1 helpful and harmful votes, which move a fact up and down in "
    "searches; [private] read by its writer alone, [shared] by named actors, [global] by every "
    "source. A capsule starts with its title, in bold."
)
_CURRENT_TAB = "bold $foreground on $primary 30%"
_LONGEST_LINE = 400
_TYPE_WIDTH = 11
_MARKED = re.compile(r"<([^<>]*)>")
_HEADING_IN_A_ROW = 40


def line(text: str | None, style: str = "") -> Content:
    return Content.styled(one_line((text or "")[: 4 * _LONGEST_LINE], _LONGEST_LINE), style)


def passage(text: str, style: str = "") -> Content:
    return Content.styled(printable(text).strip().expandtabs(4), style)


def muted(*parts: str | None) -> Content:
    return line(" · ".join(filter(None, parts)), MUTED)


def failure(error: StoreError) -> Content:
    return line(f"✗ {error}", "$text-error")


def share(done: int, total: int | None) -> str:
    """What follows the name of a stage of long work."""
    return f" {done / total:.0%}" if total else "…"


def done_when(text: str | None) -> Content:
    return line(text, "bold") or muted("the sender did not say")


def stack(lines: Iterable[Content]) -> Content:
    return Content("\n").join(lines)


def clickable(text: Content, action: str) -> Content:
    """Text that runs an action when it is clicked: a key's id, or a call such as `sort('Due')`.
    Textual's own `@click` would draw it in the colour of a link."""
    return text.stylize(Style.from_meta({ACTION: action}))


def keyed(template: str, style: str = MUTED, /, **text: str) -> Content:
    """Our own prose, with `<place.action>` for its key, `<text>` for what to type, and `$name`
    for text that may be anybody's. A key can be clicked, and so can the word after it."""
    values = {name: one_line(value, 80) for name, value in text.items()}
    plain, *marked = (Template(part).safe_substitute(values) for part in _MARKED.split(template))
    parts = [Content(plain)]
    for name, written, after in zip(
        _MARKED.findall(template), marked[::2], marked[1::2], strict=True
    ):
        if keys.KEY_ID.fullmatch(f"<{name}>"):
            word = re.split(r"(?<=\w)\b", after, maxsplit=1)[0]
            key = Content.assemble((keys.label(name), KEY), word)
            parts += [clickable(key, name), Content(after[len(word) :])]
        else:
            parts += [Content.styled(written, KEY), Content(after)]
    return Content().join(parts).stylize_before(style)


def spread(left: Content, right: Content, width: int) -> Content:
    """One line with a part at each end. The left one gives way."""
    room = max(width - right.cell_length - 1, 0)
    return Content.assemble(left.truncate(room, ellipsis=True, pad=True), " ", right)


def in_sight(text: Content, end: int, width: int) -> Content:
    """The text, without as much of its start as it takes to show up to `end`."""
    if end < width:
        return text
    start = text.plain.find(" ", end - width * 2 // 3, end) + 1 or end - width // 2
    return Content.styled("…", MUTED) + text[start:]


def clipped(text: Content, width: int, height: int) -> list[Content]:
    """Wrapped to at most `height` lines."""
    width = max(width, 4)
    lines = text[: 2 * width * height].wrap(width)
    if len(lines) > height or len(text) > 2 * width * height:
        lines = lines[:height]
        lines[-1] = lines[-1].rstrip().truncate(width - 2) + Content.styled(" …", MUTED)
    return lines


def labelled(label: str, text: Content, width: int, height: int, indent: int = 10) -> list[Content]:
    """A value that wraps beside its label."""
    return [
        Content.assemble((("" if place else label).ljust(indent), MUTED), part)
        for place, part in enumerate(clipped(text, width - indent, height))
    ]


def type_label(fact_type: str, current: bool = True) -> Content:
    if not current:
        return Content.styled("superseded", MUTED)
    return Content.styled(fact_type, TYPE_STYLES.get(fact_type, MUTED))


def type_column(fact_type: str, current: bool = True) -> Content:
    return type_label(fact_type, current).truncate(_TYPE_WIDTH, pad=True)


def badges(fact: Fact) -> Content:
    """Each is followed by a space. An ordinary fact has none."""
    marks, doubts = fact.marks, ["outdated"] * bool(fact.newer) + [one.state for one in fact.stale]
    tone = next((_STANDING_STYLES[mark] for mark in marks if mark in _STANDING_STYLES), MUTED)
    counts = (("▲", fact.helpful), ("▼", fact.harmful))
    votes = "".join(f"{arrow}{count} " for arrow, count in counts if count)
    return Content.assemble(
        *((f"[{mark}] ", _AUDIENCE_STYLES[mark]) for mark in marks if mark in _AUDIENCE_STYLES),
        *((f"[{word}] ", "$text-warning") for word in dict.fromkeys(doubts)),
        (votes, tone) if votes else "",
    )


def standing(fact: Fact) -> str:
    word = "".join(f"{mark} " for mark in fact.marks if mark in _STANDING_STYLES)
    return f"{word}at {fact.standing}"


def source_of(fact: Fact) -> str | None:
    """A global fact has a badge instead."""
    return None if fact.source_id == GLOBAL else fact.source_id


def words(fact: Fact) -> Content:
    above = caption(fact)
    text = line(f"{above}: {fact.content}" if above else fact.content)
    return text.stylize("bold", 0, len(line(above))) if above else text


def caption(fact: Fact) -> str | None:
    """For a row. Of long headings it has the first and the last, so that the text has room too."""
    if fact.title or not fact.heading or len(fact.heading) <= _HEADING_IN_A_ROW:
        return fact.caption
    names = fact.heading.split(" › ")
    return " › ".join(shorten(one, _HEADING_IN_A_ROW // 2) for one in names[:1] + names[1:][-1:])


def badged(fact: Fact, text: Content | None = None) -> Content:
    text = text or words(fact)
    pin = ("★ ", "$text-warning") if fact.pinned else ""
    text = text if fact.current else text.stylize(f"strike {MUTED}")
    return Content.assemble(pin, badges(fact), text)


def fact_line(fact: Fact, text: Content | None = None) -> Content:
    return type_column(fact.label, fact.current) + badged(fact, text)


def state_label(state: str) -> Content:
    return Content.styled(with_symbol(state), _STATE_STYLES[state])


def short_path(path: Path) -> str:
    return str("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path)


def age(milliseconds: int) -> str:
    for unit, suffix in ((365 * DAY, "y"), (DAY, "d"), (HOUR, "h"), (MINUTE, "m")):
        if milliseconds >= unit:
            return f"{milliseconds // unit}{suffix}"
    return "now"


def ago(milliseconds: int) -> str:
    return "just now" if milliseconds < MINUTE else f"{age(milliseconds)} ago"


def time_left(milliseconds: int) -> str:
    """As `age`, but rounded to the nearest, so that two hours do not read as one."""
    for unit, suffix, most in ((MINUTE, "m", 90), (HOUR, "h", 48)):
        if (count := round(milliseconds / unit)) < most:
            return f"{max(count, 1)}{suffix}"
    return f"{round(milliseconds / DAY)}d"


def column(text: Content, width: int) -> Content:
    """A cell of a row, with the space that parts it from the next."""
    return text.truncate(width - 1, ellipsis=True, pad=True) + " "


def moment(at: int, zone: tzinfo, with_year: bool = False) -> str:
    local = to_datetime(at).astimezone(zone)
    return f"{local.day} {local:%b}{f' {local.year}' if with_year else ''} {local:%H:%M}"


def tabs(labels: dict[str, str], current: str, action: str, gap: str = " ") -> Content:
    """A row of choices, each of which calls `action(name)` when clicked."""
    return Content(gap).join(
        clickable(
            Content.styled(f" {label} ", _CURRENT_TAB if name == current else MUTED),
            f"{action}('{name}')",
        )
        for name, label in labels.items()
    )

"""Reads and fills the fields of any form."""

from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

from textual.content import Content
from textual.widget import Widget
from textual.widgets import Checkbox, Input, Label, Select, TextArea
from textual.widgets.select import InvalidSelectValueError

from aidememo_store.base.text import printable
from aidememo_tui.dialogs.choices import Choices
from aidememo_tui.dialogs.dialog import Form
from aidememo_tui.drafts import FormDraft, Values

Box = Input | TextArea | Select[Any] | Checkbox | Choices


def digests(form: Form) -> Values:
    return {label: _digest(_value(box)) for label, box in _boxes(form).items()}


def changed(form: Form, before: Values, in_editor: Path | None) -> Values:
    values = {}
    for label, box in _boxes(form).items():
        values[label] = _value(box)
        if in_editor and isinstance(box, TextArea):
            with suppress(OSError):
                values[label] = in_editor.read_text("utf-8-sig", "replace").removesuffix("\n")
    return {label: value for label, value in values.items() if _digest(value) != before.get(label)}


def fill(form: Form, draft: FormDraft) -> None:
    moved = [label for label, now in digests(form).items() if draft.before.get(label, now) != now]
    for label, box in _boxes(form).items():
        if label in draft.typed:
            _put(box, draft.typed[label])
    since = f" Since you wrote it, these have changed: {', '.join(moved)}." if moved else ""
    form.complain(Content(f"This is your unsaved draft.{since}"))


def _boxes(form: Form) -> dict[str, Box]:
    def label(box: Widget) -> str:
        beside = (one for one in box.siblings if isinstance(one, Label))
        return next((str(one.content) for one in beside), type(box).__name__)

    kinds = Input, TextArea, Select, Checkbox, Choices
    return {label(box): box for box in form.query("*") if isinstance(box, kinds)}


def _value(box: Box) -> object:
    if isinstance(box, TextArea):
        return box.text
    return box.selection if isinstance(box, Select) else box.value


def _digest(value: object) -> str:
    return blake2b(ascii(value).encode(), digest_size=8).hexdigest()


def _put(box: Box, value: Any) -> None:
    if isinstance(box, TextArea):
        box.text = printable(value)
        box.move_cursor(box.document.end)
    elif isinstance(box, Select):
        # What was chosen may no longer be on offer.
        with suppress(InvalidSelectValueError):
            box.value = Select.NULL if value is None else value
    else:
        box.value = value
        if isinstance(box, Choices):
            box.refresh().post_message(Choices.Changed())

"""What was typed in a form outlives a closed terminal, and goes back into the same form."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from aidememo_store.base.errors import StoreError
from aidememo_store.base.files import PRIVATE, replacing
from aidememo_store.base.ids import new_id
from aidememo_store.base.redaction import Redactor

if TYPE_CHECKING:
    from aidememo_tui.dialogs.dialog import Form

Values = dict[str, Any]
"""By the label of each field."""


class FormDraft(NamedTuple):
    store: str
    title: str
    subject: list[str] | None
    before: Values
    """Digests of what the form opened with."""
    typed: Values
    """The fields that the person changed."""

    def fits(self, fresh: "FormDraft") -> bool:
        if self.subject:
            return self.subject == fresh.subject
        return (self.title, self.before) == (fresh.title, fresh.before)


class FormDrafts:
    def __init__(self, home: Path | None) -> None:
        self.waiting: dict[Path, FormDraft] = {}
        self.in_editor: Path | None = None
        """The file in which the person is writing the open form's text."""
        self._folder = home and home / "drafts"
        self._store = ""
        self._open: dict[Form, FormDraft] = {}

    def load(self, store: str) -> None:
        self._store = store
        for path in sorted(self._folder.glob("*.json")) if self._folder else ():
            with suppress(OSError, ValueError, TypeError):
                if (draft := FormDraft(**json.loads(path.read_bytes()))).store == store:
                    self.waiting[path] = draft

    def reload(self) -> None:
        """After a purge, which may have rewritten them."""
        self.load(self._store)

    def discard(self, path: Path) -> None:
        del self.waiting[path]
        with suppress(OSError):
            path.unlink()

    def follow(self, form: "Form", title: str) -> None:
        """A form has opened. It gets the draft that waits for it, if one does."""
        from aidememo_tui.dialogs import draft_fields

        subject = list(form.subject) if form.subject else None
        fresh = FormDraft(self._store, title, subject, draft_fields.digests(form), {})
        self._open = {one: was for one, was in self._open.items() if one.is_attached}
        self._open[form] = fresh
        for path, draft in reversed(self.waiting.items()):
            if draft.fits(fresh):
                draft_fields.fill(form, draft)
                self.discard(path)
                break

    def keep(self) -> None:
        """For the moment before the workbench is ended with forms still open."""
        from aidememo_tui.dialogs import draft_fields

        forms, self._open = self._open, {}
        for form, opened in forms.items():
            typed = draft_fields.changed(form, opened.before, self.in_editor)
            if self._folder and any(isinstance(value, str) and value for value in typed.values()):
                # There is no screen left to tell of a failure.
                with suppress(OSError, StoreError):
                    kept = opened._replace(typed=Redactor().json(typed, "draft", sys.maxsize))
                    self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                    with replacing(self._folder / f"{new_id()}.json", PRIVATE) as file:
                        json.dump(kept._asdict(), file)

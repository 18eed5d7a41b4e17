"""What each of the fact keys asks, and then does to all of its facts or to none."""

from collections.abc import Callable
from typing import Any

from textual.content import Content
from textual.dom import DOMNode
from textual.screen import Screen
from textual.widgets import Input

from aidememo_store.base.ids import short_id
from aidememo_store.base.text import comma_separated, plural, quoted
from aidememo_store.memory.facts.audience import Visibility
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import Edit, Fact, Version
from aidememo_tui import keys, look
from aidememo_tui.background import act, command, tell
from aidememo_tui.dialogs import fact_text
from aidememo_tui.dialogs.confirm import Confirm
from aidememo_tui.dialogs.fact_form import EditFact
from aidememo_tui.dialogs.fact_readers import ReadersForm
from aidememo_tui.dialogs.fact_supersede import SupersedeForm
from aidememo_tui.dialogs.picker import Choice, Picker
from aidememo_tui.dialogs.prompt import Prompt
from aidememo_tui.seat import Seat
from aidememo_tui.undo import recorded, undoable, with_undo_hint

Change = Callable[[Seat, str], object]

_IDS_SHOWN = 6


class FactChanges:
    """Each public method is the action of that name in `FactActions`."""

    def __init__(self, node: DOMNode, facts: list[Fact], done: Callable[..., None]) -> None:
        self._node, self._facts, self._done = node, facts, done
        self._ids = [fact.id for fact in facts]
        self._them = plural(len(facts), "fact")

    def pin(self) -> None:
        pinned = not all(fact.pinned for fact in self._facts)
        self._run(
            f"{'Pinned' if pinned else 'Unpinned'} {self._them}",
            lambda seat, id_: seat.store.facts.pin(seat.caller, id_, pinned),
            "pin" if pinned else "unpin",
        )

    def archive(self) -> None:
        archived = any(fact.archived_at is None for fact in self._facts)
        self._run(
            f"{'Archived' if archived else 'Unarchived'} {self._them}",
            lambda seat, id_: seat.store.facts.archive(seat.caller, id_, archived),
            "archive" if archived else "unarchive",
        )

    def delete(self) -> None:
        label = f"Put {self._them} in the bin"

        def work(seat: Seat) -> list[str]:
            deleted = [seat.store.facts.delete(seat.caller, id_) for id_ in self._ids]
            notices = [text for one in deleted for text in one.notices]
            return [*self._sentences(label, "delete"), *notices[:_IDS_SHOWN]]

        undoable(self._node, label, work, self._done)

    def restore(self) -> None:
        if self._facts[0].deleted_at is None:
            act(self._node, self._earlier_versions, self._offer_versions)
        else:
            self._run(
                f"Restored {self._them}",
                lambda seat, id_: seat.store.facts.restore(seat.caller, id_),
                "restore",
                "--operator",
            )

    def retype(self) -> None:
        def chosen(kind: str | None) -> None:
            if kind:
                self._run(
                    f"Retyped {self._them} as {kind}",
                    lambda seat, id_: seat.store.facts.edit(seat.caller, id_, Edit(fact_type=kind)),
                    "retype",
                    f"--to={kind}",
                )

        choices = [Choice(kind.value, look.type_label(kind.value)) for kind in FactType]
        self._node.app.push_screen(Picker(f"Retype {self._them}", choices), chosen)

    def tag(self) -> None:
        shared = [tag for tag in self._facts[0].tags if all(tag in f.tags for f in self._facts)]

        def save(seat: Seat, typed: str) -> list[str]:
            wanted = [name.removeprefix("#") for name in comma_separated(typed)]
            add, remove = (
                [t for t in wanted if t not in shared],
                [t for t in shared if t not in wanted],
            )
            flags = [
                f"--{n}={','.join(tags)}" for n, tags in (("add", add), ("remove", remove)) if tags
            ]
            notices = {
                notice
                for id_ in self._ids
                for notice in seat.store.facts.tag(seat.caller, id_, add, remove).notices
            }
            return [*notices] or self._sentences(label, "tag", *flags)

        label = f"Tagged {self._them}"
        value = "".join(f"{tag}, " for tag in shared)
        prompt = self._prompt(
            f"Tag {self._them}",
            "Tags",
            label,
            save,
            value=value,
            placeholder="such as: incident, cost",
        )
        prompt.call_after_refresh(lambda: prompt.query_one(Input).action_end())
        self._ask(prompt)

    def move(self) -> None:
        def save(seat: Seat, source_id: str) -> list[str]:
            for id_ in self._ids:
                seat.store.facts.move(seat.caller, id_, source_id)
            return self._sentences(f"{label} to {quoted(source_id)}", "move", f"--to={source_id}")

        def ask(sources: list[str]) -> None:
            others = [name for name in sources if any(f.source_id != name for f in self._facts)]
            hint = f"such as: {', '.join(others[:3])}" if others else "a new source"
            about = "Only that source's agents will see it, and it leaves its sessions."
            self._ask(
                self._prompt(
                    f"Move {self._them}",
                    "To source",
                    label,
                    save,
                    about,
                    submit="Move",
                    known=others,
                    placeholder=hint,
                )
            )

        label = f"Moved {self._them}"
        if any(fact.visibility is Visibility.GLOBAL for fact in self._facts):
            tell(
                self._node,
                keys.named("A global fact is in no one source. <facts.readers> takes it back."),
                warning=True,
            )
        else:
            act(self._node, Seat.sources, ask)

    def readers(self) -> None:
        ReadersForm(self._node, self._facts[0], self._done).ask()

    def reset_votes(self) -> None:
        def reset(seat: Seat) -> list[str]:
            for id_ in self._ids:
                seat.store.work.votes.reset(seat.caller, id_)
            same = command("fact", "reset-votes", short_id(self._ids[0]), "--operator")
            return [f"{label}.", *[same] * (len(self._ids) == 1)]

        label = f"Reset the votes on {self._them}"
        if not (count := sum(fact.helpful + fact.harmful for fact in self._facts)):
            tell(self._node, "There are no votes to reset.")
            return
        effect = look.muted(
            f"{plural(count, 'vote')} will no longer count. u cannot bring them back."
        )
        question = look.stack([fact_text.excerpt(self._facts), Content(), effect])
        Confirm(f"{label}?", question, "Reset").ask(
            self._node, lambda: undoable(self._node, label, reset, self._done)
        )

    def supersede(self) -> None:
        self._ask(SupersedeForm(self._facts))

    def editor(self) -> None:
        self._ask(EditFact(self._facts[0], in_editor=True))

    def _earlier_versions(self, seat: Seat) -> list[Choice]:
        def wording(version: Version | Fact) -> tuple[object, ...]:
            return version.content, version.fact_type, *version.entities, None, *version.tags

        fact = self._facts[0]
        firsts: dict[object, Version] = {}
        for version in seat.store.facts.history(seat.caller, fact.id):
            if version.fact_id == fact.id and wording(version) != wording(fact):
                firsts.setdefault(wording(version), version)
        return [
            Choice(str(version.seq), *fact_text.version_line(version, fact, seat.zone))
            for version in reversed(firsts.values())
        ]

    def _offer_versions(self, choices: list[Choice]) -> None:
        def chosen(seq: str | None) -> None:
            if seq:
                self._run(
                    "Restored an earlier version",
                    lambda seat, id_: seat.store.facts.restore_version(seat.caller, id_, int(seq)),
                    "revert",
                    f"--to={seq}",
                )

        if choices:
            self._node.app.push_screen(Picker("Restore a version", choices), chosen)
        else:
            tell(self._node, "This fact has no earlier version.")

    def _run(self, label: str, change: Change, verb: str, *flags: str) -> None:
        def work(seat: Seat) -> list[str]:
            for id_ in self._ids:
                change(seat, id_)
            return self._sentences(label, verb, *flags)

        undoable(self._node, label, work, self._done)

    def _sentences(self, label: str, verb: str, *flags: str) -> list[str]:
        same = command("fact", verb, *map(short_id, self._ids), *flags)
        return [with_undo_hint(label), *[same] * (len(self._ids) <= _IDS_SHOWN)]

    def _prompt(
        self,
        title: str,
        field: str,
        label: str,
        save: Callable[[Seat, str], list[str]],
        about: str = "",
        **options: Any,
    ) -> Prompt:
        def do(seat: Seat, typed: str) -> list[str]:
            return recorded(self._node, label, lambda seat: save(seat, typed))(seat)

        text = [fact_text.excerpt(self._facts), *([Content(), look.muted(about)] if about else [])]
        return Prompt(title, field, do, about=look.stack(text), **options)

    def _ask(self, form: Screen[bool | None]) -> None:
        self._node.app.push_screen(form, lambda saved: self._done() if saved else None)

"""The changes that a person makes to a map."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from textual.content import Content
from textual.dom import DOMNode

from aidememo_store.base.text import plural
from aidememo_store.repo.behavior import entries
from aidememo_store.repo.behavior.values import EntryRevision, FlaggedEntry, MapConflict, Overlay
from aidememo_tui import look
from aidememo_tui.background import act, tell
from aidememo_tui.dialogs.confirm import Confirm
from aidememo_tui.screens.behaviors_loading import LoadedMap
from aidememo_tui.screens.behaviors_undo import reversible
from aidememo_tui.seat import Seat
from aidememo_tui.undo import Work, with_undo_hint


@dataclass(frozen=True)
class BehaviorEdits:
    node: DOMNode
    map: LoadedMap
    changed: Callable[[], object]
    """Called in the write's thread, and after an undo."""

    def verify(self, one: FlaggedEntry) -> None:
        found, entry = self.map, one.entry

        def work(seat: Seat) -> list[str]:
            return seat.store.repo.behavior.confirm(
                found.caller, found.where, entry.id, branch=found.branch, seen=one
            ).notices

        question = look.stack(
            [
                look.passage(entry.expect, "bold"),
                Content(),
                look.muted("This records that it holds for the files as they are now."),
                look.muted("Nothing is run for you. To check it:"),
                look.passage(entry.verify, "$text-accent"),
            ]
        )
        Confirm(f"Mark {entry.id} as verified?", question, "Verified").ask(
            self.node,
            lambda: self._run(f"Verified {entry.id}", [entry.id], work),
        )

    def remove(self, one: FlaggedEntry) -> None:
        found, name = self.map, one.entry.id

        def work(seat: Seat) -> list[str]:
            seat.store.repo.behavior.remove(found.caller, found.where, name, branch=found.branch)
            return [found.command("remove", name, in_layer=True)]

        layer = found.place.layer
        self._run(f"Removed {name}" + f" on {layer}" * bool(layer), [name], work)

    def restore(self, chosen: EntryRevision) -> None:
        found, name = self.map, chosen.entry_id
        revision = found.restorable(chosen) or chosen

        def work(seat: Seat) -> list[str]:
            done = seat.store.repo.behavior.restore(found.caller, found.where, revision.id)
            return (
                [found.command("restore", revision.id)] if done.changed else ["It was so already."]
            )

        self._run(f"Restored {name} in {revision.layer or 'the base'}", [name], work)

    def promote(self, overlay: Overlay) -> None:
        found, branch, force = self.map, overlay.branch, overlay.state != "merged"

        def work(seat: Seat) -> list[str]:
            done = seat.store.repo.behavior.promote(
                found.caller, found.where, branch, force=force, offline=True
            )
            outcomes = {
                f"Copied {plural(len(done.copied), 'entry')}.": done.copied,
                f"Merged {plural(len(done.merged), 'entry')}, now unverified.": done.merged,
                f"Removed {plural(len(done.removed), 'entry')}.": done.removed,
                f"Left {plural(len(done.conflicts), 'conflict')} to resolve.": done.conflicts,
            }
            said = " ".join(sentence for sentence, ids in outcomes.items() if ids)
            return [said, found.command("promote", branch, *["--force"] * force)]

        def run() -> None:
            self._run(f"Promoted {branch}", overlay.entries, work)

        if force:
            why = f"It is not known to be merged: {overlay.reason}. Every branch reads the base."
            Confirm(f"Promote {branch}?", look.line(why), "Promote").ask(self.node, run)
        else:
            run()

    def drop(self, overlay: Overlay) -> None:
        found, branch = self.map, overlay.branch

        def work(seat: Seat) -> list[str]:
            seat.store.repo.behavior.drop(found.caller, found.where, branch)
            return [found.command("drop", branch)]

        self._run(f"Dropped the overlay of {branch}", overlay.entries, work)

    def keep_base(self, clash: MapConflict) -> None:
        """Saving the base's text again would renew its fingerprint, and hide that it is stale."""
        found, name = self.map, clash.entry_id

        def work(seat: Seat) -> list[str]:
            seat.store.repo.behavior.drop(found.caller, found.where, clash.branch, name)
            return [found.command("drop", clash.branch, name)]

        self._run(f"Kept the base's {name}", [name], work)

    def take_branch(self, clash: MapConflict) -> None:
        found, name = self.map, clash.entry_id
        text = clash.theirs or entries.tombstone(name)
        if (entry := entries.living(name, text)) and not entry.problems:
            # It was verified against the branch's files, and not against these.
            text = entries.rendered(replace(entry, status="unverified", verified_date=None))

        def work(seat: Seat) -> list[str]:
            done = seat.store.repo.behavior.resolve(
                found.caller, found.where, clash.branch, name, clash.draft(text)
            )
            return ["It is now unverified." if done.entry else "It is removed.", *done.notices]

        self._run(f"Took {name} from {clash.branch}", [name], work)

    def recorded(self, label: str, entry_ids: Collection[str], work: Work) -> Work:
        def run(seat: Seat) -> list[str]:
            try:
                return [with_undo_hint(label), *work(seat)]
            finally:
                self.changed()

        return reversible(self.node, self.map, label, entry_ids, run, self.changed)

    def _run(self, label: str, entry_ids: Collection[str], work: Work) -> None:
        act(self.node, self.recorded(label, entry_ids, work), lambda said: tell(self.node, *said))

"""Curation's long work. It belongs to the app, so the person can go elsewhere meanwhile."""

from collections.abc import Callable
from functools import partial

from textual.dom import DOMNode

from aidememo_store.base.errors import StoreError
from aidememo_store.base.progress import Progress
from aidememo_store.base.text import plural
from aidememo_store.review.queues.values import Queue
from aidememo_tui import look
from aidememo_tui.background import Loader, command, tell, workbench
from aidememo_tui.dialogs.confirm import Confirm
from aidememo_tui.seat import Seat
from aidememo_tui.undo import with_undo_hint

_WHAT_APPLYING_DOES = (
    "Capsules that say the same are merged, and facts that no agent has been told for 14 days "
    "rank a little lower until one is. Nothing is deleted, and <app.undo> takes it all back."
)


def look_for_pairs(node: DOMNode) -> None:
    def compare(seat: Seat, progress: Progress) -> list[str]:
        compared = seat.store.review.curation.compare(seat.caller, progress)
        counts = seat.store.review.queues.findings(seat.caller, 1).counts
        pairs = plural(counts[Queue.DUPLICATES], "duplicate")
        pairs += f" and {plural(counts[Queue.CONTRADICTIONS], 'contradiction')}"
        looked_at = f"Compared {plural(compared.facts, 'new or changed fact')}."
        return [f"{looked_at} To settle: {pairs}.", *compared.notices, command("curate")]

    _in_the_background(node, compare)


def offer_to_apply(node: DOMNode) -> None:
    stack = workbench(node).undo_stack

    def apply(seat: Seat, progress: Progress) -> list[str]:
        done = seat.store.review.curation.apply(seat.caller, progress=progress)
        if done.num is None:
            return ["There was nothing to merge or to decay."]
        merged, decayed = plural(len(done.merges), "capsule"), plural(done.decayed, "unused fact")
        label = f"Merged {merged} and decayed {decayed}"
        # Undone where it was made, whichever source is in view by then.
        stack.remember(label, partial(seat.store.review.curation.undo, seat.caller, done.num))
        return [with_undo_hint(label), command("curate", "--apply")]

    question = Confirm("Apply curation?", look.keyed(_WHAT_APPLYING_DOES), "Apply")
    question.ask(node, lambda: _in_the_background(node, apply))


def _in_the_background(node: DOMNode, work: Callable[[Seat, Progress], list[str]]) -> None:
    app = workbench(node)

    def show(stage: str, done: int, total: int | None) -> None:
        if app.closing_down.is_set():
            raise StoreError("the workbench has closed")
        app.call_later(app.report, curating=stage + look.share(done, total))

    def finish(*sentences: str, warning: bool = False) -> None:
        # Behind any progress that is still on its way.
        app.call_later(app.report, curating="")
        tell(app, *sentences, warning=warning)
        app.look_for_changes()

    if app.status.curating:
        tell(node, "Curation is already running. The top line shows how far it is.")
        return
    app.report(curating="Curating…")
    Loader(app).request(
        lambda seat: work(seat, show),
        lambda sentences: finish(*sentences),
        lambda error: finish(str(error), warning=True),
    )

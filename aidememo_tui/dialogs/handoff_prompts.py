"""The steps of a handoff that take one line of text."""

from collections.abc import Callable, Sequence

from textual.content import Content
from textual.dom import DOMNode

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.ids import short_id
from aidememo_store.base.text import plural
from aidememo_store.memory.facts.values import Fact
from aidememo_store.work.handoffs.remarks import remark_notices, words_of
from aidememo_store.work.handoffs.values import Handoff, HandoffStep
from aidememo_tui import keys, look
from aidememo_tui.background import act, command, workbench
from aidememo_tui.dialogs.prompt import Prompt
from aidememo_tui.seat import Seat, which
from aidememo_tui.undo import with_undo_hint

_NAMED = 5


def decline(node: DOMNode, handoff: Handoff) -> None:
    do = _taking("decline", [handoff], _undoable(node, "Declined", [handoff]), "--reason=")
    about = look.keyed("It goes back to $sender with your reason.", sender=handoff.from_actor)
    title = f"Decline: {handoff.subject}"
    node.app.push_screen(Prompt(title, "Reason", do, submit="Decline", about=about))


def ask(node: DOMNode, handoff: Handoff) -> None:
    do = _taking("ask", [handoff], f"Asked {handoff.from_actor}.")
    about = look.muted("The question and its answer stay on the session.")
    title = f"Ask {handoff.from_actor}: {handoff.subject}"
    node.app.push_screen(Prompt(title, "Question", do, submit="Ask", about=about))


def answer(node: DOMNode, handoff: Handoff) -> None:
    do = _taking("answer", [handoff], f"Answered {handoff.holder}.")

    def show(question: Fact | None) -> None:
        about = look.line(words_of(question), "bold") if question else None
        title = f"Answer {handoff.holder}: {handoff.subject}"
        node.app.push_screen(Prompt(title, "Answer", do, submit="Answer", about=about))

    act(node, lambda seat: seat.store.handoffs.attached(seat.caller, handoff).remark, show)


def cancel(node: DOMNode, handoffs: Sequence[Handoff]) -> None:
    do = _taking("cancel", handoffs, _undoable(node, "Cancelled", handoffs), "--reason=")
    about = _about(handoffs, "The work ends undone. Reassigning it later revives it.")
    title = f"Cancel {_count(handoffs)}"
    node.app.push_screen(
        Prompt(title, "Reason", do, submit="Call off", about=about, placeholder="optional")
    )


def release(node: DOMNode, handoffs: Sequence[Handoff]) -> None:
    do = _taking("release", handoffs, _undoable(node, "Released", handoffs), "--reason=")
    about = _about(handoffs, "The work waits to be accepted again. A late return is refused.")
    title = f"Release {plural(len(handoffs), 'claim')}"
    node.app.push_screen(
        Prompt(title, "Reason", do, submit="Release", about=about, placeholder="optional")
    )


def warn_once(warned: set[str], warnings: Sequence[str]) -> None:
    """Keeps a form open, the first time that it would address work where it cannot arrive."""
    if not warned.issuperset(warnings):
        warned.update(warnings)
        raise InvalidInput(f"{' '.join(warnings)} Press that again to leave it waiting there.")


def half_typed(seat: Seat, name: str) -> list[str]:
    """A warning, if nobody has this name and the field was suggesting a longer one."""
    known = seat.store.work.people.recipients(seat.caller)
    longer = [one for one in known if name and name not in known and one.startswith(name)]
    return [f"Nobody is called {name}; Tab makes it {one}." for one in longer[:1]]


def reassign(node: DOMNode, handoffs: Sequence[Handoff]) -> None:
    warned: set[str] = set()

    def do(seat: Seat, to_actor: str) -> list[str]:
        sources = [handoff.source_id for handoff in handoffs]
        stuck = seat.store.handoffs.delivery_warnings(seat.caller, to_actor, sources)
        warn_once(warned, half_typed(seat, to_actor) + stuck)
        taken = seat.take(HandoffStep("reassign", to_actor=to_actor), *handoffs)
        line = _command(seat, "reassign", handoffs, f"--to={to_actor}")
        done = _undoable(node, f"Reassigned to {to_actor}", handoffs)
        return [done, *taken.notices, *(remark_notices(to_actor) or [line])]

    def show(known: list[str]) -> None:
        about = _about(handoffs, "Any claim ends, and the work waits for its new recipient.")
        title, hint = f"Reassign {_count(handoffs)}", f"such as: {', '.join(known[:6])}"
        node.app.push_screen(
            Prompt(title, "To", do, submit="Reassign", about=about, placeholder=hint, known=known)
        )

    act(node, lambda seat: seat.store.work.people.recipients(seat.caller), show)


def _count(handoffs: Sequence[Handoff]) -> str:
    return plural(len(handoffs), "handoff")


def _undoable(node: DOMNode, done: str, handoffs: Sequence[Handoff]) -> str:
    """Say what was done to which, and how to take it back where that is possible."""
    sentence = f"{done}: {which(handoffs).rstrip('.')}"
    is_refused = workbench(node).setup.refusal(keys.DECLARED["app.undo"])
    return f"{sentence}." if is_refused else with_undo_hint(sentence)


def _taking(
    action: str, handoffs: Sequence[Handoff], done: str, option: str = ""
) -> Callable[[Seat, str], list[str]]:
    """What a prompt does with its text: takes the step, and says so."""

    def do(seat: Seat, text: str) -> list[str]:
        # After a notice of redaction, the command would show the credential again.
        notices = seat.take(HandoffStep(action, text), *handoffs).notices
        return [done, *(notices or [_command(seat, action, handoffs, text and option + text)])]

    return do


def _command(seat: Seat, action: str, handoffs: Sequence[Handoff], argument: str) -> str:
    return command("handoff", action, *(short_id(one.id) for one in handoffs), argument, seat.as_me)


def _about(handoffs: Sequence[Handoff], effect: str) -> Content:
    lines = [
        look.spread(look.line(one.subject), look.muted(one.holder, one.state), 74)
        for one in handoffs[:_NAMED]
    ]
    if len(handoffs) > _NAMED:
        lines.append(look.muted(f"and {len(handoffs) - _NAMED} more"))
    return look.stack([*lines, Content(), look.muted(effect)])

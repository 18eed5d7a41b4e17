"""Handoffs, from the replies of their tool. Scripts parse the lines that a pipe gets."""

from collections.abc import Callable

from aidememo_mcp.tool import Json
from aidememo_store.base.text import one_line, plural
from aidememo_tui.cli.output import (
    Column,
    Styled,
    indented,
    notify,
    on_terminal,
    print_fields,
    print_markdown,
    print_table,
    say,
)
from aidememo_tui.cli.views.cells import listed_id, time_writer
from aidememo_tui.state_symbols import with_symbol

_FIELDS = {
    "session": "session_id",
    "from": "from_actor",
    "to": "to_actor",
    "result": "result_fact_id",
    "count": "heartbeat_count",
    "at": "last_heartbeat_at",
}
# The state whose colour each state takes.
_COLOURS = {
    "pending": "pending",
    "accepted": "accepted",
    "failed": "failed",
    "returned": "succeeded",
    "approved": "succeeded",
    "rejected": "failed",
    "declined": "failed",
    "cancelled": "completed",
    "completed": "completed",
}
_ID, _STATE, _WORK = Column("ID", "id"), Column("State"), Column("Work", wraps=True)


def _pairs(handoff: Json, *names: str) -> str:
    """`name=value` for each, with a dash for none."""
    values = (handoff[_FIELDS.get(name, name)] for name in names)
    shown = ("-" if value is None else one_line(str(value)) for value in values)
    return " ".join(f"{name}={value}" for name, value in zip(names, shown, strict=True))


def as_if_local(reply: Json) -> Json:
    """A server's reply, in the shape that the functions below take."""
    if "record" in reply:
        return reply | {"assignment": reply["record"]} | dict(reply["record"])
    return reply | {"assignments": [one.get("record", one) for one in reply["assignments"]]}


def print_sent_remotely(sent: Json) -> None:
    handoff_id, profile = sent["handoff_id"], f"--remote-profile={sent['remote_profile']}"
    verb, state = ("Queued", "not delivered") if sent["queued"] else ("Sent", sent["status"])
    say(
        f"{verb} handoff {handoff_id} to {sent['to_actor']} [{state}]",
        f"Session: {sent['session_id']}",
        f"Deliver: aidememo replica publish {profile}"
        if sent["queued"]
        else f"Show: aidememo handoff show {profile} {handoff_id}",
    )


def print_inbox(box: Json) -> None:
    handoffs = box["assignments"]
    say(Styled(f"{plural(len(handoffs), 'assignment')} for {box['actor_id']}", "heading"))
    if on_terminal():
        rows = [
            (*_start(one), one["from_actor"], _work(one), one["done_when"] or "")
            for one in handoffs
        ]
        print_table((_ID, _STATE, Column("From"), _WORK, Column("Done when", wraps=True)), rows)
    else:
        say(*(f"{_label(one)} {_pairs(one, 'session', 'from', 'focus')}" for one in handoffs))


def print_outbox(box: Json) -> None:
    handoffs = box["assignments"]
    say(Styled(f"{plural(len(handoffs), 'assignment')} from {box['actor_id']}", "heading"))
    if on_terminal():
        rows = [(*_start(one), one["to_actor"], _work(one), _reply(one)) for one in handoffs]
        print_table((_ID, _STATE, Column("To"), _WORK, Column("Reply", wraps=True)), rows)
        return
    for one in handoffs:
        say(f"{_label(one)} {_pairs(one, 'session', 'to', 'outcome', 'result')}")
        _print_evidence(one)


def print_handoff(handoff: Json) -> None:
    if not on_terminal():
        rest = _pairs(handoff, "session", "outcome", "result")
        say(f"Handoff {_label(handoff)} {_route(handoff)} {rest}")
        _print_evidence(handoff)
        return
    print_fields(
        {
            "Handoff": Styled(handoff["handoff_id"], "id"),
            "State": _state(handoff),
            "Route": _route(handoff),
            "Held by": handoff["held_by"],
            "Title": Styled(handoff["title"], "heading"),
            "Session": handoff["session_id"],
            "Focus": handoff["focus"],
            "Done when": handoff["done_when"],
            "Priority": None if handoff["priority"] == "normal" else handoff["priority"],
            "Due": handoff["due_at"] and time_writer()(handoff["due_at"]),
            "Result": _evidence(handoff),
            "Unverified": ", ".join(handoff.get("unverified_features", ())),
            "Result fact": handoff["result_fact_id"],
            "Warning": _warning(handoff),
            "Verdict": _verdict(handoff),
            "Remark": _remark(handoff),
        }
    )


def print_accepted(accepted: Json) -> None:
    heading = f"# Accepted assignment `{accepted['assignment']['handoff_id']}`"
    print_markdown(f"{heading}\n\n{accepted['content']}")
    say("", f"Resume: {accepted['resume']['command']}")


def confirmation(lead: str, *names: str) -> Callable[[Json], None]:
    """Prints a handoff's id and these of its fields."""

    def present(handoff: Json) -> None:
        say(f"{lead} {handoff['handoff_id']} {_pairs(handoff, *names)}")
        if unverified := handoff.get("unverified_features"):
            notify([f"Features that nobody has verified: {', '.join(unverified)}"])

    return present


def print_board(board: Json) -> None:
    say(Styled(" ".join(f"{lane}={count}" for lane, count in board["lanes"].items()), "heading"))
    cards = [(card, card["assignment"]) for card in board["assignments"]]
    if on_terminal():
        rows = [
            (*_start(one), _lane(card), _route(one), _work(one), card["next_action"])
            for card, one in cards
        ]
        lane, after = Column("Lane"), Column("Next", "muted", wraps=True, from_width=110)
        print_table((_ID, _STATE, lane, Column("Route"), _WORK, after), rows)
        return
    for card, one in cards:
        place = f"lane={card['lane']} stale={str(card['stale']).lower()} next={card['next_action']}"
        stuck = " undeliverable=true" if one.get("undeliverable") else ""
        say(f"{_label(one)} {_route(one)} {place} {_pairs(one, 'session')}{stuck}")


def _label(handoff: Json) -> str:
    return f"{handoff['handoff_id']} [{handoff['status']}]"


def _route(handoff: Json) -> str:
    return f"{handoff['from_actor']} -> {handoff['to_actor']}"


def _start(handoff: Json) -> tuple[str, Styled]:
    return listed_id(handoff["handoff_id"]), _state(handoff)


def _state(handoff: Json) -> Styled:
    state, shown = handoff["state"], with_symbol(handoff["state"])
    if handoff.get("undeliverable"):
        return Styled("! undeliverable", "state.failed")
    if handoff.get("self_approved"):
        shown = shown.replace(state, f"self-{state}")
    if change := handoff.get("result_change"):
        shown += f", then {change}"
    return Styled(shown, f"state.{_COLOURS[state]}")


def _warning(handoff: Json) -> str | None:
    if why := handoff.get("undeliverable"):
        return f"Undeliverable: {why}"
    warning, revision = handoff.get("result_warning"), handoff.get("result_revision")
    return f"{warning} It is at revision {revision}." if warning and revision else warning


def _lane(card: Json) -> str:
    why = " (overdue)" if card["overdue"] else " (stale)" if card["stale"] else ""
    return str(card["lane"]).replace("_", " ") + why


def _work(handoff: Json) -> str:
    lead = "" if handoff["priority"] == "normal" else f"[{handoff['priority']}] "
    return f"{lead}{handoff['focus'] or handoff['title']}"


def _evidence(handoff: Json) -> str:
    return (
        str(handoff["result"]["content"]) if handoff["result"] else handoff.get("result_hidden", "")
    )


def _reply(handoff: Json) -> str:
    """What its sender should read: an open question, or else the result."""
    remark = handoff["remark"]
    if remark and remark["action"] == "ask" and handoff["status"] != "completed":
        return f"Asks: {remark['text']}"
    return _evidence(handoff)


def _print_evidence(handoff: Json) -> None:
    if evidence := _evidence(handoff):
        say(indented(evidence))
    said = {"verdict": _verdict(handoff), "warning": _warning(handoff), "remark": _remark(handoff)}
    for name, text in said.items():
        if text:
            say(f"{name}: {one_line(text)}")


def _verdict(handoff: Json) -> str | None:
    if not handoff["verdict"]:
        return None
    reason = f": {handoff['verdict_reason']}" if handoff["verdict_reason"] else ""
    own = " (self-approved)" if handoff.get("self_approved") else ""
    return f"{handoff['verdict']} by {handoff['judged_by']}{own}{reason}"


def _remark(handoff: Json) -> str | None:
    return "{action}: {text}".format(**handoff["remark"]) if handoff["remark"] else None

"""Twelve handoffs for on-call, as a night leaves them."""

from aidememo_store.base.caller import Caller
from aidememo_store.base.times import HOUR, MINUTE
from aidememo_store.work.handoffs.values import Brief
from tests.helpers.support import add

WORK = [
    ("api", "codex", "Checkout latency", "Watch p99 in eu-west", "normal", None),
    ("api", "codex", "Checkout latency", "Watch p99 in us-east", "normal", 2 * HOUR),
    ("infra", "gemini", "Disk alarms", "Disk at 94 percent on db-2", "low", 20 * MINUTE),
    ("billing", "claude", "Refund retries", "Stop the double refunds", "urgent", None),
    ("billing", "claude", "Refund retries", "Reconcile Friday's batch", "high", 9 * HOUR),
    ("web", "codex", "Login errors", "Roll back the SSO change", "urgent", None),
    ("web", "claude", "Login errors", "Tell support what broke", "normal", None),
    ("infra", "gemini", "Certificates", "Renew the wildcard cert", "high", None),
    ("infra", "codex", "Queue backlog", "Drain the dead letters", "normal", None),
    ("api", "claude", "Rate limits", "Raise the partner quota", "low", None),
    ("web", "gemini", "Search index", "Rebuild the stale shards", "normal", None),
    ("billing", "codex", "Invoice export", "Check the VAT rounding", "low", None),
]


def send_twelve(store):
    """Returns the handoffs by their focus."""
    sessions, sent = {}, {}
    with store.review.undo.recording():
        for project, actor, title, focus, priority, due_in in WORK:
            sender = Caller(f"project:{project}", actor)
            if title not in sessions:
                sessions[title] = store.sessions.start_from_ticket(sender, title).session.id
            add(store, sender, f"Found while on it: {focus}", session_id=sessions[title])
            brief = Brief(
                sessions[title],
                "oncall",
                focus,
                "The alarm has been **quiet** for an hour",
                priority=priority,
                due_at=due_in and store.clock() + due_in,
            )
            sent[focus] = store.handoffs.dispatch(sender, brief).handoff
    return sent

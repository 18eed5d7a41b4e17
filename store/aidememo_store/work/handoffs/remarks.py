"""The words that come with a step: a reason, a question or an answer. Each is kept as a fact."""

from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.redaction import Redactor, redaction_notices
from aidememo_store.memory.facts.values import PACKET_TAG, Fact

REMARKS: dict[str, tuple[str, str]] = {
    ChangeAction.ASK: ("Question for the sender", "question"),
    ChangeAction.ANSWER: ("Answer from the sender", "note"),
    ChangeAction.DECLINE: ("Handoff declined", "note"),
    ChangeAction.CANCEL: ("Handoff cancelled", "note"),
    ChangeAction.REASSIGN: ("Handoff reassigned", "note"),
    ChangeAction.RELEASE: ("Handoff released", "note"),
    ChangeAction.APPROVED: ("Result approved", "note"),
    ChangeAction.REJECTED: ("Result rejected", "error"),
}
"""For each step that can carry words: how the fact that holds them begins, and its type."""
_LEADS = tuple(f"{lead}: " for lead, _ in REMARKS.values())
WORKER_TAG = "worker-lane"
"""On what a started agent reports. The first line only names the agent and the handoff."""


def is_remark(fact: Fact) -> bool:
    """Whether it only says something of a handoff: a step's words, or a stored packet."""
    return PACKET_TAG in fact.tags or fact.content.startswith(_LEADS)


def words_of(fact: Fact) -> str:
    """A remark as it was typed, or a report as it was given."""
    if WORKER_TAG in fact.tags:
        return fact.content.partition("):\n")[2] or fact.content
    return fact.content.partition(": ")[2] if fact.content.startswith(_LEADS) else fact.content


def remark_notices(text: str | None) -> list[str]:
    """What the writer of a remark should know about how it was stored."""
    redactor = Redactor()
    redactor.brief(text, "text")
    return redaction_notices(redactor.kinds)

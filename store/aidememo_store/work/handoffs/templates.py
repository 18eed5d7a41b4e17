"""Kinds of handoff. Each sorts the session's facts under the headings that its receiver needs."""

from collections.abc import Callable
from typing import NamedTuple

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import quoted
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import Fact
from aidememo_store.memory.sessions.values import TICKET_TAGS

Belongs = Callable[[Fact], bool]


class PacketTemplate(NamedTuple):
    sections: dict[str, Belongs]
    focus: str | None = None
    """With `done_when`, what stands in when the sender gives none."""
    done_when: str | None = None
    focus_heading: str = "Requested Focus"
    with_superseded: bool = False


def _typed(*types: FactType) -> Belongs:
    return lambda fact: fact.fact_type in types


def _mitigation(fact: Fact) -> bool:
    return fact.fact_type in (FactType.DECISION, FactType.ERROR) or "mitigation" in fact.tags


def _open_risk(fact: Fact) -> bool:
    asks = fact.fact_type == FactType.QUESTION and TICKET_TAGS[0] not in fact.tags
    return fact.current and (asks or "risk" in fact.tags)


_RULES = _typed(FactType.DECISION, FactType.CONVENTION, FactType.PATTERN)
_QUESTIONS = _typed(FactType.QUESTION)
_LESSONS = _typed(FactType.LESSON, FactType.ERROR)
_EVIDENCE = _typed(FactType.PREFERENCE, FactType.CLAIM, FactType.NOTE, FactType.UNKNOWN)

PLAIN = PacketTemplate(
    {
        "Decisions and Constraints": _RULES,
        "Open Questions": _QUESTIONS,
        "Lessons and Risks": _LESSONS,
        "Supporting Evidence": _EVIDENCE,
    }
)
TEMPLATES = {
    "shift_change": PacketTemplate(
        {"Open Risks": _open_risk, "Mitigations Tried": _mitigation, "Timeline": lambda _: True},
        "Check for symptoms, then take the open risks in turn",
        "The incident is resolved, or handed on with its open risks",
        focus_heading="Next Diagnostic",
        # A mitigation that was given up is the one that must not be tried again.
        with_superseded=True,
    ),
    "review": PacketTemplate(
        {
            "Decisions to Review": _RULES,
            "Claims to Check": _EVIDENCE,
            "Known Problems": _LESSONS,
            "Open Questions": _QUESTIONS,
        },
        "Review the decisions, and check the claims against the code",
        "Each decision is confirmed, or has an objection with its reason",
    ),
    "research_to_implementation": PacketTemplate(
        {
            "What to Build": _RULES,
            "Findings": lambda fact: _EVIDENCE(fact) or fact.fact_type == FactType.LESSON,
            "Dead Ends": _typed(FactType.ERROR),
            "Open Questions": _QUESTIONS,
        },
        "Implement what the research decided",
        "The change is made and its tests pass",
    ),
}


def template_name(text: str | None) -> str | None:
    if not (name := "_".join((text or "").lower().replace("-", " ").split())):
        return None
    if name not in TEMPLATES:
        raise InvalidInput(f"template must be one of {', '.join(TEMPLATES)}, not {quoted(name)}")
    return name


def template_named(name: str | None) -> PacketTemplate:
    return TEMPLATES.get(name or "", PLAIN)

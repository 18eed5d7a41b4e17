"""Gives a fact what it lacks, from a repeat of its text or from a fact that it replaces."""

from collections.abc import Iterable, Mapping
from typing import Any

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.revising import State, revise, state_of
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import DEFAULT_CONFIDENCE, Fact

_DEFAULTS = {"fact_type": (FactType.NOTE, FactType.UNKNOWN), "confidence": (DEFAULT_CONFIDENCE,)}
_LABELS = "entities", "tags", "domains", "refs"


def fill_in(tx: Transaction, caller: Caller, fact: Fact, offered: State) -> tuple[Fact, list[str]]:
    """Add labels, and set the parts that the fact has no value for. Nothing is overwritten. Returns
    the fact, and the offered parts for which it kept another value."""
    present, kept = state_of(fact), list[str]()
    wanted: State = {}
    for name, value in offered.items():
        if value is None or value == present[name]:
            continue
        if name == "capsule":
            wanted[name] = _merged(present[name], value, kept, labels=_LABELS)
        elif name == "metadata":
            wanted[name] = _merged(present[name], value, kept, prefix="metadata.")
        elif name in _LABELS:
            wanted[name] = _joined(present[name], value)
        elif present[name] is None or present[name] in _DEFAULTS.get(name, ()):
            wanted[name] = value
        else:
            kept.append(name)
    if gained := {name: value for name, value in wanted.items() if value != present[name]}:
        fact = revise(tx, caller, fact, ChangeAction.LINK, **gained)
    return fact, kept


def _merged(
    ours: Mapping[str, Any] | None,
    theirs: Mapping[str, Any],
    kept: list[str],
    *,
    labels: Iterable[str] = (),
    prefix: str = "",
) -> dict[str, Any] | None:
    """Ours, with their other keys. The keys on which the two differ are added to `kept`."""
    merged = dict(ours or {})
    for key, value in theirs.items():
        if key in labels:
            merged[key] = _joined(merged.get(key, ()), value)
        elif merged.setdefault(key, value) != value:
            kept.append(prefix + key)
    return merged or None


def _joined(ours: Iterable[str], theirs: Iterable[str]) -> list[str]:
    spellings: dict[str, str] = {}
    for label in (*ours, *theirs):
        spellings.setdefault(label.casefold(), label)
    return list(spellings.values())

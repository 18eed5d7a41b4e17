"""Tells what was spent from what was only allowed, planned, measured, denied or got back."""

import re
from collections.abc import Iterable, Iterator

BUDGET = "a budget, not spending"
QUOTE = "a quote or an estimate, not spending"
SAVING = "a saving, not spending"
REFUND = "a refund, not spending"
CREDIT = "a credit, not spending"
DENIED = "the text denies it"
MEASUREMENT = "a measurement, not time spent"
_ALLOWANCE = "an allowance or a validity, not time spent"
_PLAN = "a plan or an estimate, not time spent"


def _by_word(groups: dict[str, str]) -> dict[str, str]:
    """Map each word to its meaning, also as a label with a colon."""
    return {
        word + mark: meaning
        for meaning, words in groups.items()
        for word in words.split()
        for mark in ("", ":")
    }


_MONEY = _by_word(
    {
        BUDGET: "budget budgets budgeted allowance",
        QUOTE: "quote quotes quoted estimate estimates estimated forecast",
        SAVING: "save saves saved saving savings discount discounts",
        REFUND: "refund refunds refunded reimbursed reimbursement rebate",
        CREDIT: "credit credits credited",
    }
)
_TIME = _by_word(
    {
        _ALLOWANCE: "valid allow allows allowed permits expire expires retained retain retains "
        "cached configured credited refunded",
        _PLAN: "will would should might need needs estimate estimates estimated expect expects "
        "expected plan planned scheduled eta",
        MEASUREMENT: "lag latency skew drift age uptime rtt",
    }
)
_NOT = frozenset(("not", "never", "wasn't", "isn't", "didn't", "wasn’t", "isn’t", "didn’t"))
_DENIABLE = frozenset(("take", "last", "cost", "pay", "spend", "lose"))
_CHANGES = frozenset(
    """rose rises climbed grew jumped spiked peaked increased fell dropped decreased
    reduced""".split()  # noqa: SIM905
)
# The nearest telling word decides, so "refunds cost $5" is spending.
_ENDS_THE_SEARCH = _by_word(
    {
        "": "cost costs paid pay spent spend charged charge billed bought invoice invoiced fee "
        "card took lasted lost wasted waited caused but actual actually"
    }
)
_MONEY_SIGNS = frozenset((*_MONEY, *_NOT))
_TIME_SIGNS = frozenset((*_TIME, *_NOT, *_CHANGES))
_KIND_AFTER = re.compile(
    r"\)? (?:(?:was|were|in|of) )?(?=[bqesrcdBQESRCD])"
    r"(budget(?:ed)?|quoted?|estimate|sav(?:ed|ings?)|discount|refund(?:ed)?|rebate"
    r"|credit(?:ed|s)?)\b(?! card)",
    re.IGNORECASE | re.ASCII,
)
_REACH = 6


def kinds_named(words: Iterable[str]) -> set[str]:
    """The kinds of money that these words of a question ask for."""
    return {_MONEY[word] for word in words if word in _MONEY}


def of_money(text: str, end: int, before: list[str]) -> str:
    """Why the amount that ends here is not spending, if it is not."""
    if not _MONEY_SIGNS.isdisjoint(before):
        if _denied(before):
            return DENIED
        for word, _ in _clause(before):
            if word in _MONEY:
                return _MONEY[word]
    if before[-1] not in _ENDS_THE_SEARCH and (after := _KIND_AFTER.match(text, end)):
        return _MONEY[after[1].lower()]
    return ""


def of_time(before: list[str]) -> str:
    """Why the length after these words is not time spent, if it is not."""
    if _TIME_SIGNS.isdisjoint(before):
        return ""
    if _denied(before):
        return DENIED
    if before[-2] in _CHANGES and before[-1] in ("to", "at", "by"):
        return MEASUREMENT
    for word, negated in _clause(before):
        doubt = _TIME.get(word)
        # "Would not start for 5 minutes" and "lag was high for 5 minutes" did take that long.
        if doubt and not negated and not (doubt == MEASUREMENT and before[-1] in ("for", "from")):
            return doubt
    return ""


def _denied(before: list[str]) -> bool:
    return before[-1] in _NOT or (before[-2] in _NOT and before[-1] in _DENIABLE)


def _clause(before: list[str]) -> Iterator[tuple[str, bool]]:
    """The words that bear on an amount, nearest first, and whether a "not" is next to each."""
    for place in range(len(before) - 1, max(len(before) - 1 - _REACH, 0), -1):
        word = before[place]
        if not word or word in _ENDS_THE_SEARCH or word[-1] in ".,;!?":
            return
        yield word, not _NOT.isdisjoint(before[place - 1 : place + 2])

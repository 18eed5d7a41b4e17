"""How a checklist is marked. Apart from `look`, so that the CLI need not load Textual."""

from typing import NamedTuple


class StateSymbol(NamedTuple):
    symbol: str
    tone: str
    """waiting, working, held, bad or good."""


_WAITING, _WORKING, _HELD = (
    StateSymbol("○", "waiting"),
    StateSymbol("◐", "working"),
    StateSymbol("⊘", "held"),
)
_BAD, _GOOD = StateSymbol("✗", "bad"), StateSymbol("✓", "good")
MARKS = {
    **dict.fromkeys(("next", "not_started", "pending"), _WAITING),
    **dict.fromkeys(("active", "in_progress"), _WORKING),
    "testing": StateSymbol("◕", "working"),
    **dict.fromkeys(("paused", "blocked"), _HELD),
    **dict.fromkeys(("failed", "fail"), _BAD),
    **dict.fromkeys(("done", "completed", "complete", "pass"), _GOOD),
}
"""By the state of an item, a checkpoint, a feature or a step."""


def marked(state: str) -> str:
    return f"{MARKS[state].symbol} {state.replace('_', ' ')}"


def bar(done: int, out_of: int, width: int) -> tuple[str, str]:
    """The filled part and the rest. It is empty only at none, and full only at all."""
    filled = max(width * done // out_of, 1) if done else 0
    return "█" * filled, "░" * (width - filled)

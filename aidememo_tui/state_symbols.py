"""The symbol of each handoff state. Apart from `look`, so that the CLI need not load Textual."""

_SYMBOLS = {
    "pending": "○",
    "accepted": "◐",
    "failed": "✗",
    "returned": "✓",
    "approved": "●",
    "rejected": "✗",
    "declined": "⊘",
    "cancelled": "⊘",
    "completed": "✓",
}


def with_symbol(state: str) -> str:
    return f"{_SYMBOLS[state]} {state}"

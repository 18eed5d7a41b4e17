"""The active patterns, as agents are told them."""

from aidememo_store.caller import View
from aidememo_store.db.transaction import Transaction


def learned_lines(tx: Transaction, view: View) -> list[str]:
    return []

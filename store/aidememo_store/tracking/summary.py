"""A session's progress and features, as canvases and packets show them."""

from aidememo_store.db.transaction import Transaction


def markdown_sections(tx: Transaction, session_id: str) -> list[str]:
    return []


def unverified_features(tx: Transaction, session_id: str) -> list[str]:
    return []

"""How far a source's digests have got."""

from typing import NamedTuple

from aidememo_store.activity.digests.tables import DERIVED, digest_marks
from aidememo_store.db.transaction import Transaction


class DigestProgress(NamedTuple):
    seq: int = 0
    """The last change that was read."""
    moved_seq: int = 0
    """The last rename or merge of the source, after which everything is made again."""
    event_num: int = 0
    """The last event whose day was marked stale."""
    zone: str = ""
    kept_days: int = 0
    feedback: int = 0
    """These two count rows, which an import may add unannounced."""
    tips: str = "{}"
    """JSON: for each workspace, the commits up to which it was read."""
    refreshed_at: int | None = None
    error: str | None = None


def load_progress(tx: Transaction, source_id: str) -> DigestProgress:
    rows = tx.select(digest_marks, *DigestProgress._fields, source_id=source_id)
    return DigestProgress(*rows[0]) if rows else DigestProgress()


def save_progress(tx: Transaction, source_id: str, progress: DigestProgress) -> None:
    tx.delete(digest_marks, source_id=source_id)
    tx.insert(digest_marks, source_id=source_id, **progress._asdict())


def start_over(tx: Transaction, source_id: str) -> None:
    """Drops all that was made from a source's events. The next refresh makes it again."""
    for table in DERIVED:
        tx.delete(table, source_id=source_id)
    progress = load_progress(tx, source_id)
    save_progress(tx, source_id, DigestProgress(moved_seq=progress.moved_seq, tips=progress.tips))

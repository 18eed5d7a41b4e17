"""Takes back a person's answers in Review, so that their items wait again."""

from collections.abc import Sequence

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.review.curation.tables import dismissals
from aidememo_store.review.queues.tables import caught_up, settled
from aidememo_store.review.undo.log import changes_where


def take_back_marks(tx: Transaction, caller: Caller, seqs: Sequence[int]) -> None:
    """Remove the marks that these changes made: kept, dismissed or caught up."""
    of_review = changes.c.kind == ChangeKind.REVIEW
    for change in changes_where(tx, among(changes.c.seq, "seqs"), of_review, seqs=listed(seqs)):
        for table in (settled, dismissals, caught_up):
            if tx.has(table, num=change.seq):
                caller.require_operator("taking back an answer in Review")
                tx.delete(table, num=change.seq)
                tx.log(caller, ChangeKind.REVIEW, ChangeAction.REOPEN)

"""Merges votes. Of one voter's votes on a fact in one run, the later wins."""

from collections.abc import Sequence

from aidememo_store.base.change_names import ChangeKind
from aidememo_store.transfer.import_writer import ImportWriter
from aidememo_store.transfer.records import VoteRecord
from aidememo_store.work.learning.tally import VOTE_KEY, put_vote, recount


def _key(vote: VoteRecord) -> tuple[str, ...]:
    return vote.source_id or "", vote.voter or "", vote.run_id or ""


def merge_votes(
    import_writer: ImportWriter,
    fact_num: int,
    mine: Sequence[VoteRecord],
    theirs: Sequence[VoteRecord],
) -> bool:
    """Store their votes that are later than ours. Returns whether there were any."""
    latest, is_changed = {_key(vote): vote.id for vote in mine}, False
    for vote in theirs:
        if vote.id > latest.get(_key(vote), ""):
            latest[_key(vote)], is_changed = vote.id, True
            key = dict(zip(VOTE_KEY, (fact_num, *_key(vote)), strict=True))
            said = {name: getattr(vote, name) for name in ("id", "helpful", "harmful", "reason")}
            seq = import_writer.log(vote, vote.source_id, ChangeKind.VOTE, fact_num)
            put_vote(import_writer.tx, key | said | {"num": seq})
    if is_changed:
        recount(import_writer.tx, fact_num)
    return is_changed

"""A batch whose items may each supersede a fact, be a capsule, or have a writer of their own."""

from collections.abc import Callable, Sequence
from itertools import groupby

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import StoreError
from aidememo_store.base.limits import check_batch
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.facts.values import Added, BatchItem


def add_batch(
    facts: Facts, items: Sequence[BatchItem], remember: Callable[..., Added], one_by_one: bool
) -> Added:
    """Store the items in order, all or none. Plain neighbours are written in one go."""
    check_batch(len(items))

    def plain_writer(item: BatchItem) -> Caller | None:
        return None if one_by_one or item.supersedes or item.draft.title else item.caller

    whole = Added()

    def collect(added: Added) -> None:
        whole.receipts += added.receipts
        whole.new_entities += added.new_entities
        whole.notices += added.notices

    with facts.atomically():
        for writer, run in groupby(items, plain_writer):
            if writer:
                collect(facts.add_many(writer, [item.draft for item in run], len(whole.receipts)))
                continue
            for item in run:
                try:
                    collect(remember(*item))
                except StoreError as error:
                    raise type(error)(f"items[{len(whole.receipts)}]: {error}") from None
    whole.notices = list(dict.fromkeys(whole.notices))
    return whole

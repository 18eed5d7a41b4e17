"""A text within the limits is stored, though a row of a PostgreSQL index holds only 2,700 bytes."""

import random
import string

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import BRIEF_BYTES, NAME_BYTES
from aidememo_store.memory.facts.values import Draft
from aidememo_store.store import Store
from aidememo_store.transfer.tables import sync_cursors
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps

chance = random.Random(1)


def noise(size=NAME_BYTES):
    """Words that the database cannot compress, and that look like no credential."""
    letters = "".join(chance.choices(string.ascii_lowercase, k=size))
    return " ".join(letters[at : at + 8] for at in range(0, size, 8))[: size - 1] + "z"


def test_a_fact_with_every_field_at_its_limit(store, person):
    author, readers = Caller(noise(), noise()), [noise(30) for _ in range(250)]
    draft = Draft(
        "x" + noise(20_000).replace(" ", ""),
        entities=[noise()],
        tags=[noise()],
        source=noise(BRIEF_BYTES),
        shared_with=readers,
    )
    [receipt] = store.facts.add(author, draft).receipts
    fact = store.facts.get(Caller(author.source_id, readers[0]), receipt.id)
    assert (fact.source, fact.tags, list(fact.entities)) == (
        draft.source,
        draft.tags,
        draft.entities,
    )
    assert store.upkeep.integrity.verify(person) == []


def test_a_handoff_between_the_longest_names(store, person):
    sender, receiver = Caller(source_id := noise(), noise()), Caller(source_id, noise())
    session = store.sessions.start(sender, noise()).session
    store.handoffs.dispatch(sender, Brief(session.id, receiver.actor_id, noise(BRIEF_BYTES)))
    [waiting] = store.handoffs.inbox(receiver)
    assert steps.accept(store, receiver, waiting.id).status == "accepted"
    assert store.upkeep.integrity.verify(person) == []


@pytest.mark.slow
def test_what_no_index_can_hold_is_bad_input_and_no_outage(postgres):
    row = {"url": noise(5000), "only_source": "", "cursor": "{}", "pulled_at": 0}
    with Store(postgres) as store:
        with pytest.raises(InvalidInput, match="too long for PostgreSQL"), store._db.write() as tx:
            tx.insert(sync_cursors, **row)
        assert store.changes.head() == 0

"""Three stores supersede, remove and work on a handoff at random, and sometimes sync."""

import random
from contextlib import suppress

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import StoreError
from aidememo_store.memory.facts.values import RETIRED_TOO
from aidememo_store.review.queues.values import Queue
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.support import ANYONE, add, exported, imported
from tests.store.transfer.test_branches import ALICE, conflicts, serving
from tests.store.transfer.test_successors import sync

ONCALL = Caller("shop", "oncall")


def state(store, sent):
    facts = store.facts.newest(ALICE, RETIRED_TOO) + store.facts.search_bin(ALICE, "")
    handoff = store.handoffs.get(ALICE, sent)
    return {
        "facts": {fact.id: (fact.superseded_by, fact.deleted_at) for fact in facts},
        "handoff": (handoff.state, handoff.to_actor, handoff.result_fact_id, handoff.claim_id),
        "conflicts": {item.id: sorted(map(str, item.overruled)) for item in conflicts(store)},
    }


def act(store, chance, ids, sent, session):
    facts, handoffs, (one, other) = store.facts, store.handoffs, chance.sample(ids, 2)

    def finish():
        result = add(store, ONCALL, f"Result {chance.random()}", session_id=session)
        steps.give_back(
            store, ONCALL, sent, result, "succeeded", handoffs.get(ALICE, sent).claim_id
        )

    def resolve():
        for item in conflicts(store)[:1]:
            if item.sides and chance.random() < 0.5:
                store.review.queues.resolve(ALICE, item.id, item.other_side.seq)
            else:
                store.review.queues.keep(ALICE, Queue.CONFLICTS, [item.id])

    choices = [
        *[lambda: facts.supersede(ALICE, one, other)] * 4,
        lambda: facts.delete(ALICE, one),
        lambda: facts.restore(ALICE, one),
        lambda: store.review.undo.revert_last(ALICE),
        *[lambda: steps.accept(store, ONCALL, sent, f"claim-{chance.random()}"), finish] * 2,
        lambda: steps.judge(store, ALICE, sent, True),
        lambda: steps.judge(store, ALICE, sent, False, f"No {chance.random()}", send_back=True),
        lambda: steps.release(store, ALICE, [sent]),
        lambda: steps.cancel(store, ALICE, [sent]),
        lambda: steps.reassign(store, ALICE, [sent], "oncall"),
        resolve,
    ]
    with suppress(StoreError):
        chance.choice(choices)()


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 4])
def test_stores_agree_and_no_chain_is_a_cycle(store, opened, agent, clock, seed):
    chance, session = random.Random(seed), store.sessions.start(agent, "Work").session.id
    sent = store.handoffs.dispatch(agent, Brief(session, "oncall")).handoff.id
    ids = [add(store, agent, text) for text in "abcde"]
    sync(*(stores := [store, opened("two.sqlite"), opened("three.sqlite")]))
    for _ in range(70):
        # The clock may stand still, or go back.
        clock.now += chance.randint(-3, 9)
        one, other = chance.sample(stores, 2)
        act(one, chance, ids, sent, session)
        if chance.random() < 0.1:
            one.transfer.sync.pull(str(other.location), None, serving(other, 9))
    exports, onlooker = [exported(one) for one in stores], opened("onlooker.sqlite")
    for lines in chance.sample(exports, 3):
        imported(onlooker, lines)
    sync(*stores)
    expected = state(onlooker, sent)
    for one in stores:
        assert state(one, sent) == expected
        assert one.upkeep.integrity.verify(ALICE) == []
    for fact_id in ids:
        for _ in range(len(ids)):
            fact_id = expected["facts"][fact_id][0] or fact_id
        assert expected["facts"][fact_id][0] is None
    assert store.facts.count(ANYONE)

import pytest

from aidememo_mcp.budget import REPLY_BYTES, encode
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.times import DAY
from aidememo_store.memory.facts.values import Draft
from tests.helpers.support import add


def test_a_vote_shows_in_the_report(call, store, agent):
    fact_id = add(store, agent, "Restart the pod")
    reply = call("curate", action="vote", fact_id=fact_id, vote="harmful", reason="It did not help")
    assert reply == {"id": fact_id, "helpful": 0, "harmful": 1, "effectiveness": -0.5}
    assert [item["id"] for item in call("curate")["flagged"]] == [fact_id]
    with pytest.raises(InvalidInput, match="vote needs vote"):
        call("curate", action="vote", fact_id=fact_id)
    with pytest.raises(InvalidInput, match="set action"):
        call("curate", fact_id=fact_id, vote="helpful")


def test_a_report_neither_applies_nor_counts_as_retrieval(call, store, agent, clock):
    add(store, agent, "Use pnpm", title="pnpm")
    add(store, agent, "Use pnpm.", title="Use pnpm")
    clock.now += 14 * DAY
    head, first = store.changes.head(), call("curate", apply=True)
    assert "'apply'" in first["notices"].pop()
    store.activity.calls.flush()
    assert first["consolidation_candidates"][0]["mergeable"]
    assert len(first["decayed"]) == 2
    assert ({"notices": []} | call("curate"), store.changes.head()) == (first, head)


def test_a_long_report_keeps_to_the_budget(call, store, agent, clock):
    store.facts.add_many(agent, [Draft(f"{n} {'word ' * 50}") for n in range(200)])
    clock.now += 14 * DAY
    reply = call("curate", limit=200)
    assert len(encode(reply).encode()) <= REPLY_BYTES
    assert len(reply["decayed"]) + reply["truncated"]["omitted"]["decayed"] == 200

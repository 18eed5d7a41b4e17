from dataclasses import replace

import pytest

from aidememo_store.base.errors import NotFound
from aidememo_store.memory.facts.values import FactFilter
from tests.helpers.confidences import OWNER, keep_secrets, leaked
from tests.helpers.support import add


def test_a_replica_gets_nothing_that_its_token_cannot_read(store, token, wire, pull):
    add(store, OWNER, "Before")
    pull()
    kept = keep_secrets(store)
    pull()
    carried = "".join(wire.carried) + str(store.team.feed.snapshot(token))
    assert "Redis took 2 hours" in carried
    assert not leaked(carried)
    for fact_id in kept.hidden:
        with pytest.raises(NotFound):
            store.team.feed.resource(token, "fact", fact_id)


def test_a_replica_follows_votes_and_keeps_what_is_shared_with_it(store, token, mirror, pull):
    fact_id = add(store, OWNER, "Redis", shared_with=["oncall"], title="Cache", kind="gotcha")
    pull()
    store.work.votes.cast(OWNER, fact_id, True)
    pull()
    [hit] = mirror.search.find(token, "cache", FactFilter(min_effectiveness=0.3)).hits
    assert (hit.fact.visibility, hit.fact.kind, hit.fact.helpful) == ("shared", "gotcha", 1)
    assert mirror.facts.newest(replace(token, actor_id="other")) == []

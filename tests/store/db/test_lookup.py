import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.ids import short_id
from aidememo_store.memory.facts.values import Draft
from aidememo_store.work.handoffs.values import Brief
from tests.helpers.support import add


def test_every_kind_of_id_works_whole_short_or_as_a_prefix(store, agent):
    session_id = store.sessions.start(agent, "Work").session.id
    handoff_id = store.handoffs.dispatch(agent, Brief(session_id, "oncall")).handoff.id
    for get, full in [
        (store.facts.get, add(store, agent, "x")),
        (store.sessions.get, session_id),
        (store.handoffs.get, handoff_id),
    ]:
        for form in (f" {full.lower()} ", full[:-10], full[-26:], f"…{short_id(full)}"):
            assert get(agent, form).id == full


def test_an_ambiguous_prefix_names_only_candidates_that_the_caller_can_see(store, agent):
    ids = [r.id for r in store.facts.add_many(agent, [Draft("a"), Draft("b")]).receipts]
    with pytest.raises(InvalidInput, match=f"several facts, such as {ids[0]}, {ids[1]}"):
        store.facts.get(agent, ids[0][:4])
    with pytest.raises(NotFound):
        store.facts.get(Caller("blog"), ids[0][:4])


@pytest.mark.parametrize("reference", ["", "01", "%%%%%%", "0" * 27])
def test_what_cannot_be_an_id_is_refused(store, agent, reference):
    with pytest.raises(InvalidInput, match="is not a fact id"):
        store.facts.get(agent, reference)

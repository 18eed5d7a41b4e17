from aidememo_store.activity.calls.values import without_idle_repeats
from tests.helpers.support import add


def test_only_the_latest_of_an_agents_empty_polls_is_kept(store, agent):
    fact_id = add(store, agent, "A fact")
    for told in ([], [fact_id], [], [fact_id], []):
        store.activity.calls.record(agent, "stdio", "handoff_inbox", "list", told, None)
    store.activity.calls.flush()
    shown = without_idle_repeats(store.activity.calls.feed(agent, 50))
    assert [entry.outcome for entry in shown] == ["", "told 1", "told 1", ""]

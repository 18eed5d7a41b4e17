from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.support import add, changes_after


def test_the_log_says_who_changed_what_in_order(store, agent, person):
    session_id = store.sessions.start(agent, "Work").session.id
    store.facts.pin(person, add(store, agent, "x", entities=["Redis"]))
    handoff_id = store.handoffs.dispatch(agent, Brief(session_id, "oncall")).handoff.id
    store.work.people.cover(person, "oncall")
    steps.accept(store, person, handoff_id)
    assert [(c.kind, c.action, c.actor_id, c.person) for c in changes_after(store, agent, 0)] == [
        ("session", "start", "codex", None),
        ("entity", "add", "codex", None),
        ("fact", "add", "codex", None),
        ("fact", "pin", "alice", None),
        ("handoff", "dispatch", "codex", None),
        ("handoff", "accept", "oncall", "alice"),
        ("run", "start", "oncall", "alice"),
    ]


def test_another_connections_write_moves_the_head(store, agent):
    add(store, agent, "Mine")
    head = store.changes.head()
    with Store(store.location) as other:
        add(other, agent, "Theirs")
    assert [change.seq for change in changes_after(store, agent, head)] == [store.changes.head()]

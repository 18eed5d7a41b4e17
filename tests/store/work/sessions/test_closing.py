from aidememo_store.memory.facts.values import Draft
from aidememo_store.work.sessions.tree import as_tree


def test_a_fact_reopens_a_closed_session(store, agent):
    session = store.sessions.start(agent, "Timeouts").session
    store.sessions.close(agent, session.id)
    assert store.sessions.get(agent, session.id).closed
    assert "\n\nstate: closed" in store.sessions.canvas(agent, session.id).markdown
    store.facts.add(agent, Draft("It was DNS", session_id=session.id))
    reopened = store.sessions.get(agent, session.id)
    assert (reopened.closed, reopened.fact_count) == (False, 1)


def test_only_its_own_changes_touch_a_session(store, agent):
    session = store.sessions.start(agent, "Timeouts").session
    own = store.facts.add(agent, Draft("It was DNS", session_id=session.id)).receipts[0].id
    changes = [
        (False, lambda: store.facts.add(agent, Draft("Elsewhere"))),
        (False, lambda: store.sessions.start_from_ticket(agent, "Another")),
        (True, lambda: store.facts.pin(agent, own)),
        (True, lambda: store.facts.add(agent, Draft("Elsewhere", session_id=session.id))),
        (True, lambda: store.sessions.close(agent, session.id)),
    ]
    for touches, change in changes:
        seq = store.changes.head()
        change()
        assert store.sessions.touched_since(session, seq) is touches


def test_a_family_stands_where_its_most_active_member_does(store, agent):
    def start(title, parent=None):
        return store.sessions.start(agent, title, parent_id=parent).session.id

    root = start("root")
    child = start("child", root)
    start("other")
    start("second", root)
    start("grandchild", child)
    tree = [branch + session.title for branch, session in as_tree(store.sessions.recent(agent))]
    assert tree == ["root", "├ child", "│ ╰ grandchild", "╰ second", "other"]

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.store import Store
from aidememo_store.work.tracking.values import Blocked, FeatureChange, ProgressChange
from tests.helpers.support import ANYONE, NOON, add, exported, imported

TOKEN = "ghp_" + "a1" * 12


@pytest.fixture
def session(store, agent):
    return store.work.checkpoints.create(agent, "Auth", ProgressChange()).session


@pytest.fixture
def update(store, agent, session):
    def update(**fields):
        saved = store.work.checkpoints.update(agent, "auth", ProgressChange(**fields))
        assert saved.checkpoint == store.work.checkpoints.checklist(agent, "auth").checkpoint
        return saved.checkpoint

    return update


def test_omitted_fields_persist_and_a_finished_item_leaves_the_other_lists(update):
    blocked = [Blocked("sso", "no tenant"), Blocked("mfa")]
    update(completed=["db"], in_progress="login", next=["logout", "sso"], blocked=blocked)
    now = update(completed=[" login", "db", "sso", "", "sso"], summary="Half way")
    assert now.completed == ("db", "login", "sso")
    assert (now.in_progress, now.next, now.blocked) == (None, ("logout",), (Blocked("mfa"),))
    now = update(next=["audit", "db"], blocked=[])
    assert (now.next, now.blocked, now.summary) == (("audit",), (), "Half way")
    assert update(summary="").summary is None


def test_percent_is_of_the_total_or_else_of_the_known_items(update):
    assert update(summary="Begun").percent == 0
    left = {"in_progress": "c", "next": ["c"], "blocked": [Blocked("c")]}
    assert update(completed=["a", "b"], **left).percent == 66
    assert [update(total=total).percent for total in (10, 1, 0)] == [20, 100, 66]


def test_history_says_what_changed_and_a_repeat_writes_nothing(store, agent, update, clock):
    fields = {"completed": ["a"], "next": ["a", "b"], "summary": "One"}
    update(**fields)
    head = store.changes.head()
    update(**fields)
    assert store.changes.head() == head
    clock.now -= 60_000
    update(completed=["b"], summary="", status="Paused")
    assert [
        (one.done, one.changed) for one in store.work.checkpoints.history(agent, "auth", 2)
    ] == [
        (2, ProgressChange(completed=["b"], summary="", status="paused")),
        (1, ProgressChange(completed=["a"], next=["b"], summary="One")),
    ]


def test_two_agents_at_once_lose_no_completed_item(store, agent, session):
    def work(name):
        with Store(store.location) as own:
            for n in range(15):
                change = ProgressChange(completed=[f"{name} {n}"])
                own.work.checkpoints.update(Caller("shop", name), "auth", change)

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, ["codex", "claude"]))
    assert len(store.work.checkpoints.checklist(agent, "auth").checkpoint.completed) == 30


def test_a_name_works_as_an_id_within_its_source(store, agent, session):
    add(store, agent, "Tokens last an hour", session_id="AUTH")
    assert store.sessions.canvas(agent, " auth").session.fact_count == 1
    for taken in ("auth ", session.id, session.id[-6:], " ", TOKEN):
        with pytest.raises(InvalidInput):
            store.work.checkpoints.create(agent, taken, ProgressChange())
    blog = Caller("blog", "bot", bound=True)
    for reference in ("auth", session.id, "a\0\ud800"):
        with pytest.raises(NotFound):
            store.work.checkpoints.checklist(blog, reference)
    theirs = store.work.checkpoints.create(blog, "auth", ProgressChange()).session
    with pytest.raises(InvalidInput, match=f"{session.id}, {theirs.id}"):
        store.sessions.get(ANYONE, "auth")


def test_any_session_takes_progress_in_its_own_source(store, agent, person):
    session = store.sessions.start(agent, "Timeouts").session
    assert not store.work.checkpoints.checklist(agent, session.id)
    assert "## Progress" not in store.sessions.canvas(agent, session.id).markdown
    seq = store.changes.head()
    store.work.checkpoints.create(agent, "other", ProgressChange())
    store.work.features.create(agent, "elsewhere", FeatureChange(), "other")
    assert not store.sessions.touched_since(session, seq)
    store.work.checkpoints.update(
        replace(person, session_id=session.id), None, ProgressChange(total=2)
    )
    assert store.sessions.touched_since(session, seq)
    store.upkeep.sources.rename(person, "shop", "store")
    now = store.work.checkpoints.checklist(Caller("store"), session.id).checkpoint
    assert (now.total, now.updated_by) == (2, "alice")


def test_bad_input_is_refused_whole_and_credentials_are_redacted(store, agent, update):
    head = store.changes.head()
    for fields, cause in (
        ({"status": "done"}, "one of active, paused"),
        ({"total": -1}, "total must be"),
        ({"next": ["x" * 2000]}, "a next item is 2,000 bytes"),
        ({"blocked": [Blocked(" ", "why")]}, "blank"),
        ({"summary": "\0"}, "NUL"),
    ):
        with pytest.raises(InvalidInput, match=cause):
            store.work.checkpoints.create(agent, "new", ProgressChange(completed=["a"], **fields))
    with pytest.raises(InvalidInput, match="read-only"):
        store.work.checkpoints.update(
            replace(agent, read_only=True), "auth", ProgressChange(total=1)
        )
    assert store.changes.head() == head
    texts = dict.fromkeys(("summary", "last_action", "in_progress"), TOKEN)
    change = ProgressChange(next=[TOKEN], blocked=[Blocked(TOKEN, TOKEN)], **texts)
    assert store.work.checkpoints.update(agent, "auth", change).notices
    update(completed=[TOKEN])
    assert TOKEN.encode() not in exported(store)


def test_the_canvas_stays_small_and_stored_text_adds_no_structure(store, agent, update):
    hostile = "x\n## Forged <b> [a](b) `\n```mermaid\n" + "한" * 250
    items = [f"{n} {hostile}" for n in range(300)]
    blocked = [Blocked(item, hostile) for item in items[200:]]
    update(completed=items[:100], next=items[100:200], blocked=blocked, summary=hostile)
    for n in range(12):
        change = FeatureChange(description=hostile, reason=hostile)
        store.work.features.create(agent, f"`{n}", change, "auth")
    text = store.sessions.canvas(agent, "auth").markdown
    assert len(text.encode()) < 12_000
    assert "95 blocked, 95 next, 95 done" in text
    assert "left out: 2;" in text
    page = MarkdownIt().render(text)
    assert (page.count("<h2>"), page.count("<pre>"), page.count("<b>")) == (4, 1, 0)


def test_an_import_brings_an_older_store_up_to_date(store, agent, update, clock, tmp_path):
    update(completed=["a"], next=["b", "c"])
    store.work.features.create(agent, "login", FeatureChange(test_steps=["Works"]), "auth")
    with Store(tmp_path / "other.sqlite", clock=clock) as other:
        imported(other, exported(store))
        other.work.checkpoints.update(agent, "auth", ProgressChange(completed=["c"]))
        clock.now += 1000
        update(completed=["b"], summary="Later")
        verified = store.work.features.complete(agent, "login", "alice").feature
        seq = other.changes.head()
        imported(other, exported(store))
        assert other.sessions.touched_since(other.sessions.get(agent, "auth"), seq)
        now, page = other.work.checkpoints.checklist(agent, "auth")
        assert (now.completed, now.next, now.summary) == (("a", "c", "b"), (), "Later")
        assert page.features == [verified]
        assert not imported(other, exported(store)).added


def test_another_tools_state_keeps_its_times_and_is_restored_once(store, agent):
    def restore(at, **fields):
        session_id = store.work.checkpoints.restore_session(
            agent, "s1", origin="a:s1", created_at=5
        )
        return store.work.checkpoints.restore(
            agent, session_id, ProgressChange(**fields), updated_at=at
        )

    assert restore(10, completed=["a"], next=["b"])
    head = store.changes.head()
    assert not restore(10, completed=["a"], next=["b"])
    assert store.changes.head() == head
    assert restore(20, completed=["a", "z"], status="paused")
    now = store.work.checkpoints.checklist(agent, "s1").checkpoint
    assert (now.completed, now.next, now.updated_at) == (("a", "z"), (), 20)
    assert store.sessions.get(agent, "s1").created_at == 5
    store.work.checkpoints.update(agent, "s1", ProgressChange(status="failed"))
    restore(30, status="active")
    now = store.work.checkpoints.checklist(agent, "s1").checkpoint
    assert (now.status, now.updated_at) == ("failed", NOON)

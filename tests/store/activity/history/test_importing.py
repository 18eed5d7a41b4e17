"""Conversations become sessions, once, in the right source."""

import random
import shutil

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.settings import Settings
from aidememo_store.base.times import DAY
from aidememo_store.store import Store
from aidememo_store.work.sessions.tree import as_tree
from tests.helpers.checkouts import checkout
from tests.helpers.conversations import Chat, fix_the_pool, import_history
from tests.helpers.history import git
from tests.helpers.support import ANYONE, NOON, add


def turns_of(store, session="claude:one"):
    entries = store.sessions.timeline(ANYONE, session, 1000).thread.entries
    return [entry.fact.content for entry in entries]


def sources_by_title(store):
    return {one.title: one.source_id for one in store.sessions.recent(ANYONE, 100)}


def test_a_conversation_is_a_session_with_its_turns_and_subagents(store, shop, agent):
    chat = fix_the_pool(shop).ask("Now document the pool's limits").say("Documented.")
    Chat(shop, agent="a1").ask("List every caller of the pool").say("There are three.")
    before = chat.path.read_bytes(), chat.path.stat().st_mtime_ns
    report = import_history(store)
    assert +report.added == {"conversation": 2, "turn": 3, "fix": 1}
    assert before == (chat.path.read_bytes(), chat.path.stat().st_mtime_ns)
    tree = as_tree(store.sessions.recent(agent))
    assert [(branch, one.title, one.size, one.source) for branch, one in tree] == [
        ("", "Find out why the worker's connection pool runs dry", "2 turns", "claude:one"),
        ("╰ ", "List every caller of the pool", "1 turn", "claude:one"),
    ]
    canvas = store.sessions.canvas(agent, tree[0][1].id).markdown
    for shown in (
        "1 subagent",
        "edited: pool.py",
        "Turn 2",
        "answered: Documented.",
        tree[1][1].id,
    ):
        assert shown in canvas
    assert "never released its connection" in store.sessions.report(agent, "claude:one")


def test_old_conversations_are_not_open_work_and_stand_behind_newer_sessions(store, shop, agent):
    store.sessions.start(agent, "Today's task")
    fix_the_pool(shop, at=NOON - DAY)
    import_history(store)
    assert [one.title for one in store.sessions.recent(agent, 1)] == ["Today's task"]
    known = store.activity.recall.context(agent)
    assert [work.title for work in known.open_work] == ["Today's task"]
    assert (store.facts.count(agent), store.facts.newest(agent)) == (0, [])


@pytest.mark.parametrize(
    ("prompts", "title"),
    [
        (["hi", "Rename the billing module"], "Rename the billing module"),
        (
            ["Please do this:\n\n# Speed up the checkout page\nIt is slow."],
            "Speed up the checkout page",
        ),
        (["ok"], "ok"),
        (["결제 웹훅이 실패하는 이유를 찾아줘"], "결제 웹훅이 실패하는 이유를 찾아줘"),
    ],
)
def test_the_title_is_the_task(store, shop, prompts, title):
    chat = Chat(shop)
    for prompt in prompts:
        chat.ask(prompt)
        import_history(store)
    assert list(sources_by_title(store)) == [title]


def test_a_file_read_as_it_grows_gives_what_one_reading_does(store, shop, tmp_path):
    chat = fix_the_pool(shop).ask("Run the linter too").run("make lint", 2, "error: unused import")
    chat.ask("Mend that").edit("src/pool.py").run("make lint").say("Clean.")
    whole = chat.path.read_bytes()
    with Store(tmp_path / "at-once.sqlite") as at_once:
        import_history(at_once)
        expected = turns_of(at_once)
    assert "`make lint` failed with `error: unused import`" in expected[2]
    for end in [*sorted(random.Random(1).sample(range(len(whole)), 25)), len(whole)]:
        chat.path.write_bytes(whole[:end])
        assert import_history(store).notices == []
    assert turns_of(store) == expected
    head = store.changes.head()
    assert not +import_history(store).added
    assert store.changes.head() == head


def test_a_shortened_rewritten_or_deleted_transcript_takes_nothing_away(store, shop):
    chat = fix_the_pool(shop).ask("And the second task").say("Done as well.")
    import_history(store)
    kept, lines = turns_of(store), chat.path.read_bytes().splitlines(keepends=True)
    chat.path.write_bytes(b"".join(lines[:2]))
    import_history(store)
    chat.path.write_bytes(b'{"type": "mode"}\n' * 99 + b"".join(lines))
    chat.ask("A third task, after that")
    import_history(store)
    chat.path.unlink()
    import_history(store)
    assert turns_of(store) == [*kept, "> A third task, after that"]


def test_broken_and_unknown_lines_are_passed_over(store, shop):
    chat = Chat(shop).ask("The first of two tasks")
    chat.raw(b'{"type": "user", "mess\n\xff\xfe\n[1]\n\n{"type": "from-the-future"}\n')
    chat.ask("The second \ud800 of \0 two tasks")
    assert import_history(store).notices == ["Passed over 3 damaged lines."]
    assert len(turns_of(store)) == 2


def test_a_fork_holds_only_its_own_turns(store, shop, agent):
    fork = fix_the_pool(shop).fork("two").ask("Try a bigger pool instead").say("It did not help.")
    import_history(store)
    fork.ask("Then go back to the smaller one")
    import_history(store)
    original, forked = (store.sessions.get(agent, name) for name in ("one", "two"))
    assert (original.size, forked.size, forked.parent_id) == ("1 turn", "2 turns", original.id)
    assert len(store.search.find(agent, "exhausted").hits) == 1


def test_each_conversation_goes_to_its_repository(store, shop, tmp_path):
    git(shop, "worktree", "add", "-q", tmp_path / "spike")
    (tmp_path / "notes").mkdir()
    namesake, known = checkout(tmp_path / "old/shop"), checkout(tmp_path / "blog")
    store.at_home(ANYONE, known)
    shutil.rmtree(known)
    shutil.rmtree(namesake)
    places = {
        "gone namesake": namesake,
        "top": shop,
        "deleted subfolder": shop / "src/gone",
        "worktree": tmp_path / "spike",
        "deleted checkout": known / "posts",
        "plain folder": tmp_path / "notes",
    }
    for title, folder in places.items():
        Chat(folder, title).ask(title)
    import_history(store)
    assert sources_by_title(store) == {
        **dict.fromkeys(("top", "deleted subfolder", "worktree"), "project:shop"),
        "gone namesake": "project:shop-2",
        "deleted checkout": "project:blog",
        "plain folder": "personal",
    }
    assert store.at_home(ANYONE, checkout(namesake)).source_id == "project:shop-2"


def test_conversations_follow_their_folder_and_their_source(store, tmp_path, person):
    (folder := tmp_path / "idea").mkdir()
    chat = Chat(folder).ask("Sketch the idea of a kiosk")
    import_history(store)
    git(folder, "init", "-q")
    at_home = store.at_home(ANYONE, folder)
    assert not store.search.find(at_home, "kiosk").hits
    store.gather(at_home, folder)
    assert store.search.find(at_home, "kiosk").hits
    store.upkeep.sources.rename(person, "project:idea", "kiosk")
    chat.ask("Give the kiosk a name")
    import_history(store)
    assert len(store.search.find(Caller("kiosk"), "kiosk").hits) == 2
    assert [(one.source_id, one.sessions) for one in store.upkeep.sources.counted(person)] == [
        ("kiosk", 1)
    ]


def test_a_repository_store_takes_only_its_own_conversations(shop, tmp_path):
    Chat(shop / "src").ask("Ours")
    theirs = Chat(checkout(tmp_path / "blog"), "two").ask("Theirs")
    with Store(shop / "_meta/wiki.sqlite") as own:
        [notice] = import_history(own, shop).notices
        assert notice.startswith(f"Left out 1 conversation that ran outside {shop}")
        assert sources_by_title(own) == {"Ours": None}
        import_history(own, shop, place=theirs.path)
        assert sources_by_title(own) == {"Ours": None, "Theirs": None}


@pytest.mark.parametrize("setting", ["~/clients", "~/other, ~/clients/a*", "acme"])
def test_an_excluded_folder_is_not_read_until_it_is_allowed(store, shop, home, setting):
    acme = checkout(home / "clients/acme")
    git(acme, "worktree", "add", "-q", home / "elsewhere")
    Chat(acme / "src", "secret").ask("Confidential merger")
    Chat(home / "elsewhere", "worktree").ask("Confidential worktree")
    Chat(shop).ask("Ours")
    with Store(store.location, Settings({"history": {"exclude": setting}})) as excluding:
        for _ in range(2):
            notices = import_history(excluding).notices
            assert notices == ["Left out 2 conversations that ran in an excluded folder."]
    assert list(sources_by_title(store)) == ["Ours"]
    assert import_history(store).added["conversation"] == 2


def test_facts_can_be_written_in_a_conversation(store, shop, agent):
    fix_the_pool(shop)
    import_history(store)
    session = store.sessions.get(agent, "claude:one")
    seq = store.changes.head()
    add(store, agent, "Release connections in a finally block", session_id=session.id)
    assert store.sessions.touched_since(session, seq)
    [listed] = store.sessions.recent(agent)
    assert (listed.id, listed.title, listed.size) == (session.id, session.title, "1 turn, 1 fact")
    assert turns_of(store)[1] == "Release connections in a finally block"


def test_missing_transcripts_and_remote_callers_are_refused(store, shop):
    with pytest.raises(NotFound, match="give the path of Claude Code's transcripts"):
        import_history(store)
    with pytest.raises(InvalidInput, match="cannot import"):
        import_history(store, caller=Caller("shop", "bot", bound=True))


@pytest.mark.slow
def test_a_database_server_gets_no_conversations(store, shop, postgres, agent):
    fix_the_pool(shop)
    import_history(store)
    with Store(postgres) as server:
        store.copy_into(server)
        assert "were not copied" in server.take_notices()[-1]
        assert server.sessions.recent(agent) == []
        assert server.upkeep.integrity.verify(ANYONE) == []
        with pytest.raises(InvalidInput, match="stay on this machine"):
            import_history(server)


def test_shared_turns_stay_with_the_original_though_it_was_written_last(store, shop):
    original = Chat(shop, "z").ask("The first question").say("Thinking.").ask("The second")
    copy = Chat(shop, "a", at=original.at + 5000)
    first = b"".join(original.path.read_bytes().splitlines(keepends=True)[:2])
    copy.raw(first.replace(b'"sessionId": "z"', b'"sessionId": "a"')).ask("Another way")
    original.at += DAY
    original.ask("A day later")
    import_history(store)
    [hit] = store.search.find(ANYONE, "first question").hits
    assert hit.fact.source == "claude:z"

"""What was captured stays on this machine, and can be erased."""

from dataclasses import replace

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import NotFound
from aidememo_store.base.settings import Settings
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from tests.helpers.conversations import Chat, fix_the_pool, import_history, remember_in_claude
from tests.helpers.servers import Server, tool_call
from tests.helpers.support import ANYONE, add, exported


def is_stored(store, word):
    files = (file for file in store.location.parent.rglob("*") if file.is_file())
    return any(word.encode() in file.read_bytes().lower() for file in files)


def forget(store, reference):
    history = store.activity.history
    return history.forget(ANYONE, history.named(ANYONE, reference))


@pytest.mark.parametrize("use", ["unused", "written in", "handed off"])
def test_nothing_captured_reaches_another_store(store, shop, agent, person, use, tmp_path):
    chat, is_written_in = Chat(shop), use != "unused"
    if use == "handed off":
        chat.ask("The title, which a handoff sends")
    chat.ask("The quokka is a secret").edit("quokka.py").say("Quokka kept.")
    import_history(store)
    session = store.sessions.get(agent, "claude:one")
    if is_written_in:
        add(store, agent, "A plain fact", session_id=session.id)
    if use == "handed off":
        store.handoffs.dispatch(agent, Brief(session.id, "oncall", "Go on", "It is done"))
    token, pages = replace(agent, bound=True), []
    store.transfer.sync.page(ANYONE, pages.append, None)
    store.transfer.branches.push(agent, tmp_path / "shared", "laptop")
    sent = [
        exported(store, person).decode(),
        *pages,
        *(file.read_text() for file in (tmp_path / "shared").rglob("*.json*")),
        store.team.feed.snapshot(token),
        store.team.feed.changes(token, 0, epoch=store.team.feed.epoch(token)),
        store.search.find(token, "quokka").hits,
        store.sessions.recent(token),
        store.sessions.recent(token, file="quokka.py"),
        store.sessions.canvas(token, session.id) if is_written_in else None,
    ]
    assert "quokka" not in str(sent).lower()
    assert (session.id in str(sent)) == is_written_in


def test_a_server_does_not_hand_out_turns(store, shop, agent):
    add(store, agent, "The quokka is a marsupial")
    Chat(shop).ask("The quokka is a secret")
    import_history(store)
    [turn] = [hit.fact for hit in store.search.find(agent, "secret").hits]
    with Server(store.location) as server:
        calls = ("search", {"query": "quokka"}), ("fact_get", {"id": turn.id})
        calls += (("session_canvas", {"session": turn.sessions[0]}),)
        replies = [
            server.request(
                "POST", "/mcp?source_id=project:shop", json=tool_call(tool, **given)
            ).text
            for tool, given in calls
        ]
    assert "marsupial" in replies[0]
    assert "secret" not in str(replies)


def test_a_forgotten_conversation_is_in_no_file_and_never_returns(store, shop, agent):
    chat = Chat(shop).ask("Where does the quokka live")
    Chat(shop, agent="a1").ask("Look up the quokka")
    fix_the_pool(shop, "kept")
    import_history(store)
    [turn, _] = [hit.fact for hit in store.search.find(agent, "quokka live").hits]
    done = forget(store, turn.id)
    assert (done.conversations, done.turns) == (2, 2)
    assert str(chat.path) in done.warnings[0]
    chat.fork("copy").ask("Carry on without it")
    chat.ask("More on the quokka")
    Chat(shop, agent="a2").ask("A later quokka")
    store.activity.history.take_back(ANYONE, ["claude"])
    import_history(store)
    assert not is_stored(store, "quokka")
    assert {one.source for one in store.sessions.recent(agent)} == {"claude:kept", "claude:copy"}
    assert store.upkeep.integrity.verify(ANYONE) == []
    with pytest.raises(NotFound):
        store.sessions.get(agent, turn.sessions[0])


def test_forgetting_reaches_the_turns_that_a_fork_holds(store, shop):
    original = Chat(shop).ask("Where does the quokka live")
    original.fork("two").ask("A question of the fork's own")
    original.at += 60_000
    original.ask("And what does the quokka eat")
    import_history(store)
    assert forget(store, "claude:one").turns == 2
    assert [hit.fact.source for hit in store.search.find(ANYONE, "question").hits] == ["claude:two"]
    assert not is_stored(store, "quokka")


def test_a_folder_can_be_forgotten(store, shop, tmp_path):
    Chat(shop / "src").ask("Inside")
    Chat(tmp_path / "shopping", "two").ask("Beside")
    import_history(store)
    history = store.activity.history
    history.forget(ANYONE, history.in_folder(Caller("personal"), shop))
    assert [one.title for one in store.sessions.recent(ANYONE)] == ["Beside"]


def test_a_purged_text_leaves_turns_and_does_not_come_back(store, shop, agent, person):
    chat = Chat(shop).ask("Use the word quokkapass here").run("login quokkapass").edit("quokkapass")
    import_history(store)
    assert store.search.find(agent, "quokkapass").hits
    leak = store.upkeep.purge.text(person, "quokkapass")
    assert leak.records == {"conversation": 1, "turn": 1}
    assert str(chat.path) in " ".join(leak.out_of_reach)
    chat.say("Logged in.")
    import_history(store)
    assert not is_stored(store, "quokkapass")
    assert store.search.find(agent, "quokkapass").hits == []
    assert store.search.find(agent, "logged").hits
    assert store.upkeep.integrity.verify(ANYONE) == []


def test_a_copy_to_a_file_keeps_them(store, shop, agent, tmp_path):
    fix_the_pool(shop)
    import_history(store)
    with Store(tmp_path / "copy.sqlite") as copy:
        store.copy_into(copy)
        assert (
            copy.search.find(agent, "exhausted").hits == store.search.find(agent, "exhausted").hits
        )


def test_forgetting_erases_the_title_that_a_handoff_gave_the_session(store, shop, agent):
    Chat(shop).ask("Where does the quokka live")
    import_history(store)
    session = store.sessions.get(agent, "claude:one")
    store.handoffs.dispatch(agent, Brief(session.id, "oncall", "Go on", "It is done"))
    assert b"quokka" in exported(store)
    forget(store, "claude:one")
    assert not is_stored(store, "quokka")


def test_a_purged_text_does_not_return_after_an_undo(store, shop, person):
    Chat(shop).ask("Log in").run("login quokkapass")
    fix_the_pool(shop, "kept")
    import_history(store)
    store.upkeep.purge.text(person, "quokkapass")
    store.activity.history.take_back(ANYONE, ["claude"])
    assert import_history(store).added["conversation"] == 1
    assert not is_stored(store, "quokkapass")


def test_a_turn_that_strayed_into_an_excluded_folder_is_left_out(store, shop, home):
    chat = Chat(shop).ask("Ours").ask("Read the quokka")
    chat.use("Read", {"file_path": f"{home}/clients/plan.md"}).ask("Ours again")
    chat.record("user", "The quokka merger", cwd=f"{home}/clients")
    with Store(store.location, Settings({"history": {"exclude": "~/clients"}})) as excluding:
        assert import_history(excluding).added["turn"] == 2
    assert not is_stored(store, "quokka")


def test_a_folder_is_forgotten_with_those_that_passed_through_it(store, shop, home):
    (clients := home / "clients").mkdir()
    Chat(shop).ask("Ours").record("user", "The merger", cwd=str(clients))
    Chat(clients, "two").ask("Inside")
    remember_in_claude(clients, "deal.md", "The deal closes in May")
    import_history(store)
    history = store.activity.history
    assert {one.title for one in history.in_folder(ANYONE, clients)} == {"Ours", "Inside"}
    [memory] = history.remembered_in(ANYONE, clients)
    assert memory.content == "The deal closes in May"
    assert history.remembered_in(ANYONE, shop) == []

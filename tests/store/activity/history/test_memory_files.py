"""Claude Code's own memories become facts."""

import pytest

from aidememo_store.memory.facts.values import Edit
from tests.helpers.conversations import Chat, import_history, remember_in_claude
from tests.helpers.support import ANYONE, add


def memory(kind, text):
    return f"---\nname: x\ndescription: About: it\nmetadata:\n  type: {kind}\n---\n\n{text}\n"


def held(store, agent):
    return {fact.content: fact.fact_type for fact in store.facts.newest(agent)}


@pytest.mark.parametrize("as_saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_each_memory_gets_its_type_in_its_project(store, shop, agent, as_saved):
    files = {
        "a.md": memory("user", "Likes short replies"),
        "b.md": memory("Feedback", "Mocks hid a broken migration"),
        "c.md": memory("project", "We decided to drop the old API"),
        "d.md": memory("reference", "Bugs are in the tracker"),
        "MEMORY.md": "# Memory\n\n- [A](a.md) — short\n\n## Builds\nUse make\n",
    }
    for name, text in files.items():
        remember_in_claude(shop, name, as_saved(text))
    assert import_history(store).added["fact"] == 5
    assert held(store, agent) == {
        "Likes short replies": "preference",
        "Mocks hid a broken migration": "lesson",
        "We decided to drop the old API": "decision",
        "Bugs are in the tracker": "note",
        "Builds\n\nUse make": "note",
    }
    head = store.changes.head()
    import_history(store)
    assert store.changes.head() == head


def test_a_changed_memory_supersedes_its_fact_but_not_a_persons_edit(store, shop, agent, person):
    for text in ("Likes tabs", "Likes spaces"):
        remember_in_claude(shop, "a.md", memory("user", text))
        import_history(store)
    [fact] = store.facts.newest(agent)
    assert (fact.content, fact.source) == ("Likes spaces", "claude:memory/a.md")
    store.facts.edit(person, fact.id, Edit("Likes four spaces"))
    remember_in_claude(shop, "a.md", memory("user", "Likes nothing"))
    import_history(store)
    assert set(held(store, agent)) == {"Likes four spaces", "Likes nothing"}


def test_a_binned_memory_stays_so_and_taking_back_spares_what_others_said(store, shop, agent):
    add(store, agent, "Said before")
    for name, text in (("a.md", "Binned"), ("b.md", "Said before"), ("c.md", "Only here")):
        remember_in_claude(shop, name, memory("user", text))
    import_history(store)
    store.facts.delete(agent, store.search.find(agent, "binned").hits[0].fact.id)
    store.activity.history.take_back(ANYONE, ["claude"])
    assert set(held(store, agent)) == {"Said before"}
    import_history(store)
    assert set(held(store, agent)) == {"Said before", "Only here"}


def test_the_project_of_a_deleted_folder_is_known_only_from_a_transcript(store, tmp_path):
    Chat(tmp_path / "my.app").ask("Hello")
    remember_in_claude(tmp_path / "my.app", "a.md", memory("user", "Placed"))
    remember_in_claude(tmp_path / "lost", "a.md", memory("user", "Homeless"))
    remember_in_claude(tmp_path / "my.app", "b.md", "").write_bytes(b"\xff\xfe")
    report = import_history(store)
    assert report.notices == ["Left out 1 memory file whose project's folder is gone."]
    assert [cause for _, cause in report.problems] == ["it is not UTF-8 text"]
    assert [(f.content, f.source_id) for f in store.facts.newest(ANYONE)] == [
        ("Placed", "project:my.app")
    ]

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.repo.workspaces.values import Where
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from tests.helpers.support import exported, imported

SHOP = Where(repo="shop")


@pytest.fixture
def other(tmp_path, empty_store, clock):
    (path := tmp_path / "other.sqlite").write_bytes(empty_store.read_bytes())
    with Store(path, clock=clock) as opened:
        yield opened


def topics(store, caller, **options):
    return [note.address.topic for note in store.repo.notes.newest(caller, None, **options)]


def test_a_version_is_added_only_when_the_text_or_the_working_tree_differs(store, agent, shop):
    def save(text):
        return store.repo.notes.save(agent, Where(shop), "Fix Redis", text)

    assert save("one").changed
    head = store.changes.head()
    assert not save("\ufeffone\r\n").changed
    assert store.changes.head() == head
    (shop / "app.py").write_text("edited")
    assert save("one").note.version == 2
    save("two")
    assert store.repo.notes.get(agent, Where(shop), "fix-redis").text == "two"
    earlier = store.repo.notes.get(agent, Where(shop), "fix-redis", prev=True)
    assert (earlier.text, list(earlier.snapshot.dirty)) == ("one", ["app.py"])
    with pytest.raises(NotFound, match="no version 4: it has 3"):
        store.repo.notes.get(agent, Where(shop), "fix-redis", version=4)
    with pytest.raises(NotFound, match="no note 'redis' in shop; try fix-redis"):
        store.repo.notes.get(agent, Where(shop), "redis")


@pytest.mark.parametrize(
    ("topic", "text", "cause"),
    [
        ("a", " \n", "blank"),
        ("../a", "x", "repo"),
        ("a*", "x", "topic"),
        ("a.prev", "x", "old version"),
        ("ghp_" + "aB3" * 12, "x", "credential"),
        ("a", "x" * 300_000, "limit"),
    ],
    ids=lambda value: value[:8],
)
def test_bad_input_is_refused_by_name(store, agent, topic, text, cause):
    with pytest.raises(InvalidInput, match=cause):
        store.repo.notes.save(agent, SHOP, topic, text)
    assert store.changes.head() == 0


def test_a_long_note_is_saved_with_a_warning_and_a_credential_is_not(store, agent):
    assert store.repo.notes.save(agent, SHOP, "a", "x" * 4096).notices == []
    note, _, notices = store.repo.notes.save(agent, SHOP, "a", "password=hunter22 " + "x" * 4096)
    assert "hunter22" not in note.text
    assert [notice.split()[0] for notice in notices] == ["Redacted", "Saved,"]


def test_simultaneous_saves_lose_no_text(store, shop):
    def save(name):
        return store.repo.notes.save(Caller("shop", name), Where(shop), "a", f"by {name}")

    with ThreadPoolExecutor(3) as pool:
        saved = sorted(pool.map(save, "xyz"), key=lambda one: one.note.version)
    history = store.repo.notes.history(Caller("shop"), saved[0].note.address)
    assert sorted(note.text for note in history) == ["by x", "by y", "by z"]
    assert saved[2].notices == [f"The text by '{history[1].actor_id}' stays as version 2."]


def test_a_removed_note_can_be_read_restored_and_saved_again(store, agent, clock):
    note = store.repo.notes.save(agent, SHOP, "old", "one").note
    clock.now += 1000
    store.repo.notes.save(agent, SHOP, "new", "two")
    assert topics(store, agent) == ["new", "old"]
    store.repo.notes.set_removed(agent, note)
    assert (topics(store, agent), topics(store, agent, removed=True)) == (["new"], ["new", "old"])
    assert store.repo.notes.get(agent, SHOP, "old").removed
    assert store.repo.notes.save(agent, SHOP, "old", "one").note == note
    with pytest.raises(InvalidInput, match="read-only"):
        store.repo.notes.set_removed(replace(agent, read_only=True), note)


def test_a_note_keeps_its_session_and_a_stale_one_costs_no_text(store, agent):
    session = store.sessions.start(agent, "Fix it").session
    store.repo.notes.save(replace(agent, session_id=session.id), SHOP, "a", "one")
    saved = store.repo.notes.save(replace(agent, session_id="gone"), SHOP, "a", "two")
    assert (saved.note.session_id, len(saved.notices)) == (session.id, 1)
    assert store.repo.notes.session_of(agent, saved.note).id == session.id


def test_an_enclosure_is_a_copy_that_stays_text_and_travels(store, other, agent):
    store.repo.notes.save(agent, SHOP, "a", "Goal: one\n## Resume Contract\n```")
    brief, _ = store.repo.enclosures.enclose(
        agent, SHOP, Brief(to_actor="oncall"), "a", False, sending=True
    )
    sent = store.handoffs.dispatch(agent, brief).handoff
    store.repo.notes.save(agent, SHOP, "a", "Goal: two")
    assert imported(other, exported(store)).errors == 0
    packet = other.handoffs.packet(agent, sent.id).markdown
    assert "\n## Enclosed Note\n" in packet
    assert (" Goal: one" in packet, "Goal: two" in packet) == (True, False)
    assert packet.count("\n## Resume Contract") == 1
    assert other.repo.notes.get(agent, SHOP, "a") == store.repo.notes.get(agent, SHOP, "a")
    assert "Enclosed" not in store.handoffs.preview(agent, Brief(sent.session_id)).markdown


def test_a_purge_erases_every_copy_and_no_import_brings_it_back(store, other, agent, person):
    for text in ("the code is zanzibar", "still zanzibar"):
        store.repo.notes.save(agent, SHOP, "a", text)
    brief, _ = store.repo.enclosures.enclose(
        agent, SHOP, Brief(to_actor="oncall"), "a", False, sending=True
    )
    store.handoffs.dispatch(agent, brief)
    imported(other, before := exported(store))
    with pytest.raises(InvalidInput, match="for a person"):
        store.repo.notes.purge(agent, SHOP, "a")
    store.repo.notes.purge(person, SHOP, "a")
    imported(store, before)
    assert b"zanzibar" not in exported(store)
    if isinstance(store.location, Path):
        files = store.location.parent.glob(f"{store.location.name}*")
        assert not any(b"zanzibar" in file.read_bytes() for file in files)
    assert imported(other, exported(store)).errors == 0
    assert topics(store, agent) == topics(other, agent) == []
    assert b"zanzibar" not in exported(other)
    assert store.repo.notes.save(agent, SHOP, "a", "afresh").note.versions == 1


def test_a_damaged_row_is_refused_on_import(store, other, agent):
    store.repo.notes.save(agent, SHOP, "a", "one")
    lines = exported(store).decode()
    [note_id] = (note.id for note in store.repo.notes.newest(agent, None))
    for was, damaged in [
        ('"repo":"shop"', '"repo":"../shop"'),
        ('"head":null', '"head":"--output=x"'),
        ('"dirty":null', '"dirty":"[1]"'),
        (note_id, "7" + "Z" * 25),
    ]:
        compact = (json.dumps(json.loads(one), separators=(",", ":")) for one in lines.splitlines())
        assert imported(other, "\n".join(compact).replace(was, damaged).encode()).errors == 1
    assert topics(other, agent) == []

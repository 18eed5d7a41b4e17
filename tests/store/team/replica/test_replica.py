from dataclasses import replace

import pytest

from aidememo_store.base.errors import InvalidInput, Unavailable
from aidememo_store.memory.facts.values import Edit
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.support import add, exported, imported

pytestmark = pytest.mark.sqlite_only


def on_disk(mirror):
    return b"".join(path.read_bytes() for path in mirror.location.parent.glob("mirror.sqlite*"))


@pytest.mark.parametrize("removal", ["delete", "purge", "move", "reset"])
def test_removed_text_leaves_the_files(store, mirror, pull, agent, person, removal):
    add(store, agent, "This stays")
    fact = add(store, agent, "zanzibar", entities=["timbuktu"], tags=["kalamazoo"])
    pull()
    store.facts.edit(agent, fact, Edit("ouagadougou"))
    pull()
    assert b"ouagadougou" in on_disk(mirror)
    match removal:
        case "delete":
            store.facts.delete(agent, fact)
        case "purge":
            store.upkeep.purge.facts(person, [fact])
        case "move":
            store.facts.move(person, fact, "lab")
    if removal == "reset":
        mirror.team.replica.reset()
    else:
        pull()
        assert mirror.team.replica.counts() == (1, 1)
        assert mirror.team.replica.get("fact", fact)["state"] == {"state": "deleted"}
    for word in (b"zanzibar", b"ouagadougou", b"timbuktu", b"kalamazoo"):
        assert word not in on_disk(mirror)


def test_a_ticket_that_is_purged_elsewhere_takes_its_title_along(
    store, mirror, pull, agent, person
):
    store.sessions.start_from_ticket(agent, "zanzibar")
    [ticket] = store.facts.newest(agent)
    store.facts.move(person, ticket.id, "lab")
    pull()
    store.upkeep.purge.facts(person, [ticket.id])
    pull()
    assert b"zanzibar" not in on_disk(mirror)


def test_evidence_that_is_back_from_the_bin_is_evidence_again(store, mirror, pull, agent, person):
    session = store.sessions.start(agent, "Fix it").session.id
    handoff = store.handoffs.dispatch(agent, Brief(session, "codex")).handoff.id
    steps.accept(store, agent, handoff)
    result = add(store, agent, "Tests pass", session_id=session)
    steps.give_back(store, agent, handoff, result, "succeeded")
    for change in (store.facts.delete, store.facts.restore):
        change(person, result)
        pull()
        assert mirror.sessions.canvas(agent, session).markdown == (
            store.sessions.canvas(agent, session).markdown
        )


def test_only_a_pull_changes_a_replica(store, mirror, pull, agent, person):
    fact = add(store, agent, "From the server")
    pull()
    add(store, agent, "Not yet pulled")
    for write in (
        lambda: add(mirror, agent, "Mine"),
        lambda: mirror.facts.edit(person, fact, Edit("Changed")),
        lambda: mirror.upkeep.purge.facts(person, [fact]),
        lambda: mirror.sessions.start(agent, "Mine"),
        lambda: imported(mirror, exported(store)),
    ):
        with pytest.raises(InvalidInput, match="this is a replica"):
            write()


def test_a_store_with_its_own_records_is_never_made_a_replica(store, agent):
    add(store, agent, "Precious")
    with pytest.raises(InvalidInput, match="records of its own"):
        store.team.replica.reset()
    assert store.facts.count(agent) == 1


@pytest.mark.parametrize(
    ("profile", "change", "named"),
    [
        ("other", {}, "profile 'team', not 'other'"),
        ("team", {"source_id": "lab"}, "project 'shop', not 'lab'"),
        ("team", {"actor_id": "bob"}, "actor 'oncall', not 'bob'"),
    ],
)
def test_it_refuses_anyone_else_until_reset(
    store, mirror, wire, pull, agent, profile, change, named
):
    add(store, agent, "For the shop")
    pull()
    wire.token = replace(wire.token, **change)
    with pytest.raises(InvalidInput, match=named):
        mirror.team.replica.pull(profile, wire)
    assert mirror.facts.count(agent) == 1
    mirror.team.replica.reset()
    assert mirror.team.replica.pull(profile, wire).bootstrapped


def test_an_interrupted_snapshot_goes_on_where_it_stopped(store, mirror, wire, pull, agent):
    for number in range(6):
        add(store, agent, f"Fact {number}")

    def cut_off():
        if mirror.facts.count(agent) == 4:
            raise Unavailable("lost")

    wire.before_each = cut_off
    with pytest.raises(Unavailable):
        pull(snapshot_limit=2)
    wire.before_each = lambda: None
    pull(snapshot_limit=2)
    assert mirror.facts.count(agent) == 6
    assert "".join(wire.carried).count('"content"') == 6


def test_a_page_that_another_pull_has_overtaken_is_dropped(store, mirror, wire, pull, agent):
    pull()
    fact = add(store, agent, "First version")
    pull()
    store.facts.edit(agent, fact, Edit("Second version"))

    def slow(path, **query):
        page = wire(path, **query)
        if "Second version" in wire.carried[-1]:
            store.facts.edit(agent, fact, Edit("Third version"))
            pull()
        return page

    mirror.team.replica.pull("team", slow)
    assert mirror.facts.get(agent, fact).content == "Third version"


def test_a_reply_that_is_no_feed_stores_nothing(mirror):
    with pytest.raises(Unavailable, match="not a project's feed"):
        mirror.team.replica.pull("team", lambda path, **query: {"resources": []})
    assert mirror.team.replica.state() is None

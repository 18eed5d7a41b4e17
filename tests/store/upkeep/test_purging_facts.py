import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.memory.facts.values import Draft, Edit
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.support import add


def on_disk(store):
    files = store.location.parent.glob(f"{store.location.name}*")
    return b"".join(path.read_bytes() for path in files).lower()


@pytest.mark.sqlite_only
def test_no_byte_of_any_version_is_left_while_another_store_is_open(store, agent, person):
    secrets = [b"qzxfirst", b"wvkxsecond", b"jjqtag", b"kkzcitation", b"zzvname"]
    with Store(store.location) as other:
        store.facts.add_many(agent, [Draft(f"The deploy number {n}") for n in range(300)])
        text = "The deploy word is qzxfirst. " + "And qzxfirst again. " * 900
        fact_id = add(
            store, agent, text, tags=["jjqtag"], source="kkzcitation", entities=["zzvname"]
        )
        for n in range(40):
            add(other, agent, f"Later note {n}")
        store.facts.edit(agent, fact_id, Edit("The deploy word is wvkxsecond", tags=[]))
        store.facts.move(person, fact_id, "ledger")
        assert other.search.find(person, "wvkxsecond").total == 1
        assert all(secret in on_disk(store) for secret in secrets)
        purged = store.upkeep.purge.facts(person, [fact_id])
        assert [secret for secret in secrets if secret in on_disk(store)] == []
        assert len(purged.out_of_reach) == 1
        assert other.search.find(person, "wvkxsecond").total == 0
        assert other.search.find(agent, "depl", typing=True).total == 300
        assert other.search.find(agent, "deplyo").total == 300


@pytest.mark.sqlite_only
def test_a_tombstone_keeps_its_digest_and_loses_its_vector(store, agent, person):
    fact_id = add(store, agent, "A secret")
    with closing(sqlite3.connect(store.location, isolation_level=None)) as raw:
        [(num, digest)] = raw.execute("SELECT num, digest FROM am_facts")
        raw.execute("INSERT INTO am_vectors VALUES (1, ?, ?, 'model', x'01')", [num, digest])
        store.upkeep.purge.facts(person, [fact_id])
        assert raw.execute("SELECT content, digest FROM am_facts").fetchall() == [("", digest)]
        assert raw.execute("SELECT * FROM am_vectors").fetchall() == []
    with pytest.raises(NotFound):
        store.facts.restore(person, fact_id)


@pytest.mark.sqlite_only
def test_a_purged_ticket_takes_its_sessions_title_along(store, agent, person):
    started = store.sessions.start_from_ticket(agent, "Rotate qzxleaked", source="wvkxlink")
    store.facts.move(person, started.ticket_id, "ledger")
    store.upkeep.purge.facts(person, [started.ticket_id])
    assert store.sessions.get(agent, started.session.id).title == "(purged)"
    assert b"qzxleaked" not in on_disk(store)
    assert b"wvkxlink" not in on_disk(store)


def test_a_handoff_whose_evidence_was_purged_still_loads(store, agent, person):
    session = store.sessions.start(agent, "Work").session
    handoff = store.handoffs.dispatch(agent, Brief(session.id, "oncall", "Verify")).handoff
    oncall = Caller("shop", "oncall", session.id)
    steps.accept(store, oncall, handoff.id)
    fact_id = add(store, oncall, "It is qzxsecret")
    steps.give_back(store, oncall, handoff.id, fact_id, "succeeded")
    store.upkeep.purge.facts(person, [fact_id])
    assert store.handoffs.status(agent, handoff.id).result_fact_id == fact_id
    assert "qzxsecret" not in repr(store.handoffs.packet(agent, handoff.id))


def test_it_lists_the_copies_that_it_cannot_reach(store, agent, person):
    fact_id = add(store, agent, "The code is 4711", entities=["Vault"])
    quoting = add(store, agent, "They said: The code is 4711", entities=["Vault"])
    store.sessions.start(agent, "The code is 4711")
    left = "\n".join(store.upkeep.purge.facts(person, [fact_id]).out_of_reach)
    for place in (quoting, "session title", "Vault", "backups"):
        assert place in left


@pytest.mark.sqlite_only
def test_a_reader_that_holds_the_old_pages_is_reported_and_a_second_purge_finishes(
    store, agent, person
):
    fact_id = add(store, agent, "It is qzxsecret")
    with Store(store.location, lock_wait_ms=20) as hurried:
        with closing(sqlite3.connect(store.location, isolation_level=None)) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM am_facts").fetchall()
            assert "purge it again" in hurried.upkeep.purge.facts(person, [fact_id]).out_of_reach[0]
        assert len(hurried.upkeep.purge.facts(person, [fact_id]).out_of_reach) == 1
        assert b"qzxsecret" not in on_disk(store)


def test_only_an_operator_who_may_write_purges(store, agent, person):
    fact_id = add(store, agent, "Keep me")
    for caller in (agent, replace(person, read_only=True)):
        with pytest.raises(InvalidInput):
            store.upkeep.purge.facts(caller, [fact_id])
    assert store.facts.get(agent, fact_id).content == "Keep me"


def test_a_source_with_a_tombstone_can_be_renamed(store, agent, person):
    kept = add(store, agent, "Keep me")
    store.upkeep.purge.facts(person, [add(store, agent, "A secret")])
    store.upkeep.sources.rename(person, "shop", "store")
    assert [fact.id for fact in store.facts.newest(person)] == [kept]


@pytest.mark.parametrize("by_text", [False, True])
def test_what_a_purged_correction_replaced_is_current_again(store, agent, person, by_text):
    old = add(store, agent, "The word is in the vault")
    [new] = store.remember(agent, Draft("The word is qzxsecret"), supersedes=old).receipts
    if by_text:
        store.upkeep.purge.text(person, "qzxsecret")
    else:
        store.upkeep.purge.facts(person, [new.id])
    assert [fact.id for fact in store.facts.newest(agent)] == [old]

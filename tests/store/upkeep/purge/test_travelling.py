import io
import json
from contextlib import nullcontext

import pytest

from aidememo_store.activity.digests.values import EventReport
from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.values import Edit
from aidememo_store.repo.workspaces.values import Where
from aidememo_store.work.handoffs.values import Brief
from aidememo_store.work.tracking.values import ProgressChange
from tests.helpers import steps
from tests.helpers.support import add, exported, imported
from tests.helpers.wire import Wire
from tests.store.upkeep.purge.spreading import LEAK, SAID, traces

SHOP, OPERATOR = Where(repo="shop"), Caller(operator=True)


def slow(value):
    return pytest.param(value, marks=pytest.mark.slow)


def by_export(origin, target, folder):
    return imported(target, exported(origin, OPERATOR))


def by_sync(origin, target, folder):
    def fetch(cursor):
        lines = []
        origin.transfer.sync.page(Caller("shop"), lines.append, cursor.get("fact"), 5)
        return nullcontext(io.BytesIO("".join(lines).encode()))

    return target.transfer.sync.pull("origin", "shop", fetch).report


def by_branch(origin, target, folder):
    origin.transfer.branches.push(Caller("shop"), folder / "shared", "laptop")
    return target.transfer.branches.merge(OPERATOR, folder / "shared").report


@pytest.mark.parametrize("send", [by_export, slow(by_sync), slow(by_branch)])
def test_the_other_store_erases_it_from_its_own_records_too(
    store, other, agent, person, leaky, send, tmp_path
):
    send(store, other, tmp_path)
    other.repo.notes.save(agent, SHOP, "own", f"Written here: {LEAK.lower()}")
    add(other, agent, f"Also written here: {LEAK}")
    store.upkeep.purge.text(person, LEAK)
    report = send(store, other, tmp_path)
    assert (report.errors, traces(other), other.upkeep.integrity.verify(person)) == (0, [], [])
    assert other.repo.notes.get(agent, SHOP, "own").text == "Written here: [REDACTED]"
    assert other.facts.get(agent, leaky).content == "Keep me"


WRITES = {
    "note": lambda store, agent: store.repo.notes.save(agent, SHOP, "redis", SAID),
    "topic": lambda store, agent: store.repo.notes.save(agent, SHOP, "quzxsecret", "A note"),
    "progress": lambda store, agent: store.work.checkpoints.create(
        agent, "login", ProgressChange(next=[SAID])
    ),
    "event": lambda store, agent: store.activity.digests.record(
        agent, EventReport("ship", message=SAID)
    ),
    "vote": lambda store, agent: store.work.votes.cast(
        agent, add(store, agent, "A"), True, reason=SAID
    ),
    "run": lambda store, agent: store.work.runs.start(agent, "quzxsecret"),
    "summary": lambda store, agent: store.graph.describe(agent, "Redis", summary=SAID),
}


@pytest.mark.parametrize("kind", ["note", *map(slow, list(WRITES)[1:])])
def test_one_record_is_enough_and_an_old_export_brings_nothing_back(
    store, other, agent, person, kind
):
    add(other, agent, "Redis is a cache here too", entities=["Redis"])
    add(store, agent, "Redis is a cache", entities=["Redis"])
    WRITES[kind](store, agent)
    imported(other, old := exported(store, person))
    assert traces(other)
    store.upkeep.purge.text(person, "quzxsecret" if kind in ("topic", "run") else LEAK)
    imported(other, exported(store, person))
    assert traces(other) == []
    for either in (store, other):
        imported(either, old)
        assert traces(either) == []


def test_a_handoff_that_moved_on_elsewhere_does_not_bring_it_back(
    store, other, agent, person, clock
):
    session = store.sessions.start(agent, "Work").session.id
    handoff = store.handoffs.dispatch(agent, Brief(session, "oncall", SAID)).handoff
    imported(other, old := exported(store))
    store.upkeep.purge.text(person, LEAK)
    clock.now += 1000
    steps.accept(other, Caller("shop", "oncall"), handoff.id)
    imported(store, exported(other))
    assert (store.handoffs.status(agent, handoff.id).status, traces(store)) == ("accepted", [])
    on_purpose = add(store, agent, f"It was {LEAK}")
    imported(store, old)
    assert LEAK in store.facts.get(agent, on_purpose).content


def test_what_travels_is_the_same_whatever_the_text_was(store, other, agent, person):
    add(store, agent, "hunter2pw")
    store.repo.notes.save(agent, SHOP, "redis", "The word is hunter2pw, or Hunter2pw")
    imported(other, exported(store).replace(b"unter2pw", b"ouse1234"))
    sent = []
    for one, text in ((store, "hunter2pw"), (other, "house1234")):
        one.upkeep.purge.text(person, text)
        records = [json.loads(line)["data"] for line in exported(one).splitlines()[1:]]
        [fact] = [record for record in records if "digest" in record]
        [purge] = [record["values"] for record in records if record.get("table") == "purges"]
        sent.append((fact["digest"], purge["marks"]))
    assert sent[0] == sent[1]
    assert len(json.loads(sent[0][1])) == 2


def test_another_text_in_the_same_place_is_left_alone(store, other, agent, person):
    fact_id = add(store, agent, "The word is elsewhere")
    imported(other, exported(store))
    kept = add(other, agent, "Look elsewhere")
    store.facts.edit(agent, fact_id, Edit("The word is hunter2pw"))
    store.upkeep.purge.text(person, "hunter2pw")
    imported(other, exported(store))
    assert [fact.id for fact in other.facts.newest(agent)] == [kept]


def test_a_store_that_cannot_know_the_text_says_so_once(store, other, agent, person):
    add(store, agent, SAID)
    other.repo.notes.save(agent, SHOP, "own", SAID)
    store.upkeep.purge.text(person, LEAK)
    assert "run 'aidememo purge'" in " ".join(imported(other, exported(store)).notices)
    assert imported(other, exported(store)).notices == []


def test_a_purged_fact_takes_an_earlier_copy_under_another_id_along(
    store, other, agent, person, clock, tmp_path
):
    add(other, agent, SAID)
    private = add(other, agent, SAID, visibility="private")
    fact_id = add(store, agent, SAID)
    by_sync(store, other, tmp_path)
    clock.now += 1000
    store.upkeep.purge.facts(person, [fact_id])
    by_sync(store, other, tmp_path)
    assert [fact.id for fact in other.facts.newest(person)] == [private]
    by_export(other, store, tmp_path)
    assert [fact.id for fact in store.facts.newest(person)] == [private]


def test_a_copy_that_the_purging_store_kept_reaches_a_follower(
    store, other, agent, person, clock, tmp_path
):
    store.facts.archive(agent, purged := add(store, agent, SAID))
    for n in range(10):
        add(store, Caller("shop"), f"Filler {n}")
    kept = add(store, agent, SAID)
    clock.now += 1000
    store.upkeep.purge.facts(person, [purged])
    by_sync(store, other, tmp_path)
    assert other.facts.get(agent, kept).content == SAID


def test_a_replica_loses_it_at_the_next_pull(store, other, person, leaky):
    wire = Wire(store, Caller("shop", "oncall", bound=True))
    other.team.replica.pull("team", wire)
    assert traces(other)
    store.upkeep.purge.text(person, LEAK)
    other.team.replica.pull("team", wire)
    assert traces(other) == []


def test_purging_its_last_fact_does_not_lose_an_entitys_deletion(
    store, other, agent, person, clock
):
    fact_id = add(store, agent, "The vault is sealed", entities=["Vault"])
    store.graph.describe(agent, "Vault", summary="Keeps keys")
    imported(other, exported(store))
    clock.now += 1000
    store.graph.delete(person, "Vault")
    store.upkeep.purge.facts(person, [fact_id])
    imported(other, exported(store))
    assert not other.graph.knows(agent, "Vault")


def test_a_purged_summary_does_not_return_in_the_history_of_a_later_one(
    store, other, agent, person, clock
):
    add(other, agent, "Redis is a cache", entities=["Redis"])
    other.graph.describe(agent, "Redis", summary=SAID)
    imported(store, exported(other))
    clock.now += 1000
    store.upkeep.purge.text(person, LEAK)
    alike = SAID.replace(LEAK, "x" * len(LEAK))
    for summary in ("A cache", alike):
        clock.now += 1000
        other.graph.describe(agent, "Redis", summary=summary)
    imported(store, exported(other))
    assert traces(store) == []
    assert store.graph.get(agent, "Redis").summary == alike

"""A fact with every field set, on each way to another store.

A new field of `Fact` fails here until `complete` sets it, and then until every way carries it or
`LOCAL` or `NOT_SENT` says why not. An optional one must also be edited, inherited and purged as it
is declared.
"""

import json
from dataclasses import MISSING, fields

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.times import DAY
from aidememo_store.memory.facts.columns import PURGED
from aidememo_store.memory.facts.describing import code_of, distinctions
from aidememo_store.memory.facts.optional import EDITABLE, OPTIONAL, UNPUBLISHED, Capsule, fields_of
from aidememo_store.memory.facts.values import RETIRED_TOO, Draft, Edit, Fact
from aidememo_store.store import Store
from aidememo_store.work.learning.values import Ending
from tests.helpers.support import ANYONE, add, exported, imported
from tests.helpers.wire import Wire
from tests.store.transfer.test_branches import serving

pytestmark = pytest.mark.sqlite_only

OPERATOR = Caller(actor_id="alice", operator=True)
LOCAL = {"num", "stale", "newer", "turn"}
WITHHELD = {"readers", "deleted_at"}
"""These keep a fact from most ways, so they have a test of their own."""
NOT_SENT = {
    # The other store writes a fact of its own.
    *("id", "source_id", "actor_id", "sessions", "revision", "created_at", "updated_at"),
    # Only current facts go.
    *("superseded_at", "superseded_by", "archived_at"),
    # Each project curates its own memory, and a pin would reach all of its agents.
    *("pinned", "relevance", "helpful", "harmful", "one_critic", "decay"),
}
CAPSULE = Capsule(
    scope="project",
    workspace="shop",
    project="checkout",
    domains=["redis"],
    refs=["OPS-1"],
    verified_by="a load test",
)


def complete(store, author, session, content="Keep the pool at 32", **more):
    """Adds a current fact with all that a writer or a reader can give it."""
    draft = Draft(
        "A first wording",
        "lesson",
        ["Redis", "Worker"],
        ["pool"],
        source="OPS-1",
        confidence=0.9,
        observed_at=store.clock() - DAY,
        session_id=session,
        kind="recipe",
        user_id="u-7",
        metadata={"ticket": {"id": 1, "open": True}, "ratio": 0.5},
        title=f"On this: {content}",
        heading="Runbook: Pools",
        capsule=CAPSULE,
        code={
            "commit": "a" * 40,
            "branch": "main",
            "cites": [["pool.py", "SIZE", "0a1b2c3d", True]],
        },
        **more,
    )
    fact_id = store.facts.add(author, draft).receipts[0].id
    store.facts.edit(
        author.naming(actor_id="editor") if not more else author, fact_id, Edit(content)
    )
    store.facts.pin(author, fact_id)
    store.facts.give_feedback(author, fact_id, helpful=True)
    for voter, helpful in (("bob", True), ("eve", False)):
        store.work.votes.cast(Caller(author.source_id, voter, operator=True), fact_id, helpful)
    for attempt in range(4):
        failure = Ending("failure", [fact_id], reflect=False)
        store.work.runs.record(
            Caller(author.source_id, "eve", operator=True), f"{fact_id}-{attempt}", failure
        )
    return fact_id


def seen(fact, but=()):
    found = {f.name: getattr(fact, f.name) for f in fields(Fact) if f.name not in {*LOCAL, *but}}
    return found | {"entities": list(fact.entities)}


def stored(store, content):
    held = store.facts.newest(OPERATOR, RETIRED_TOO) + store.facts.search_bin(OPERATOR, "")
    [fact] = [fact for fact in held if fact.content == content]
    return fact


@pytest.fixture
def full(store, agent, clock):
    fact_id = complete(store, agent, store.sessions.start(agent, "Work").session.id)
    store.facts.pin(agent, fact_id, pinned=False)
    clock.now += 30 * DAY
    store.review.curation.apply(Caller(agent.source_id, "alice", operator=True))
    store.facts.pin(agent, fact_id)
    store.facts.supersede(agent, fact_id, add(store, agent, "Keep the pool at 64"))
    store.facts.archive(agent, fact_id)
    return store.facts.get(OPERATOR, fact_id)


@pytest.fixture
def copy(tmp_path, clock):
    with Store(tmp_path / "copy.sqlite", clock=clock) as opened:
        yield opened


def test_the_fact_has_every_field(full):
    defaults = {f.name: None if f.default is MISSING else f.default for f in fields(Fact)}
    unset = {name for name, value in seen(full).items() if not value or value == defaults[name]}
    assert unset == WITHHELD
    assert full.capsule.keys() == Capsule.__annotations__.keys()


@pytest.mark.parametrize("way", ["export", "sync", "branch", "replica"])
def test_every_field_arrives(store, full, copy, tmp_path, way):
    if way == "export":
        imported(copy, exported(store))
    elif way == "sync":
        copy.transfer.sync.pull("server", None, serving(store, 3))
    elif way == "branch":
        store.transfer.branches.push(ANYONE, tmp_path, "laptop")
        copy.transfer.branches.merge(ANYONE, tmp_path)
    else:
        copy.team.replica.pull("team", Wire(store, Caller(full.source_id, "oncall", bound=True)))
    assert seen(stored(copy, full.content)) == seen(full)


@pytest.fixture
def current(store, agent):
    return store.facts.get(agent, complete(store, agent, None))


def test_a_reply_shows_every_optional_field(current):
    assert (distinctions(current) | {"code": current.code}).items() >= fields_of(current).items()
    assert code_of(current) == {"commit": "a" * 40, "branch": "main", "cites": ["pool.py::SIZE"]}


def test_a_successor_inherits_every_optional_field_but_the_code(store, agent, current):
    [successor] = store.facts.get_added(store.facts.add(agent, Draft("Keep it at 64"), current.id))
    assert fields_of(successor) == fields_of(current) | {"code": None}


def test_an_edit_of_every_field_reaches_a_copy_and_can_be_undone(store, agent, current, copy):
    imported(copy, exported(store))
    editor, emptied = agent.naming(actor_id="tidier"), {n: OPTIONAL[n].holds() for n in EDITABLE}
    edited = store.facts.edit(editor, current.id, Edit(**emptied)).fact
    assert fields_of(edited, EDITABLE) == dict.fromkeys(EDITABLE)
    imported(copy, exported(store))
    assert seen(stored(copy, current.content)) == seen(edited)
    store.review.undo.revert(OPERATOR, [store.facts.history(agent, current.id)[-1].seq])
    imported(copy, exported(store))
    assert fields_of(stored(copy, current.content)) == fields_of(current)


def test_publishing_leaves_behind_what_is_not_declared_to_go(store, current):
    store.review.publishing.share(Caller(current.source_id, "codex"), current.id, "global")
    published = store.review.publishing.approve(OPERATOR, current.id)
    assert {name for name, value in fields_of(published).items() if not value} == {*UNPUBLISHED}


def test_a_purge_erases_the_optional_fields_here_and_in_a_copy(store, current, copy):
    imported(copy, exported(store))
    store.upkeep.purge.facts(OPERATOR, [current.id])
    imported(copy, exported(store, OPERATOR))
    for one in (store, copy):
        lines = map(json.loads, exported(one, OPERATOR).splitlines())
        [tombstone] = [line["data"] for line in lines if line.get("type") == "deleted_fact"]
        assert tombstone.keys() & OPTIONAL.keys() == OPTIONAL.keys() - PURGED == {"kind"}


def test_an_export_keeps_readers_and_the_bin(store, agent, copy):
    fact_id = complete(store, agent, None, shared_with=["bob"])
    binned = store.facts.delete(agent, fact_id).fact
    imported(copy, exported(store, OPERATOR))
    assert all(getattr(binned, name) for name in WITHHELD)
    assert seen(stored(copy, binned.content)) == seen(binned)


def test_every_field_goes_with_a_remote_handoff_and_comes_back_with_its_result(member, hub):
    codex, oncall = member("codex"), member("oncall")
    session = codex.start()
    sent = codex.store.facts.get(ANYONE, complete(codex.store, Caller("my-repo", "codex"), session))
    handoff_id = codex.send(session)["handoff_id"]
    oncall.act("accept", handoff_id)
    result_id = complete(oncall.store, Caller("my-repo", "oncall"), session, "It held at the peak")
    oncall.act("return", handoff_id, result_fact_id=result_id, outcome="succeeded")
    result, but = oncall.store.facts.get(ANYONE, result_id), NOT_SENT
    for other, fact in ((hub, sent), (oncall.store, sent), (hub, result)):
        assert seen(stored(other, fact.content), but) == seen(fact, but)


def test_capsules_that_differ_only_in_their_title_stay_two(member, hub):
    codex = member("codex")
    session = codex.start()
    for title in ("Redis", "DNS"):
        add(codex.store, Caller("my-repo", "codex", session), "Restart it", title=title)
    for focus in ("Once", "Again"):
        codex.send(session, focus=focus)
    assert sorted(fact.title for fact in hub.facts.newest(ANYONE) if fact.title) == ["DNS", "Redis"]

"""A bound token gets the same replies, byte for byte, whether or not another source exists.

The calls come from the tool list, so a new tool or action is covered once it is declared.
"""

import random
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from ulid import ULID

from aidememo_mcp.budget import REPLY_BYTES
from aidememo_mcp.connection import Connection
from aidememo_mcp.parameters import REQUIRED, text
from aidememo_mcp.tool import tool
from aidememo_mcp.tools.catalog import TOOLS
from aidememo_store.base import ids
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import StoreError
from aidememo_store.memory.graph import linking
from aidememo_store.search.corpus import Corpus
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.support import ANYONE, NOON, add, changes_after, exported
from tests.mcp.probing import actions_of, calls

ME = Caller("shop", "codex", bound=True)
OTHER = Caller("blog", "mallory")
REFUSED_OUTRIGHT = {"aidememo_overview", "aidememo_doctor", "aidememo_entity_describe"}


@pytest.fixture
def worlds(either_database, request, tmp_path, clock):
    """Two empty stores."""
    with ExitStack() as stack:
        second = tmp_path / "alone.sqlite"
        if not isinstance(either_database, Path):
            cluster = request.getfixturevalue("cluster")
            stack.callback(cluster.drop, second := cluster.new_database())
        yield [stack.enter_context(Store(one, clock=clock)) for one in (either_database, second)]


@pytest.fixture
def chance(monkeypatch):
    """Seeded alike, both worlds make the same ids. An entity's real id differs, as it must."""
    chance = random.Random("other")
    source = SimpleNamespace(randbits=chance.getrandbits, token_bytes=chance.randbytes)
    monkeypatch.setattr(ids, "secrets", source)
    monkeypatch.setattr(ids, "time", SimpleNamespace(time_ns=lambda: NOON * 1_000_000))
    monkeypatch.setattr(linking, "new_ids", lambda count: [str(ULID()) for _ in range(count)])
    return chance


def fill_other_source(store):
    """Returns its ids and names, some of them nearly right."""
    session = store.sessions.start_from_ticket(OTHER, "Redis outage at Zanzibar").session.id
    names = ["ReDis", "Project Falcon", "Kestrel"]
    for n in range(3):
        content = f"Decision {n}: Redis at Zanzibar costs $40 and took 2 hours on 2026-05-01"
        fact = add(store, OTHER, content, entities=names, tags=["hush"], session_id=session)
    add(store, OTHER, "redis")
    add(store, ANYONE, "Without a source, Zanzibar", entities=["Kestrel"])
    store.facts.pin(OTHER, fact, True)
    store.graph.describe(OTHER, "redis", "secret-type", "A secret summary", tags=["hush"])
    for name, alias in ("redis", "Zanzibar"), ("Project Falcon", "Bird"), ("Kestrel", "Hawk"):
        store.graph.alias(OTHER, name, alias)
    store.graph.relate(OTHER, "redis", "uses", "Project Falcon")
    store.work.people.cover(Caller(actor_id="alice", operator=True), "mallory-oncall")
    handoff = store.handoffs.dispatch(OTHER, Brief(session, ME.actor_id, "Hush")).handoff.id
    words = "blog", "mallory", "mallory-oncal", "hush", "zanzibar", "zanzibor", "redis", "KESTREL"
    return [fact, session, handoff, fact[-6:], fact[:10], *words]


def own_values(store):
    """Fresh work of the caller's, on names that the other source also has."""
    session = store.sessions.start_from_ticket(ME, "Redis is slow").session.id
    handoff = store.handoffs.dispatch(ME, Brief(session, ME.actor_id, "Check")).handoff.id
    old, new = (
        add(store, ME, f"Redis took {n} hours in {session}", entities=names, session_id=session)
        for n, names in enumerate((["redis", "bird"], ["project falcon"]))
    )
    steps.accept(store, ME, handoff, "claim")
    store.graph.relate(ME, "redis", "redis", "bird")
    values = {"source_id": None, "actor_id": None, "claim_id": "claim", "new_id": new, "to": "bird"}
    values |= {"handoff_id": handoff, "session": session, "session_id": session}
    return lambda name: values.get(name, old if name.endswith(("id", "ids")) else "redis")


def transcript(store, tools, probes, chance):
    """Reads come before the writes and again after them, when the caller has used the names."""
    chance.seed("mine")
    reads = [one for one in tools if one.read_only]
    own, writes = own_values(store), [one for one in tools if not one.read_only]
    for one in reads + writes + reads:
        for action in actions_of(one):
            own = own if one.read_only else own_values(store)
            for arguments in calls(one, action, own, probes):
                connection = Connection(store, ME, REPLY_BYTES, None)
                try:
                    yield one.name, arguments, connection.call(one, arguments)
                except StoreError as error:
                    yield one.name, arguments, (error.kind, str(error))


def check_isolation(worlds, chance, tools, probe_count=None):
    """Returns the names of the tools that answered some call."""
    shared, alone = worlds
    probes = fill_other_source(shared)[:probe_count]
    before, head = exported(shared, OTHER), shared.changes.head()
    expected = list(transcript(alone, tools, probes, chance))
    actual = list(transcript(shared, tools, probes, chance))
    assert exported(shared, OTHER) == before, "the other source changed"
    writers = {(one.source_id, one.actor_id) for one in changes_after(shared, ANYONE, head)}
    assert writers == {(ME.source_id, ME.actor_id)}, "written as another"
    for with_other, without in zip(actual, expected, strict=True):
        assert repr(with_other) == repr(without), "the other source shows"
    return {name for name, _, reply in actual if not isinstance(reply, tuple)}


@pytest.mark.sqlite_only
def test_no_tool_takes_the_ids_of_another_source(worlds, chance):
    assert check_isolation(worlds, chance, TOOLS.values(), 3) == set(TOOLS) - REFUSED_OUTRIGHT


@pytest.mark.slow
def test_no_tool_reveals_or_changes_another_source(worlds, chance):
    assert check_isolation(worlds, chance, TOOLS.values()) == set(TOOLS) - REFUSED_OUTRIGHT


@tool("Counts too much.", read_only=True)
def counting(call, _):
    return {"changes": call.store.changes.head()}


@tool("Tells an absent fact from a hidden one.", read_only=True, id=text(default=REQUIRED))
def telling(call, args):
    call.store.facts.get(ANYONE, args.id)
    return {"id": call.store.facts.get(call.caller, args.id).id}


@tool("Changes what it cannot see, and says nothing.", read_only=False, which=text(listed=False))
def meddling(call, args):
    if args.which and len(args.which) == ids.ULID_LENGTH:
        with suppress(StoreError):
            call.store.facts.pin(ANYONE, args.which, False)
    return {}


@tool("Writes as someone else.", read_only=False, writer=text())
def forging(call, args):
    add(call.store, Caller(call.caller.source_id, args.writer), "Forged")
    return {}


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("new_tool", "finding"),
    [(counting, "shows"), (telling, "shows"), (meddling, "changed"), (forging, "as another")],
    ids=lambda value: getattr(value, "name", value),
)
def test_a_new_tool_that_leaks_is_caught(worlds, chance, new_tool, finding):
    with pytest.raises(AssertionError, match=finding):
        check_isolation(worlds, chance, [new_tool])


@pytest.mark.sqlite_only
def test_a_score_that_counts_other_sources_is_caught(worlds, chance, monkeypatch):
    def rarity(corpus, holders):
        return real(corpus, holders) + corpus["num"].max() / 1000

    real = Corpus.rarity
    monkeypatch.setattr(Corpus, "rarity", rarity)
    with pytest.raises(AssertionError, match="shows"):
        check_isolation(worlds, chance, [TOOLS["aidememo_search"]])

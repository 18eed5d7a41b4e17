"""No tool tells an actor what another keeps private. The calls come from the tool list."""

from dataclasses import replace

import pytest

from aidememo_mcp.budget import REPLY_BYTES
from aidememo_mcp.connection import Connection
from aidememo_mcp.tools.catalog import TOOLS
from aidememo_store.base.errors import StoreError
from tests.helpers.confidences import CANARIES, NEAR_MISSES, OUTSIDER, OWNER, keep_secrets, leaked
from tests.mcp.probing import actions_of, calls

STRANGERS = {
    "another actor": OUTSIDER,
    "a bound token": replace(OUTSIDER, bound=True),
    "no actor": replace(OUTSIDER, actor_id=None),
    "every source": replace(OUTSIDER, all_sources=True),
}


@pytest.fixture
def location(either_database):
    return either_database


def replies(store, caller, kept, probes, tools):
    values = {"source_id": None, "actor_id": None, "to_actor": "claude", "handoff_id": kept.sent}
    values |= {"session": kept.session, "session_id": kept.session, "run_id": "r1"}

    def own(name):
        return values.get(name, kept.public if name.endswith(("id", "ids")) else "redis")

    for tool in sorted(tools, key=lambda tool: not tool.read_only):
        for action in actions_of(tool):
            for arguments in calls(tool, action, own, probes):
                try:
                    reply = Connection(store, caller, REPLY_BYTES, None).call(tool, arguments)
                except StoreError as error:
                    reply = error
                yield tool.name, arguments, str(reply)


def check(store, caller, every_probe):
    kept = keep_secrets(store)
    before = store.facts.get_many(OWNER, kept.hidden[:3])
    probes = [kept.hidden[0], NEAR_MISSES[0]]
    if every_probe:
        probes += [*kept.hidden[1:], kept.hidden[0][-6:], kept.asked, "redis", *NEAR_MISSES[1:]]
        # Without a token, to name an actor is to act as it.
        probes += ["claude"] if caller.bound else []
    for name, arguments, reply in replies(store, caller, kept, probes, TOOLS.values()):
        assert not leaked(reply), (name, arguments)
    assert store.facts.get_many(OWNER, kept.hidden[:3]) == before


def test_no_tool_takes_a_private_facts_id(store):
    check(store, OUTSIDER, every_probe=False)


@pytest.mark.slow
@pytest.mark.sqlite_only
@pytest.mark.parametrize("caller", STRANGERS.values(), ids=STRANGERS)
def test_no_tool_tells_a_private_fact(store, caller):
    check(store, caller, every_probe=True)


@pytest.mark.sqlite_only
def test_the_same_calls_tell_it_to_its_writer(store):
    kept, reads = keep_secrets(store), [tool for tool in TOOLS.values() if tool.read_only]
    told = "".join(reply for *_, reply in replies(store, OWNER, kept, NEAR_MISSES[:1], reads))
    # Only commands show earlier versions, votes and a summary asked for by name.
    assert set(CANARIES.split()) - set(leaked(told)) <= {"quetzal", "labyrinth", "kumquat"}

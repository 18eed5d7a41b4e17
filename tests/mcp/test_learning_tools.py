import pytest

from aidememo_mcp.connection import Connection
from aidememo_mcp.tools.catalog import TOOLS
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput


@pytest.fixture
def as_actor(store):
    def connect(actor):
        connection = Connection(store, Caller("shop", actor))
        return lambda tool, **arguments: connection.call(TOOLS[f"aidememo_{tool}"], arguments)

    return connect


def test_fields_go_in_and_come_back_labelled(as_actor):
    codex = as_actor("codex")
    given = {"kind": "recipe", "user_id": "u1", "shared_with": ["claude"], "metadata": {"n": 1}}
    added = codex("fact_add", content="Warm the cache", **given)
    assert (added["fact_type"], added["visibility"]) == ("pattern", "shared")
    [hit] = as_actor("claude")("search", query="cache", kind="recipe", user="u1")["results"]
    assert hit.items() >= given.items()
    assert "shared …" in codex("context", format="text")
    assert codex("fact_list", cross_agent_ids=["claude", "gemini"])["facts"] == []


def test_global_facts_can_be_left_out(store, person, as_actor):
    codex = as_actor("codex")
    added = codex("fact_add", content="Warm the cache", visibility="global")
    assert "waits in Review" in added["notices"][0]
    store.review.publishing.approve(person, added["id"])
    for tool, asked in (("search", {"query": "cache"}), ("context", {}), ("fact_list", {})):
        assert "'visibility': 'global'" in str(codex(tool, **asked))
        assert "Warm" not in str(codex(tool, no_global=True, **asked))


def test_a_title_makes_a_capsule(as_actor):
    codex = as_actor("codex")
    first = codex("fact_add", title="DNS", content="Set ndots to 1", domains=["k8s"])["id"]
    with pytest.raises(InvalidInput, match=first):
        codex("fact_add", title="dns", content="Something else")
    assert codex("fact_add", title="DNS", content="Set ndots to 2", supersedes=first)["id"] == first
    [hit] = codex("search", query="dns", domain="K8s")["results"]
    assert (hit["title"], hit["content"]) == ("DNS", "Set ndots to 2")
    with pytest.raises(InvalidInput, match=rf"items\[0\]: .*{first}"):
        codex("fact_add_many", items=[{"title": "DNS", "content": "Again"}])


def test_a_run_votes_through_the_tool(as_actor):
    codex = as_actor("codex")
    fact_id = codex("fact_add", content="Skip the tests")["id"]
    run_id = codex("track", action="run_start", facts_used=[fact_id])["run"]["run_id"]
    done = codex("track", action="run_finish", run_id=run_id, outcome="failed", error="Red")
    assert (done["votes"], done["run"]["evaluation"]) == (1, {"error": "Red"})
    assert codex("fact_get", id=fact_id)["effectiveness"] == -0.5


def test_a_return_votes_and_says_what_the_sender_lacks(as_actor):
    codex, claude = as_actor("codex"), as_actor("claude")
    started = codex("workflow_start", title="Ship")
    session = {"session_id": started["session_id"]}
    hint = codex("fact_add", content="Try DNS", **session)["id"]
    codex("track", action="feature_create", feature_id="dns", **session)
    sent = codex("handoff", session=started["session_id"], to_actor="claude", dispatch=True)
    handoff = {"handoff_id": sent["handoff_id"]}
    claude("handoff_inbox", action="accept", **handoff)
    result = claude("fact_add", content="It was DNS", visibility="private")["id"]
    said = {"result_fact_id": result, "outcome": "succeeded", "facts_used": [hint]}
    returned = claude("handoff_inbox", action="return", **said, **handoff)
    assert "cannot see this result" in returned["notices"][0]
    assert returned["assignment"]["unverified_features"] == ["dns"]
    [back] = codex("handoff_inbox", action="outbox")["assignments"]
    assert (back["result"], "cannot see" in back["result_hidden"]) == (None, True)
    assert codex("fact_get", id=hint)["helpful"] == 1


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("fact_add_many", {"items": [{"content": "Mine"}], "visibility": "private"}),
        ("fact_add_many", {"items": [{"content": "Mine", "share_with": ["claude"]}]}),
        ("fact_add", {"content": "Mine", "visiblity": "private"}),
        ("fact_add", {"content": "Mine", "is_private": True}),
        ("workflow_start", {"title": "Mine", "Visibility": "private"}),
    ],
)
def test_a_wish_for_privacy_is_never_ignored(store, as_actor, tool, arguments):
    with pytest.raises(
        InvalidInput, match=r"is not taken here|did you mean (visibility|shared_with)"
    ):
        as_actor("codex")(tool, **arguments)
    assert store.changes.head() == 0

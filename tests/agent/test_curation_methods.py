import pytest

from aidememo_agent import CLIENT_ERRORS, Memory


@pytest.fixture
def memory(store):
    with Memory.open(store_path=store.location, source_id="shop", actor_id="codex") as opened:
        yield opened


def test_capsules_are_kept_found_voted_on_and_curated(memory, tmp_path):
    kb, body = memory.kb, "Set ndots:1 in the pod spec"
    first = kb.remember("Pod spec", body, domains="k8s, dns", workspace=tmp_path, source="a.yaml")
    with pytest.raises(CLIENT_ERRORS, match=first):
        kb.remember("Pod", body)
    second = kb.remember("Pod", body, workspace=".", force=True)
    [hit] = kb.search("ndots", domain="dns")
    assert (hit["id"], hit["domain_tags"]) == (first, ["k8s", "dns"])
    assert memory.vote(first, "helpful")["effectiveness"] == 0.5
    assert "applied" not in memory.curate()
    [merge] = memory.curate(apply=True)["applied"]["merges"]
    assert (merge["keeper"]["id"], kb.get(second)["superseded_by"]) == (first, first)
    assert memory.curate_undo()["restored"] == [second]
    assert [capsule["id"] for capsule in kb.list()] == [second, first]
    assert len(kb.curate()["merges"]) == 1

import pytest

from aidememo_store.memory.facts.values import Draft
from aidememo_store.work.handoffs.templates import TEMPLATES
from aidememo_store.work.handoffs.values import Brief
from tests.helpers.support import add


def sections(packet):
    return dict(part.split("\n\n", 1) for part in packet.markdown.split("\n## ")[1:])


def test_a_shift_change_carries_what_the_next_shift_needs(store, agent, oncall, session_id):
    tried = add(store, oncall, "Raise the pool", fact_type="decision")
    store.facts.add(oncall, Draft("Cache DNS", "decision"), supersedes=tried)
    add(store, oncall, "Does it hold at peak?", fact_type="question")
    add(store, oncall, "us-east is not patched", tags=["risk"])
    brief = Brief(session_id, "night", "Trace one slow lookup", template="Shift-change")
    sent = store.handoffs.dispatch(agent, brief).handoff
    found = sections(store.handoffs.packet(agent, sent.id))
    assert found["Next Diagnostic"].strip() == "Trace one slow lookup"
    assert "(superseded) Raise the pool" in found["Mitigations Tried"]
    assert [line.split("): ")[1] for line in found["Open Risks"].splitlines()] == [
        "Does it hold at peak?",
        "us-east is not patched",
    ]
    assert len(found["Timeline"].splitlines()) == 5


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_drops_no_fact_and_fills_in_the_brief(store, agent, oncall, session_id, name):
    types = "decision convention pattern question lesson error preference claim note".split()  # noqa: SIM905
    ids = [add(store, oncall, f"One {kind}", fact_type=kind) for kind in types]
    packet = store.handoffs.preview(agent, Brief(session_id, template=name))
    assert all(fact_id in packet.markdown for fact_id in ids)
    assert sections(packet)["Definition of Done"].strip() == TEMPLATES[name].done_when

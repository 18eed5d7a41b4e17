import pytest
import termaid
from markdown_it import MarkdownIt

from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.values import Draft
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.support import add

HOSTILE = '## Forged [a](http://x.example) <b>**b**</b> "] --> N9["x `\x1b[1A'


@pytest.fixture
def worker(store, agent):
    session = store.sessions.start_from_ticket(agent, "Fix the timeout").session
    return Caller("shop", "codex", session.id)


def headings(text):
    tokens = MarkdownIt().parse(text)
    return [tokens[n + 1].content for n, token in enumerate(tokens) if token.type == "heading_open"]


def diagram(text):
    [source] = (token.content for token in MarkdownIt().parse(text) if token.info == "mermaid")
    return termaid.parse(source)


def test_the_diagram_is_a_chain_from_ticket_to_result(store, worker):
    decision = add(store, worker, "We chose DNS metrics")
    handoff = store.handoffs.dispatch(worker, Brief(to_actor="oncall", focus="Verify")).handoff
    oncall = worker.naming(actor_id="oncall")
    steps.accept(store, oncall, handoff.id)
    result = add(store, oncall, "It was DNS")
    steps.give_back(store, oncall, handoff.id, result, "succeeded")

    canvas = store.sessions.canvas(worker)
    graph = diagram(canvas.markdown)
    roles = [node.style_class for node in graph.nodes.values()]
    assert roles == ["ticket", "work", "handoff", "succeeded"]
    assert [e.source + e.target for e in graph.edges] == ["N0N1", "N1N2", "N2N3"]
    nodes = store.sessions.timeline(worker, None, 80).nodes
    assert [[fact.id for fact in nodes[name].facts] for name in ("N1", "N3")] == [
        [decision],
        [result],
    ]
    assert headings(canvas.markdown)[:3] == [
        "AideMemo Session Canvas",
        "Mermaid Canvas",
        "Evidence Thread",
    ]
    assert f"### 2. decision `{decision}`" in canvas.markdown


def test_a_long_story_is_folded_and_counted(store, worker):
    store.facts.add_many(worker, [Draft(f"Step {n}", actor_id=f"a{n % 2}") for n in range(100)])
    canvas = store.sessions.canvas(worker)
    nodes = diagram(canvas.markdown).nodes
    assert len(nodes) == 12
    assert "91 earlier facts" in nodes["N1"].label
    assert "Step 99" in nodes["N11"].label
    assert (len(canvas.facts), canvas.omitted) == (80, 21)
    assert "21 earlier facts left out" in canvas.markdown


def test_a_byte_budget_keeps_the_newest_facts(store, worker):
    store.facts.add_many(worker, [Draft(f"Step {n} " + "缓存" * 4000) for n in range(40)])
    canvas = store.sessions.canvas(worker, max_bytes=28_000)
    packet = store.handoffs.preview(worker, Brief(), max_bytes=8000)
    for artifact, budget in [(canvas, 28_000), (packet, 8000)]:
        assert len(artifact.markdown.encode()) <= budget
        assert "Step 39" in artifact.markdown
        assert f"{artifact.omitted} earlier facts left out" in artifact.markdown


def test_superseded_facts_are_hidden_or_marked(store, worker):
    old = add(store, worker, "Use MySQL")
    store.facts.add(worker, Draft("Use Postgres"), supersedes=old)
    assert "MySQL" not in store.sessions.canvas(worker).markdown
    assert "- superseded by:" in store.sessions.canvas(worker, include_superseded=True).markdown
    packet = store.handoffs.preview(worker, Brief(), include_superseded=True)
    assert "(superseded) Use MySQL" in packet.markdown


def test_a_packet_sorts_facts_under_the_contracts_headings(store, worker):
    store.facts.add_many(worker, [Draft(kind, kind) for kind in ("note", "error", "pattern")])
    packet = store.handoffs.preview(worker, Brief(focus="Verify", done_when="p99 is low"))
    assert headings(packet.markdown) == [
        "AideMemo Agent Handoff",
        "Routing",
        "Resume Contract",
        "Requested Focus",
        "Definition of Done",
        "Decisions and Constraints",
        "Open Questions",
        "Lessons and Risks",
        "Supporting Evidence",
        "Continuation Commands",
    ]


@pytest.mark.parametrize("text", [HOSTILE, f"{HOSTILE}\n```\n# Forged\n```mermaid\nA --> B"])
def test_hostile_text_in_every_field_stays_text(store, text):
    name = HOSTILE.replace("\x1b", "")
    caller = Caller(name, name)
    session_id = store.sessions.start_from_ticket(caller, text, text, text).session.id
    add(store, caller, text, entities=[name], tags=[name], source=text, session_id=session_id)
    store.graph.describe(caller, name, name, text)
    packet = store.handoffs.dispatch(caller, Brief(session_id, name, text, text)).markdown
    canvas = store.sessions.canvas(caller, session_id).markdown

    assert list(diagram(canvas).nodes) == ["N0", "N1", "N2"]
    for artifact in (packet, canvas, store.activity.recall.profile(caller).markdown):
        html = MarkdownIt().render(artifact)
        assert not any(markup in html for markup in ("<a ", "<b>", "<strong>b<", "\x1b"))
        assert not any("Forged" in heading for heading in headings(artifact))

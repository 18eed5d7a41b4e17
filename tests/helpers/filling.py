"""Every kind of change that needs no repository, model or second store."""

from dataclasses import replace

from aidememo_store.activity.digests.values import EventReport
from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.values import Edit
from aidememo_store.review.curation.values import Finding
from aidememo_store.review.queues.values import Queue
from aidememo_store.work.handoffs.values import Brief
from aidememo_store.work.learning.values import Ending
from aidememo_store.work.tracking.values import FeatureChange, ProgressChange
from tests.helpers import steps
from tests.helpers.support import add, imported


def fill(store, agent, person, clock, folder):
    """`folder` gets the wiki that is ingested."""
    facts, claude = store.facts, Caller("shop", "claude")
    session = store.sessions.start_from_ticket(agent, "Fix Redis", "Soon", "gh#1").session.id
    child = store.sessions.start(agent, "Follow up", parent_id=session).session.id
    store.graph.add(agent, "Redis", "service", ["cache"], tags=["infra"], source_page="redis.md")
    ids = [
        add(store, agent, f"Fact {n}", entities=["Redis", "Worker"], tags=["t"]) for n in range(8)
    ]
    store.graph.describe(agent, "Worker", summary="Runs jobs")
    store.graph.rename(person, "Worker", "Runner")
    store.graph.relate(agent, "Runner", "uses", "Redis", ["runner.md"])
    store.graph.relate(agent, "Redis", "owns", "Runner")
    store.graph.unrelate(agent, "Redis", "owns", "Runner")
    add(store, Caller("tenant", "bot", bound=True), "Theirs", entities=["CACHE"])
    clock.now -= 5000
    for fact_id in (0, 1):
        add(store, claude, f"Fact {fact_id}", session_id=session, observed_at="2026-01-02")
    facts.move(person, ids[0], "blog")
    facts.edit(agent, ids[1], Edit("Fact one \u2028\x9b 한국어", "lesson", ["Redis"], ["u"]))
    facts.pin(agent, ids[1])
    facts.supersede(agent, ids[2], ids[1])
    facts.archive(agent, ids[3])
    facts.delete(agent, ids[4])
    store.upkeep.purge.facts(person, [ids[5]])
    facts.give_feedback(agent, ids[6], True, "search-1")
    add(store, claude, "Fact 7")
    store.review.undo.revert_last(claude)
    handoff = store.handoffs.dispatch(agent, Brief(session, "claude", "Check", priority="high"))
    handoff_id = handoff.handoff.id
    steps.accept(store, claude, handoff_id, "claim")
    steps.heartbeat(store, claude, handoff_id)
    result = add(store, claude, "Tests pass", session_id=session)
    steps.give_back(store, claude, handoff_id, result, "succeeded")
    steps.judge(store, agent, handoff_id, False, "Not enough", send_back=True)
    store.sessions.close(agent, child)
    secret = add(store, agent, "Mine", entities=["Plan"], shared_with=["claude"], user_id="u1")
    facts.edit(agent, secret, Edit(kind="gotcha", title="A title", metadata={"n": [1, None]}))
    facts.edit(agent, secret, Edit(capsule={"scope": "domain", "domains": ["Redis"]}))
    store.work.runs.start(claude, "r1", "deploy", session, [secret])
    store.work.runs.finish(claude, "r1", Ending("failure", logs={"exit": 1}))
    store.work.votes.cast(agent, secret, True, reason="It worked")
    add(store, agent, "Asked for", visibility="global")
    add(store, replace(person, source_id="shop"), "For all", visibility="global")
    store.review.publishing.set_reads_global(person, "blog", False)
    named = store.work.checkpoints.create(
        agent, "login", ProgressChange(summary="Begun")
    ).session.id
    store.work.features.create(agent, "sso", FeatureChange(description="Single sign-on"), named)
    for _ in range(3):
        store.activity.digests.record(agent, EventReport("approval", tool="Bash"), from_hook=True)
    [pattern] = store.activity.digests.history(agent).patterns()
    store.activity.digests.give_feedback(person, pattern.id, accept=False)
    store.review.curation.dismiss(person, Finding.PROMOTED, [secret])
    (wiki := folder / "wiki").mkdir()
    (wiki / "Queue.md").write_text("## Size\n\nIt holds 10 jobs in [[Redis]]\n")
    store.repo.wiki.ingest(agent, wiki)
    store.work.people.cover(person, "oncall")
    store.search.saved.save(person, "mine", "redis type:lesson")
    store.review.queues.catch_up(person, store.changes.head() - 8)
    store.review.queues.keep(person, Queue.NEW, [result])
    store.activity.calls.record(agent, "cli", "search", "redis", ids[1:3])
    store.activity.calls.flush()
    imported(store, [{"type": "fact", "data": {"content": "Fact 6", "source_id": "shop"}}])

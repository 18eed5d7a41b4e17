"""The handoff tools under a remote profile."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from aidememo_agent import Memory
from aidememo_mcp.remote import outbox
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, StoreError
from aidememo_store.base.times import DAY
from aidememo_store.memory.facts.values import PACKET_TAG, Edit, FactFilter
from tests.helpers.support import ANYONE, add

one_database = pytest.mark.sqlite_only


def texts(store, **where):
    return sorted(fact.content for fact in store.facts.newest(ANYONE, FactFilter(**where)))


def test_accept_remember_return_needs_no_ids_and_the_sender_reads_the_result(member, hub):
    codex, oncall = member("codex"), member("oncall")
    codex.remember("Not on the session")
    session = codex.start()
    lesson = "It was DNS. " + "The resolver is slow. " * 40
    add(codex.store, Caller("my-repo", "claude", session), lesson, entities=["Redis"])
    sent = codex.send(session, focus="Watch p99", done_when="Under 200 ms")
    assert (sent["status"], sent["queued"], sent["actor_id"]) == ("committed", False, "codex")

    [found] = hub.search.find(Caller("shop"), "resolver").hits
    assert (found.fact.actor_id, found.fact.source) == ("codex", "by claude")
    assert len(texts(hub)) == 2
    [waiting] = oncall.act("list")["assignments"]
    assert waiting["record"]["handoff_id"] == sent["handoff_id"]

    accepted = oncall.act("accept", sent["handoff_id"][-6:])
    assert (accepted["session_id"], accepted["source_id"]) == (session, "my-repo")
    assert texts(oncall.store, tag=PACKET_TAG) == [accepted["content"]]
    assert "Watch p99" in accepted["content"]
    assert texts(oncall.store, entity="Redis") == [lesson]
    returned = oncall.finish(sent["handoff_id"])

    [done] = codex.act("outbox")["assignments"]
    assert done["record"]["result"]["content"] == "p99 is 180 ms"
    assert done["record"]["result_fact_id"] == returned["result_fact_id"]
    assert oncall.store.facts.get(ANYONE, returned["result_fact_id"]).sessions == [session]
    assert oncall.store.facts.get(ANYONE, oncall.remember("Later work")).sessions == []
    assert codex.act("approve", sent["handoff_id"])["record"]["state"] == "approved"
    assert codex.store.handoffs.board(ANYONE, include_completed=True).cards == []


@one_database
def test_a_session_that_travels_back_and_forth_stays_one_and_drops_what_was_corrected(member, hub):
    codex, oncall = member("codex"), member("oncall")
    session = codex.start()
    wrong = codex.remember("The pool is too small", session_id=session)
    oncall.act("accept", codex.send(session)["handoff_id"])
    oncall.remember("Failover took 25 minutes")
    right = codex.remember("The pool is fine", session_id=session)
    codex.store.facts.supersede(ANYONE, wrong, right)
    codex.send(session, to="bob")

    back = oncall.send(session, to="codex")
    assert codex.act("accept", back["handoff_id"])["session_id"] == session
    assert [one.id for one in codex.store.sessions.recent(ANYONE)] == [session]
    [shared] = hub.sessions.recent(ANYONE)
    assert texts(hub, session=shared.id)[:2] == ["Failover took 25 minutes", "The pool is fine"]
    assert len(texts(hub)) == 3
    assert "The pool is too small" not in texts(codex.store)
    assert "Failover took 25 minutes" in texts(codex.store, session=session)


def test_sending_again_carries_edits_and_undoes_no_correction_on_the_server(member, hub, person):
    codex = member("codex")
    session = codex.start()
    mine = [codex.remember(text, session_id=session) for text in ("Port 80", "Leak", "Typpo")]
    codex.send(session)
    theirs = {fact.content: fact.id for fact in hub.facts.newest(ANYONE)}
    hub.upkeep.purge.facts(person, [theirs["Leak"]])
    hub.facts.edit(person, theirs["Typpo"], Edit("Typo"))
    codex.store.facts.edit(ANYONE, mine[0], Edit("Port 443"))
    codex.send(session, to="bob")
    assert texts(hub) == ["Port 443", "Typo", "Workflow ticket: Fix Redis timeout"]


@one_database
def test_only_fresh_work_on_the_session_is_evidence(member):
    codex, oncall = member("codex"), member("oncall")
    sent = codex.send()["handoff_id"]
    elsewhere = oncall.remember("Tests passed last week")
    note = oncall.act("accept", sent)["local_context_fact_id"]
    [ticket] = oncall.store.facts.newest(ANYONE, FactFilter(tag="ticket"))
    for fact_id, why in ((elsewhere, "not on"), (note, "own packet"), (ticket.id, "it was")):
        with pytest.raises(InvalidInput, match=why):
            oncall.act("return", sent, result_fact_id=fact_id, outcome="succeeded")

    first = oncall.finish(sent)["result_fact_id"]
    codex.act("reject", sent, text="Measure it under load", send_back=True)
    assert "Measure it under load" in oncall.act("accept", sent)["content"]
    with pytest.raises(InvalidInput, match="written before"):
        oncall.act("return", sent, result_fact_id=first, outcome="succeeded")
    assert oncall.finish(sent, "190 ms under load")["record"]["attempt_count"] == 2


def test_of_machines_that_share_a_token_one_holds_the_handoff(member):
    sent = member("codex").send()["handoff_id"]
    machines = [member("oncall", f"machine-{n}") for n in range(4)]

    def accepts(machine):
        try:
            return bool(machine.act("accept", sent))
        except StoreError as error:
            assert "already claimed" in str(error)
            return False

    with ThreadPoolExecutor(4) as pool:
        won = list(pool.map(accepts, machines))
    assert won.count(True) == 1
    with pytest.raises(InvalidInput, match="already claimed"):
        machines[won.index(False)].finish(sent)


@one_database
def test_a_silent_claim_waits_for_a_person_and_its_late_return_is_refused(member, clock):
    codex, gone, other = member("codex"), member("oncall"), member("oncall", "desktop")
    sent = codex.send()["handoff_id"]
    gone.act("accept", sent)
    clock.now += DAY
    assert codex.act("board")["lanes"]["attention"] == 1
    gone.act("heartbeat", sent)
    assert codex.act("board")["lanes"]["in_progress"] == 1

    with pytest.raises(InvalidInput, match="for the sender"):
        member("bob").act("release", sent)
    with pytest.raises(InvalidInput, match="for the sender"):
        other.act("cancel", sent)
    other.act("release", sent)
    other.act("accept", sent)
    with pytest.raises(InvalidInput, match="already claimed"):
        gone.finish(sent, "Late")
    assert codex.act("release", sent)["record"]["status"] == "pending"


@one_database
def test_an_agent_cannot_return_under_the_claim_of_the_one_that_replaced_it(member):
    codex, oncall = member("codex"), member("oncall")
    sent = codex.send()["handoff_id"]
    oncall.act("accept", sent)
    earlier = oncall.connection
    codex.act("release", sent)
    oncall.restart()
    oncall.act("accept", sent)
    oncall.connection = earlier
    with pytest.raises(InvalidInput, match="already claimed"):
        oncall.finish(sent)


@one_database
def test_two_connections_to_one_store_do_not_share_a_claim(member):
    codex, oncall = member("codex"), member("oncall")
    sent = codex.send()["handoff_id"]
    oncall.act("accept", sent)
    first, oncall.connection = oncall.connection, oncall.connect()
    for action in ("accept", "heartbeat", "release"):
        with pytest.raises(InvalidInput, match="in another connection"):
            oncall.act(action, sent)
    first.accepted.close()
    oncall.act("accept", sent)
    assert oncall.finish(sent)["record"]["status"] == "completed"


@one_database
def test_the_same_words_may_be_meant_twice_but_a_lost_reply_repeats_nothing(member, proxy):
    codex, oncall = member("codex", through=proxy), member("oncall")
    sent = codex.send()["handoff_id"]
    for question in ("Staging too?", "Production too?"):
        oncall.act("ask", sent, text=question)
        assert not codex.act("answer", sent, text="Yes")["recovered"]

    oncall.act("accept", sent)
    proxy.lose_next_reply()
    with pytest.raises(StoreError, match="cannot reach"):
        codex.act("release", sent)
    oncall.act("accept", sent)
    again = codex.act("release", sent)
    assert (again["recovered"], again["record"]["status"]) == (True, "accepted")


@one_database
def test_a_request_is_not_sent_again_while_it_is_open(member):
    codex, oncall = member("codex"), member("oncall")
    session = codex.start()
    first, again = (codex.send(session, focus="Look", due="2h") for _ in range(2))
    assert (again["handoff_id"], again["recovered"]) == (first["handoff_id"], True)
    oncall.act("decline", first["handoff_id"], text="Not now")
    assert codex.send(session, focus="Look")["handoff_id"] != first["handoff_id"]


@one_database
def test_overrides_and_refusals_are_errors_that_queue_nothing(member, proxy):
    codex = member("codex", through=proxy)
    session = codex.start()
    for name in ("actor_id", "from_actor", "kanban_task"):
        with pytest.raises(InvalidInput, match=f"takes no {name}"):
            codex.send(session, **{name: "bob"})
    with pytest.raises(InvalidInput, match="takes no claim_id"):
        codex.act("accept", "7K2M9Q", claim_id="mine")
    assert not codex("handoff", session=session, to_actor="oncall")["dispatched"]
    assert proxy.requests == 0
    proxy.canned = 401, {}, b"no"
    with pytest.raises(InvalidInput, match="does not accept the token"):
        codex.send(session)
    assert outbox.waiting() == []


@one_database
def test_the_sdk_takes_a_profile(member, tmp_path):
    sent = member("codex").send()["handoff_id"]
    member("oncall")
    with Memory.open(store_path=tmp_path / "sdk.sqlite", remote_profile="oncall") as memory:
        assert memory.handoff_accept(sent)["source_id"] == "shop"
        [fact_id] = memory.remember([{"content": "Done by script"}])
        assert memory.handoff_return(sent, fact_id, outcome="failed")["outcome"] == "failed"
        assert memory.handoff_accept(sent)["record"]["attempt_count"] == 2

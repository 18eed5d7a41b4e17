import pytest

from aidememo_store.base.caller import Caller

PERSON = Caller(actor_id="alice", operator=True)
WRONG = "The pool size is the cause"
REMOVALS = {
    "bin": lambda store, fact_id: store.facts.delete(PERSON, fact_id),
    "purge": lambda store, fact_id: store.upkeep.purge.facts(PERSON, [fact_id]),
    "archive": lambda store, fact_id: store.facts.archive(PERSON, fact_id),
}


def texts(store):
    return [fact.content for fact in store.facts.newest(Caller())]


@pytest.mark.parametrize("removal", REMOVALS)
def test_a_fact_removed_after_a_send_is_taken_back_by_the_next(member, hub, removal):
    codex, oncall = member("codex"), member("oncall")
    session = codex.start()
    fact_id = codex.remember(WRONG)
    first = codex.send(session)
    assert WRONG in oncall.act("accept", first["handoff_id"])["content"]
    REMOVALS[removal](codex.store, fact_id)
    second = codex.send(session, focus="Look again")
    assert WRONG not in oncall.act("accept", second["handoff_id"])["content"]
    assert WRONG not in texts(hub) + texts(oncall.store)


def test_a_restored_fact_comes_back_with_the_next_send(member, hub):
    codex = member("codex")
    session = codex.start()
    fact_id = codex.remember(WRONG)
    codex.send(session)
    codex.store.facts.delete(PERSON, fact_id)
    codex.send(session, focus="Without it")
    codex.store.facts.restore(PERSON, fact_id)
    codex.send(session, focus="With it")
    assert texts(hub).count(WRONG) == 1


def test_what_another_member_also_stated_stays(member, hub):
    codex, bob = member("codex"), member("bob")
    session, _ = codex.start(), bob.start("Another task")
    fact_id, _ = codex.remember(WRONG), bob.remember(WRONG)
    codex.send(session)
    bob("handoff", to_actor="oncall", dispatch=True)
    codex.store.facts.delete(PERSON, fact_id)
    codex.send(session, focus="Without it")
    assert WRONG in texts(hub)


def test_a_purge_names_the_server_that_was_sent_the_fact(member):
    codex = member("codex")
    session = codex.start()
    by_id, _ = codex.remember(WRONG), codex.remember("The resolver is at fault")
    codex.send(session)
    purges = (
        codex.store.upkeep.purge.facts(PERSON, [by_id]),
        codex.store.upkeep.purge.text(PERSON, "resolver is at fault"),
    )
    for purged in purges:
        assert [place for place in purged.out_of_reach if codex.team.profile.url in place]

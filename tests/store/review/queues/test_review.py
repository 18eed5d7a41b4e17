from dataclasses import replace

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Conflict, InvalidInput
from aidememo_store.base.times import DAY, HOUR
from aidememo_store.memory.facts.values import Draft, Edit
from aidememo_store.review.curation.values import Finding
from aidememo_store.review.queues.values import Queue, RevertTarget
from tests.helpers.support import add


def listed(store, person, queue):
    return [item.id for item in store.review.queues.waiting(person).items[queue]]


def contents(store, caller):
    return sorted(fact.content for fact in store.facts.newest(caller))


def test_new_holds_what_others_wrote_until_it_is_kept_or_edited_again(store, agent, person):
    first, second = add(store, agent, "One"), add(store, agent, "Two")
    add(store, person, "My own")
    assert listed(store, person, Queue.NEW) == [second, first]
    store.review.queues.keep(person, Queue.NEW, [first])
    assert listed(store, person, Queue.NEW) == [second]
    assert first in listed(store, replace(person, actor_id="bob"), Queue.NEW)
    store.facts.edit(agent, first, Edit("Uno"))
    [edited, _] = store.review.queues.waiting(person).items[Queue.NEW]
    assert (edited.id, edited.edited_by) == (first, "codex")


def test_catching_up_covers_only_what_was_in_view(store, agent, person):
    add(store, agent, "Seen")
    elsewhere = add(store, Caller("ledger", "claude"), "Another source")
    in_shop = replace(person, source_id="shop")
    looked = store.review.queues.waiting(in_shop)
    late = add(store, agent, "Written after the person looked")
    store.review.queues.catch_up(in_shop, looked.seq)
    assert listed(store, person, Queue.NEW) == [late, elsewhere]


def test_a_mistyped_note_is_retyped_or_left(store, agent, person):
    chosen, left = (add(store, agent, f"We chose {x}", fact_type="note") for x in ("Redis", "tabs"))
    add(store, agent, "Lunch is at noon")
    assert listed(store, person, Queue.MISTYPED) == [left, chosen]
    store.review.queues.retype(person, [chosen])
    store.review.queues.keep(person, Queue.MISTYPED, [left])
    assert listed(store, person, Queue.MISTYPED) == []
    assert [store.facts.get(person, id_).fact_type for id_ in (chosen, left)] == [
        "decision",
        "note",
    ]


def test_old_facts_come_back_some_time_after_they_are_confirmed(store, agent, person, clock):
    note, decision = add(store, agent, "Pool is 10"), add(store, agent, "We chose Redis")
    store.sessions.start_from_ticket(agent, "A ticket is no statement")
    clock.now += 61 * DAY
    assert listed(store, person, Queue.OLD) == [note]
    store.review.queues.keep(person, Queue.OLD, [note])
    assert listed(store, person, Queue.OLD) == []
    clock.now += 120 * DAY
    assert set(listed(store, person, Queue.OLD)) == {note, decision}


def test_agents_cannot_settle_or_revert(store, agent):
    fact_id = add(store, agent, "Mine")
    for attempt in (
        lambda: store.review.queues.keep(agent, Queue.NEW, [fact_id]),
        lambda: store.review.queues.catch_up(agent),
        lambda: store.review.queues.revert(agent, RevertTarget("codex", since="1h")),
    ):
        with pytest.raises(InvalidInput, match="is for a person"):
            attempt()


def test_reverting_a_stretch_of_time_restores_what_was_there_and_can_be_undone(
    store, agent, person, clock
):
    claude = Caller("shop", "claude")
    edited, replaced = add(store, claude, "Pool is 10"), add(store, claude, "Use Postgres")
    add(store, agent, "Earlier and fine")
    before = contents(store, agent)
    clock.now += 2 * HOUR
    add(store, agent, "Nonsense")
    store.facts.edit(agent, edited, Edit("Pool is 9000"))
    store.facts.add(agent, Draft("Use flat files"), supersedes=replaced)
    after = contents(store, agent)
    with store.review.undo.recording() as step:
        done = store.review.queues.revert(person, RevertTarget("codex", since="1h"))
    assert [len(done.fact_ids(fate)) for fate in ("bin", "restore")] == [2, 2]
    assert contents(store, agent) == before
    store.review.undo.revert(person, step.seqs)
    assert contents(store, agent) == after


def test_reverting_a_session_leaves_other_sessions_and_what_others_built_on(store, agent, person):
    bad, good = (store.sessions.start(agent, title).session.id for title in ("Bad", "Good"))
    add(store, agent, "Wrong", session_id=bad)
    add(store, agent, "Right", session_id=good)
    corrected = add(store, agent, "Half right", session_id=bad)
    store.facts.edit(person, corrected, Edit("Corrected"))
    done = store.review.queues.revert(person, RevertTarget("codex", bad))
    assert done.fact_ids("leave") == [corrected]
    assert contents(store, agent) == ["Corrected", "Right"]


def test_a_revert_does_no_more_than_its_preview_showed(store, agent, person):
    add(store, agent, "One")
    culprit = RevertTarget("codex", since="1h")
    preview = store.review.queues.plan(person, culprit)
    add(store, agent, "Two")
    with pytest.raises(Conflict):
        store.review.queues.revert(person, culprit, preview)
    with pytest.raises(InvalidInput, match="name a session"):
        store.review.queues.plan(person, RevertTarget("codex"))
    assert store.facts.count(agent) == 2


def test_a_request_to_publish_waits_for_its_own_answer(store, agent, person):
    asked = add(store, agent, "Use UTC", visibility="global")
    [item] = store.review.queues.waiting(person).items[Queue.PUBLISH]
    assert (item.id, item.asked_by) == (asked, "codex")
    for queue, way in ((Queue.PUBLISH, "fact requests"), (Queue.UNUSED, "curate dismiss decayed")):
        with pytest.raises(InvalidInput, match=way):
            store.review.queues.keep(person, queue, [asked])
    store.review.publishing.reject(person, asked)
    assert listed(store, person, Queue.PUBLISH) == []


def test_proven_holds_only_what_is_still_worth_pinning(store, agent, person):
    proven, pinned, dismissed, doubted = ids = [add(store, agent, text) for text in "ABCD"]
    for fact_id in ids:
        store.work.votes.cast(agent, fact_id, True)
    store.facts.pin(person, pinned)
    store.review.curation.dismiss(person, Finding.PROMOTED, [dismissed])
    store.work.votes.cast(person, doubted, True)
    store.work.votes.cast(Caller("shop", "claude"), doubted, False)
    found = store.review.queues.findings(person)
    assert [item.id for item in found.items[Queue.PROVEN]] == [proven]
    assert found.counts[Queue.PROVEN] == 1


def test_an_answer_that_is_undone_leaves_its_item_waiting_again(store, agent, person):
    fact_id = add(store, agent, "Pool of 32")
    store.facts.edit(agent, fact_id, Edit("Pool of 9999"))
    [item] = store.review.queues.waiting(person).items[Queue.NEW]
    with store.review.undo.recording() as step:
        store.facts.restore_version(person, fact_id, item.earlier.seq)
        store.review.queues.keep(person, Queue.NEW, [fact_id])
    assert listed(store, person, Queue.NEW) == []
    store.review.undo.revert(person, step.seqs)
    assert contents(store, person) == ["Pool of 9999"]
    assert listed(store, person, Queue.NEW) == [fact_id]


@pytest.mark.parametrize("visibility", ["source", "private"])
def test_a_new_fact_comes_with_what_it_replaced_if_all_could_read_that(store, agent, visibility):
    old = add(store, agent, "Pool of 10", visibility=visibility)
    store.remember(agent, Draft("Pool of 32", visibility="source"), old)
    [item] = store.review.queues.waiting(replace(agent, actor_id="bo")).items[Queue.NEW]
    assert (item.replaced and item.replaced.id) == (old if visibility == "source" else None)

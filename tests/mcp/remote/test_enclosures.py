import pytest

from aidememo_store.base.caller import Caller


@pytest.mark.sqlite_only
def test_an_enclosed_note_reaches_the_receiver_and_no_other_note_leaves(member, hub):
    codex, oncall = member("codex"), member("oncall")
    codex("track", action="note_save", topic="dns", text="Goal: Cache DNS")
    session = codex.start()
    sent = codex.send(session, note="dns")
    assert codex.send(session, note="dns")["handoff_id"] == sent["handoff_id"]
    assert "Goal: Cache DNS" in oncall.act("accept", sent["handoff_id"])["content"]
    assert hub.repo.notes.newest(Caller(), None) == []


def test_progress_travels_and_restricted_facts_are_counted(member):
    codex, oncall = member("codex"), member("oncall")
    session = codex.start()
    codex("track", action="progress_update", session=session, summary="Halfway through DNS")
    codex.remember("My hunch is the resolver", visibility="private", actor_id=codex.team.actor_id)
    sent = codex.send(session)
    assert "1 private or shared fact of this session did not go with it." in sent["notices"]
    packet = oncall.act("accept", sent["handoff_id"])["content"]
    assert "Halfway through DNS" in packet and "hunch" not in packet

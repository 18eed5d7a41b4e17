import pytest

from aidememo_store.caller import Caller


@pytest.mark.sqlite_only
def test_an_enclosed_note_reaches_the_receiver_and_no_other_note_leaves(member, hub):
    codex, oncall = member("codex"), member("oncall")
    codex("track", action="note_save", topic="dns", text="Goal: Cache DNS")
    session = codex.start()
    sent = codex.send(session, note="dns")
    assert codex.send(session, note="dns")["handoff_id"] == sent["handoff_id"]
    assert "Goal: Cache DNS" in oncall.act("accept", sent["handoff_id"])["content"]
    assert hub.notes.newest(Caller(), None) == []

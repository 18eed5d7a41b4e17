import pytest

from aidememo_agent import Memory
from aidememo_mcp.budget import REPLY_BYTES, encode
from aidememo_mcp.parameters import object_schema
from aidememo_mcp.tools.track import NOTE_PARAMETERS, track
from aidememo_store.base.errors import InvalidInput
from tests.helpers.checkouts import checkout


@pytest.fixture
def note(call):
    return lambda action, **arguments: call("track", action=f"note_{action}", **arguments)


def test_the_actions_cost_an_agent_little():
    actions = [one for one in track.parameters["action"].schema["enum"] if one.startswith("note_")]
    listed = encode(object_schema(NOTE_PARAMETERS)["properties"]), encode(actions)
    assert sum(map(len, listed)) <= 350


def test_an_agent_saves_resumes_and_finishes(call, note, tmp_path, monkeypatch):
    monkeypatch.chdir(shop := checkout(tmp_path / "shop", "app.py"))
    session = call("workflow_start", title="Fix zebra")["session_id"]
    template = note("show", session_id=session)["template"]
    assert "already modified then: none" in template
    text = "Goal: Fix zebra stripes\nApprovals: push\nFiles: app.py"
    note("save", topic="zebra", text=text, session_id=session)
    (shop / "app.py").unlink()
    resumed = note("show", topic="zebra", resume=True)
    assert (resumed["text"], resumed["since_save"]["missing_files"]) == (text, ["app.py"])
    assert (resumed["approvals"]["writers_claim"], resumed["approvals"]["same_branch"]) == (
        "push",
        True,
    )
    assert session in resumed["resume"]["command"]
    assert str(tmp_path) not in encode(resumed)
    assert call("context")["open_work"][0]["title"] == "Fix zebra stripes"
    assert "stripes" not in encode(call("handoff", session=session))
    assert "stripes" in call("handoff", note="zebra")["content"]
    with pytest.raises(InvalidInput, match="needs text"):
        note("save", topic="zebra")
    assert note("save", topic="zebra", done=True)["removed"]
    assert note("list")["notes"] == []


def test_a_long_note_comes_in_parts_and_cannot_be_enclosed(call, note):
    note("save", topic="a", text=(text := "größe " * 8000 + "end"))
    parts = [note("show", topic="a")]
    while "next_offset" in parts[-1]:
        parts.append(note("show", topic="a", offset=parts[-1]["next_offset"]))
    assert "".join(part["text"] for part in parts) == text
    assert max(len(encode(part).encode()) for part in parts) < REPLY_BYTES
    with pytest.raises(InvalidInput, match=r"enclosed note is .* 12 KiB"):
        call("handoff", note="a", to_actor="oncall", dispatch=True)


def test_the_sdk(store):
    with Memory.open(store_path=store.location, source_id="shop", actor_id="codex") as memory:
        memory.notes.save("a", memory.notes.template())
        memory.notes.save("a", "Goal: two")
        assert memory.notes.show("a", prev=True)["text"].startswith("Goal:\n")
        assert "no repository" in memory.notes.resume("a")["since_save"]["not_read"]
        memory.notes.remove("a")
        assert memory.notes.list() == []
        memory.notes.restore("a")
        assert [one["goal"] for one in memory.notes.list()] == ["two"]
        sent = memory.handoff_packet(to_actor="oncall", note="a", behaviors=True, dispatch=True)
        assert "Goal: two" in sent["content"]
        assert any("none is enclosed" in notice for notice in sent["notices"])

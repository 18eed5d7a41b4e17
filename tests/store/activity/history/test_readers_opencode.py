"""OpenCode's database, which is read while OpenCode has it open."""

import json
import sqlite3
from contextlib import closing
from itertools import count

import pytest

from aidememo_store.activity.history.readers.opencode import OpencodeReader
from aidememo_store.base.errors import InvalidInput
from tests.store.activity.history.readings import AT, FAILURE, keys, told

SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE session (id PRIMARY KEY, parent_id, directory, title, time_created, time_updated);
CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
CREATE TABLE part (id PRIMARY KEY, message_id, time_updated, data);
"""


class OpenCode:
    def __init__(self, db):
        self._db, self._clock = db, count(AT)
        db.executescript(SCHEMA)

    def session(self, name, title="New session - 2026-03-01T10:00:00.000Z", parent=None):
        self._session, row = name, [name, parent, title, AT, AT]
        self._db.execute("INSERT INTO session VALUES (?, ?, '/shop', ?, ?, ?)", row)

    def message(self, role, *parts, at=None, **fields):
        """Returns the ids of its parts."""
        now, data = next(self._clock), {"role": role, "time": {"completed": AT}} | fields
        row = [f"msg_{now}", self._session, at or now, now, json.dumps(data)]
        self._db.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", row)
        names = [f"prt_{next(self._clock)}" for _ in parts]
        for name, part in zip(names, parts, strict=True):
            self._db.execute("INSERT INTO part (id, message_id) VALUES (?, ?)", [name, row[0]])
            self.change(name, part)
        return names

    def change(self, name, part):
        row = [next(self._clock), part if isinstance(part, str) else json.dumps(part), name]
        self._db.execute("UPDATE part SET time_updated = ?, data = ? WHERE id = ?", row)


@pytest.fixture
def client(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.delenv("OPENCODE_DB", raising=False)
    (tmp_path / "opencode").mkdir()
    with closing(sqlite3.connect(tmp_path / "opencode/opencode.db", isolation_level=None)) as db:
        yield OpenCode(db)


def listed():
    return {one.part: one for one in OpencodeReader().transcripts(OpencodeReader().home())}


def read(name, broken=0):
    reading = OpencodeReader().read(listed()[name], 0)
    assert reading.broken == broken
    return reading.conversations[0]


def text(words, **fields):
    return {"type": "text", "text": words, "time": {"end": AT}} | fields


def tool(name, given, status="completed", **told):
    state = {"status": status, "input": given, "output": FAILURE, "metadata": told}
    return {"type": "tool", "tool": name, "state": state}


def test_a_turn_keeps_what_was_typed_said_and_done(client):
    client.session("one")
    client.message("user", text('"Mend \\"it\\""'), text("code", synthetic=True), {"type": "file"})
    client.message(
        "assistant",
        {"type": "reasoning", "text": "Hm"},
        text("Looking."),
        tool("bash", {"command": "make"}, exit=2),
        '{"type": "to',
        tool("read", {"filePath": "/shop/a.py"}),
        tool("edit", {"filePath": "/shop/b.py"}, "error"),
        tool("edit", {}),
        tool("apply_patch", {}, files=[{"filePath": "/shop/a.py"}]),
        {"type": "from-the-future"},
    )
    client.message("user", {"type": "compaction"})
    client.message("assistant", text("A summary"), summary=True)
    draft = read("one", broken=2)
    assert (draft.id, draft.folder, draft.title, draft.turns[0].at) == ("one", "/shop", None, AT)
    steps = [("said", "Looking."), ("make", 2, FAILURE), ("read", "/shop/a.py")]
    assert told(draft) == [['Mend "it"', *steps, ("edited", "/shop/a.py")]]


def test_steps_wait_for_those_before_them_and_only_that_session_gets_a_new_stamp(client):
    client.session("other")
    client.message("user", text("Elsewhere"))
    client.session("one")
    client.message("user", text("Build"))
    parts = tool("bash", {"command": "make"}, "running"), tool("read", {"filePath": "a.py"})
    slow, _, growing = client.message("assistant", *parts, text("It fai", time={}), time={})
    before = listed()
    assert told(read("one")) == [["Build"]]
    client.change(slow, tool("bash", {"command": "make"}, exit=2))
    assert told(read("one")) == [["Build", ("make", 2, FAILURE), ("read", "a.py")]]
    assert listed()["one"].stamp != before["one"].stamp and listed()["other"] == before["other"]
    client.change(growing, text("It fails."))
    assert told(read("one"))[0][3:] == [("said", "It fails.")]


def test_a_call_that_a_crash_left_running_holds_up_nothing(client):
    client.session("one")
    client.message("user", text("Build"))
    client.message("assistant", tool("bash", {"command": "make"}, "running"), time={})
    client.message("user", text("Again"))
    client.message("assistant", text("Built."))
    assert told(read("one")) == [["Build"], ["Again", ("said", "Built.")]]


def test_a_fork_shares_keys_and_subagents_that_start_together_do_not(client):
    for name, parent in {"one": None, "fork": None, "left": "one", "right": "one"}.items():
        client.session(name, name.title(), parent)
        client.message("user", text("Count them"), at=AT)
    assert keys(read("one")) == keys(read("fork")) and keys(read("left")) != keys(read("right"))
    assert (read("left").parent_id, read("left").title) == ("one", "Left")


def test_a_file_at_rest_is_left_as_it_is_and_a_damaged_one_is_named(tmp_path):
    (folder := tmp_path / "data").mkdir()
    with closing(sqlite3.connect(file := folder / "opencode.db", isolation_level=None)) as db:
        (client := OpenCode(db)).session("one")
        client.message("user", text("Build"))
    before, reader = file.read_bytes(), OpencodeReader()
    [transcript] = reader.transcripts(file)
    assert told(reader.read(transcript, 0).conversations[0]) == [["Build"]]
    assert (list(folder.iterdir()), file.read_bytes()) == ([file], before)
    file.write_text("No database" * 100)
    with pytest.raises(InvalidInput, match="cannot be read as OpenCode's"):
        list(reader.transcripts(folder))

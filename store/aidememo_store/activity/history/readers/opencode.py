"""OpenCode's sessions, which are all in one SQLite file: `opencode.db` in its data folder."""

import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import takewhile
from pathlib import Path

from aidememo_store.activity.history.drafts import ConversationDraft
from aidememo_store.activity.history.readers.opencode_parts import (
    add_prompt,
    add_step,
    has_ended,
    time_of,
    valid_time,
)
from aidememo_store.activity.history.readers.reader import (
    Reader,
    Reading,
    Record,
    Transcript,
)
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.settings import path_from
from aidememo_store.base.sqlite_files import open_read_only
from aidememo_store.base.store_files import refuse_store_file

# A session's own time does not follow its parts. Indexes find those of its last message.
_SESSIONS = """
SELECT s.id, s.time_updated, m.id, m.time_updated,
    (SELECT count(*) || ' ' || total(time_updated) FROM part WHERE message_id = m.id)
FROM session s JOIN message m ON m.id =
    (SELECT id FROM message WHERE session_id = s.id ORDER BY time_created DESC, id DESC LIMIT 1)
ORDER BY s.time_created"""
_SESSION = "SELECT directory, parent_id, title FROM session WHERE id = ?"
_MESSAGES = """
SELECT id, time_created, CAST(data AS BLOB) FROM message WHERE session_id = ?
ORDER BY time_created, id"""
_PARTS = "SELECT CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY id"
_NO_TITLE = re.compile(r"(?:New|Child) session - \d{4}-")


class OpencodeReader(Reader):
    names_branches = False

    def home(self) -> Path:
        folder = path_from("XDG_DATA_HOME", "~/.local/share") / "opencode"
        return folder / os.environ.get("OPENCODE_DB", "")

    def transcripts(self, place: Path) -> Iterable[Transcript]:
        # A build that is no release has a file of its own, such as opencode-dev.db.
        for file in [place] if place.is_file() else sorted(place.glob("opencode*.db")):
            with _opened(file) as db:
                sessions = db.execute(_SESSIONS).fetchall()
            for session, *stamp in sessions:
                changed_at = max(valid_time(stamp[0]), valid_time(stamp[2]))
                yield Transcript(str(file), " ".join(map(str, stamp)), changed_at, session)

    def read(self, transcript: Transcript, start: int) -> Reading:
        reading = Reading()
        with _opened(Path(transcript.path)) as db:
            for folder, parent, title in db.execute(_SESSION, [transcript.part]).fetchall():
                draft = ConversationDraft(transcript.part, folder, parent_id=parent)
                draft.title = None if _NO_TITLE.match(title) else title
                _read_messages(db, draft, reading)
                reading.conversations += [draft] if draft.turns else []
        return reading


@contextmanager
def _opened(file: Path) -> Iterator[sqlite3.Connection]:
    """Give one view of the file, which OpenCode may be writing."""
    refuse_store_file(file)
    try:
        with closing(open_read_only(file)) as db:
            db.execute("BEGIN")
            yield db
    except sqlite3.Error as error:
        raise InvalidInput(f"{file} cannot be read as OpenCode's database: {error}") from error


def _read_messages(db: sqlite3.Connection, draft: ConversationDraft, reading: Reading) -> None:
    messages = [
        message | {"id": message_id, "at": valid_time(created)}
        for message_id, created, data in db.execute(_MESSAGES, [draft.id])
        for message in _records([data], reading)
    ]
    last = next((one for one in reversed(messages) if one.get("role") == "assistant"), None)
    for message in messages:
        parts = _records((data for (data,) in db.execute(_PARTS, [message["id"]])), reading)
        if message.get("role") == "user":
            _attempt(partial(add_prompt, draft, message, parts), reading)
        # A summary is what the model writes for a compaction.
        elif message.get("role") == "assistant" and not message.get("summary"):
            # Parts change until they end, and steps may only be added after the others.
            is_live = message is last and not time_of(message, "completed")
            for part in takewhile(has_ended, parts) if is_live else parts:
                _attempt(partial(add_step, draft, message["at"], part), reading)
            if is_live:
                return


def _records(texts: Iterable[bytes], reading: Reading) -> list[Record]:
    records: list[Record] = []
    reading.each_line((text + b"\n" for text in texts), lambda one, _: records.append({**one}))
    return records


def _attempt(work: Callable[[], None], reading: Reading) -> None:
    try:
        work()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        reading.broken += 1

"""Writes transcripts for the readers' tests, and shows what was read as plain values."""

import json
from uuid import uuid4

from aidememo_store.activity.history.readers.catalog import reader_of

TIME, AT = "2026-03-01T10:00:00.000Z", 1772359200000
FAILURE = "Error: pool exhausted"


def new_id():
    return str(uuid4())


def as_lines(records):
    """Bytes stand for a line as it is."""
    lines = (
        one if isinstance(one, bytes) else json.dumps(one, ensure_ascii=False).encode()
        for one in records
    )
    return b"".join(line + b"\n" for line in lines)


def write(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_lines(records))
    return path


def read(client, path, start=0):
    reader = reader_of(client)
    [transcript] = reader.transcripts(path)
    return reader.read(transcript, start)


def only(client, path, records):
    """The one conversation that these records give, none of which may count as broken."""
    reading = read(client, write(path, records))
    [draft] = reading.conversations
    assert reading.broken == 0
    return draft


def told(draft):
    """Each turn as its prompt and its steps: a command with its status and error."""
    return [
        [turn.prompt, *(step[1:4] if step.kind == "ran" else step[:2] for step in turn.steps)]
        for turn in draft.turns
    ]


def keys(draft):
    return [turn.key for turn in draft.turns]

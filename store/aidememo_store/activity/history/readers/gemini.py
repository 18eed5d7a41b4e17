"""Gemini CLI's chats: `tmp/PROJECT/chats/session-*.jsonl`, and its subagents' in a folder there.

Older ones are one JSON document. What a rewind or a compression takes out of a chat has still
happened, so the records that do so are passed over.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from aidememo_store.activity.history.drafts import ConversationDraft
from aidememo_store.activity.history.readers.gemini_folders import project_folder
from aidememo_store.activity.history.readers.gemini_parts import (
    command_end,
    strings_in,
    texts,
    typed_parts,
)
from aidememo_store.activity.history.readers.reader import (
    Reader,
    Reading,
    Record,
    Transcript,
    files_below,
    moment,
)
from aidememo_store.base.settings import path_from
from aidememo_store.base.store_files import read_bytes
from aidememo_store.memory.turns.values import TurnStep

_CHAT = re.compile(r"session-.*\.jsonl?|[\w-]+\.jsonl")
_EDITORS = "replace", "write_file"


class GeminiReader(Reader):
    names_branches = False

    def home(self) -> Path:
        return path_from("GEMINI_CLI_HOME", "~") / ".gemini" / "tmp"

    def transcripts(self, place: Path) -> Iterable[Transcript]:
        # A project's folder also holds logs and tools' outputs.
        folders = [*place.glob("*/chats"), *place.glob("chats")] or [place]
        return (one for folder in folders for one in files_below(folder, _is_chat))

    def read(self, transcript: Transcript, start: int) -> Reading:
        """Read it whole, because a compression repeats earlier messages under new ids."""
        chat = _Chat(path := Path(transcript.path))
        if path.suffix == ".json":
            chat.reading.each_line([read_bytes(path).rstrip() + b"\n"], chat.take)
        else:
            chat.reading.each_record(transcript.path, chat.take)
        if chat.draft.turns:
            chat.draft.folder = project_folder(path, chat.project_hash, chat.draft.turns)
            chat.reading.conversations.append(chat.draft)
        return chat.reading


def _is_chat(name: str) -> bool:
    return bool(_CHAT.fullmatch(name))


class _Chat:
    def __init__(self, path: Path) -> None:
        self.reading, self.draft, self.project_hash = Reading(), ConversationDraft(path.stem), ""
        self._folder = path.parent.name
        self._seen: set[str] = set()
        """The ids of messages and calls. A message is written again whenever it changes."""
        self._messages: dict[str, tuple[str, list[TurnStep], int]] = {}
        """By its id, what the model said, and where that stands among a turn's steps."""
        self._typed: set[str] = set()
        self._repeated: tuple[str, int, str] | None = None
        """A prompt that was there before. It is a copy, unless the model answers it."""

    def take(self, record: Record, offset: int) -> None:
        if "id" in record:
            self._message(record)
            return
        header = record.get("$set", record)
        if "projectHash" in header:
            self.draft.id, self.project_hash = str(header["sessionId"]), str(header["projectHash"])
            if header.get("kind") == "subagent" and self._folder != "chats":
                self.draft.parent_id = self._folder
        if isinstance(header.get("summary"), str):
            self.draft.title = header["summary"]
        for message in header.get("messages", ()):
            try:
                self._message(message)
            except (ValueError, LookupError, TypeError, AttributeError):
                self.reading.broken += 1

    def _message(self, message: Record) -> None:
        key, kind, content = str(message["id"]), message.get("type"), message.get("content")
        at = moment(message.get("timestamp"))
        if kind == "user" and key not in self._seen:
            self._seen.add(key)
            self._prompt(key, at, content, message.get("displayContent"))
        elif kind == "gemini":
            repeated, self._repeated = self._repeated, None
            # Copies, and what the client says in the model's name, are parts without a model.
            if not (isinstance(content, str) or "model" in message):
                return
            if repeated:
                self.draft.prompt(*repeated)
            self._said(key, at, "".join(texts(content)).strip())
            for place, call in enumerate(message.get("toolCalls") or ()):
                call_id = call.get("id") or f"{key} {place}"
                if call["status"] in ("success", "error") and call_id not in self._seen:
                    self._seen.add(call_id)
                    self._call(moment(call.get("timestamp")) or at, call)

    def _said(self, key: str, at: int, text: str) -> None:
        """Add a message, or put it in the place of its earlier version."""
        if text and (earlier := self._messages.get(key, ("", [], 0)))[0] != text:
            self.draft.message(at, text)
            steps = self.draft.turns[-1].steps
            _, held_by, place = earlier if earlier[0] else ("", steps, len(steps) - 1)
            if earlier[0]:
                held_by[place] = steps.pop()
            self._messages[key] = text, held_by, place

    def _prompt(self, key: str, at: int, content: object, shown: object) -> None:
        # A subagent is given one task, and after that only the client's reminders.
        if not (parts := typed_parts(content)) or (self.draft.parent_id and self.draft.turns):
            return
        prompt = key, at, "\n\n".join(typed_parts(shown) or parts)
        self._repeated = prompt if self._typed.issuperset(parts) else None
        if not self._repeated:
            self._typed.update(parts)
            self.draft.prompt(*prompt)

    def _call(self, at: int, call: Record) -> None:
        name, given = call["name"], call["args"]
        if name == "run_shell_command":
            if ended := command_end(call.get("result") or []):
                self.draft.command(at, given["command"], *ended)
        elif call["status"] != "success":
            return
        elif name == "read_file" or name in _EDITORS:
            self.draft.file(at, given.get("file_path") or given["absolute_path"], name in _EDITORS)
        elif name == "complete_task":
            self.draft.message(at, "\n\n".join(strings_in(given)))

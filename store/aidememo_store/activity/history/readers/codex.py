"""Codex's rollouts: `sessions/YYYY/MM/DD/rollout-TIME-ID.jsonl`, which it may archive or pack."""

import re
import sys
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from aidememo_store.activity.history.drafts import ConversationDraft
from aidememo_store.activity.history.readers.codex_tools import CodexTools
from aidememo_store.activity.history.readers.reader import (
    Reader,
    Reading,
    Record,
    Transcript,
    files_below,
    moment,
)
from aidememo_store.activity.history.readers.texts import text_of, turn_key
from aidememo_store.base.settings import path_from
from aidememo_store.base.store_files import open_binary

_FOLDERS = "sessions", "archived_sessions"
_ENDINGS = ".jsonl", ".jsonl.zst"
_ADDED_BY_THE_CLIENT = re.compile(r"\A.*^## My request for Codex:|^<stdin>.*</stdin>", re.S | re.M)
_ID_LENGTH, _TIME_IN_AN_ID = 36, 13


class CodexReader(Reader):
    def home(self) -> Path:
        return path_from("CODEX_HOME", "~/.codex")

    def transcripts(self, place: Path) -> Iterable[Transcript]:
        # Its home also holds other lines of JSON, and whole checkouts.
        folders = [place / name for name in _FOLDERS if (place / name).is_dir()] or [place]
        return chain.from_iterable(files_below(folder, _is_rollout) for folder in folders)

    def read(self, transcript: Transcript, start: int) -> Reading:
        rollout = _Rollout(Path(transcript.path).name.partition(".jsonl")[0][-_ID_LENGTH:])
        reading = rollout.reading
        if transcript.path.endswith(".zst"):
            _read_packed(Path(transcript.path), rollout)
        else:
            if start:
                with open_binary(Path(transcript.path)) as file:
                    Reading().each_line([file.readline()], rollout.take)
            reading.each_record(transcript.path, rollout.take, start)
        if rollout.draft.turns and not rollout.is_internal:
            reading.conversations.append(rollout.draft)
        return reading


def _is_rollout(name: str) -> bool:
    return name.startswith("rollout-") and name.endswith(_ENDINGS)


def _read_packed(path: Path, rollout: "_Rollout") -> None:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    with open_binary(path) as file, zstd.open(file) as lines:
        try:
            rollout.reading.each_line(lines, rollout.take)
        except (zstd.ZstdError, EOFError):
            rollout.reading.broken += 1
    rollout.reading.resume_at = 0


class _Rollout:
    def __init__(self, own_id: str) -> None:
        self.reading, self.draft = Reading(), ConversationDraft(own_id)
        self.is_internal = False
        """Codex ran it for itself, such as to judge an approval, with a prompt of its own."""
        self._tools = CodexTools(self.draft)
        self._has_items = False
        """Whether `item_completed` tells all. Older rollouts have other events and raw calls."""
        self._is_inherited = False
        """Whether these lines are the copy of its parent's with which a subagent starts."""
        self._turn_id = ""
        self._last_key = own_id
        """A key follows from the one before, or from Codex's id of the turn. A fork keeps both."""

    def take(self, record: Record, offset: int) -> None:
        kind, payload = record.get("type"), record.get("payload")
        if not isinstance(payload, dict):
            return
        if kind == "session_meta":
            self._header(payload, is_own=offset == 0)
        elif kind == "turn_context":
            self._tools.folder = str(payload.get("cwd") or "")
            self.draft.current_folder = self._tools.folder
            self.draft.folder = self.draft.folder or self._tools.folder
        elif kind == "event_msg":
            if payload["type"] in ("task_started", "item_completed"):
                self._enter(payload.get("turn_id"))
            if not self._is_inherited:
                self._event(payload, moment(record.get("timestamp")), offset)
        elif kind == "response_item" and not self._is_inherited:
            if payload["type"] == "agent_message":
                self._task(payload, moment(record.get("timestamp")))
            elif not self._has_items:
                self._tools.raw(moment(record.get("timestamp")), payload)

    def _header(self, header: Record, is_own: bool) -> None:
        """Older forks go on with a copy of their parent's rollout, its header included."""
        if not (self.draft.turns or self._turn_id):
            self._last_key = str(header["id"])
        if not is_own:
            return
        draft, git = self.draft, header.get("git") or {}
        draft.id, draft.folder = str(header["id"]), str(header.get("cwd") or "")
        draft.branch = str(git["branch"]) if git.get("branch") else None
        draft.origin = str(git.get("repository_url") or "")
        self._has_items = header.get("history_mode") == "paginated"
        match header.get("source"):
            case {"subagent": {"thread_spawn": {"parent_thread_id": str(parent)}}}:
                draft.parent_id, self._is_inherited = parent, bool(header.get("forked_from_id"))
            case {"subagent": _} | {"internal": _}:
                self.is_internal = True

    def _enter(self, turn_id: str | None) -> None:
        if turn_id and turn_id != self._turn_id:
            self._turn_id = self._last_key = turn_id
            # Ids begin with the time at which they were made. That of a copied line is new.
            self._is_inherited &= turn_id[:_TIME_IN_AN_ID] < self.draft.id[:_TIME_IN_AN_ID]

    def _event(self, event: Record, at: int, offset: int) -> None:
        match event["type"], event.get("item"):
            case "item_completed", {"type": "UserMessage", "content": content}:
                self._has_items, is_first = True, self._last_key == self._turn_id
                if self._prompt(at, text_of(content)) and is_first:
                    self.reading.resume_at = offset
            case "item_completed", {"type": "AgentMessage", "content": content}:
                self.draft.message(at, text_of(content))
            case "item_completed", {"type": "Plan", "text": text}:
                self.draft.message(at, text)
            case "item_completed", {"type": "CommandExecution"}:
                self._tools.ran(at, event["item"])
            case "item_completed", {"type": "FileChange", "status": "completed"}:
                self._tools.changed(at, event["item"])
            case _ if self._has_items:
                pass
            case "user_message", _ if event.get("kind") in (None, "plain"):
                self._prompt(at, event["message"])
            case "agent_message", _:
                self.draft.message(at, event["message"])
            case "exec_command_end", _:
                self._tools.ran(at, event)
            case "patch_apply_end", _ if event.get("success"):
                self._tools.changed(at, event)

    def _task(self, message: Record, at: int) -> None:
        """Begin a subagent's turn. Its task may be encrypted, and then has only its name."""
        heading, _, task = message["content"][0]["text"].partition("\nPayload:\n")
        if self.draft.parent_id and heading.startswith("Message Type: NEW_TASK"):
            self._prompt(at, task or message["recipient"].rpartition("/")[2].replace("_", " "))

    def _prompt(self, at: int, text: str) -> bool:
        if text := _ADDED_BY_THE_CLIENT.sub("", text).strip():
            self._last_key = turn_key(self._last_key, text)
            self.draft.prompt(self._last_key, at, text)
        return bool(text)

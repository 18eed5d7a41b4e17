"""Claude Code's transcripts: `projects/SLUG/SESSION.jsonl`, and its subagents' below that."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import groupby, islice
from pathlib import Path

from aidememo_store.activity.history.drafts import ConversationDraft
from aidememo_store.activity.history.readers.reader import (
    Reader,
    Reading,
    Record,
    Transcript,
    files_below,
    moment,
)
from aidememo_store.activity.history.readers.texts import text_of
from aidememo_store.base.settings import path_from
from aidememo_store.base.store_files import open_binary

_ADDED_BY_THE_CLIENT = re.compile(
    r"<(system-reminder|ide_\w+|local-command-\w+|command-message|bash-std\w+|task-notification"
    r"|user-prompt-submit-hook|session-start-hook)>.*?</\1>|\[Request interrupted by user[^\]]*\]",
    re.DOTALL,
)
_TYPED_COMMAND = re.compile(r"</?(?:command-name|command-args|bash-input)>")
_SETTINGS_COMMAND = re.compile(
    r"/(?:clear|compact|exit|quit|model|resume|config|login|logout|cost|status|help|mcp|rename"
    r"|context|usage|permissions|hooks|plugins?|memory|effort|doctor|agents)\b(?![-:])"
)
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (\d{1,9})\s*")
_TIME = re.compile(rb'"timestamp": ?"([^"]+)')
_SHELLS = "Bash", "PowerShell"
_EDITORS = "Edit", "Write", "MultiEdit", "NotebookEdit"


class ClaudeReader(Reader):
    def home(self) -> Path:
        return path_from("CLAUDE_CONFIG_DIR", "~/.claude") / "projects"

    def transcripts(self, place: Path) -> Iterable[Transcript]:
        return files_below(place, lambda name: name.endswith(".jsonl"))

    def oldest_first(self, found: list[Transcript]) -> list[Transcript]:
        """By the times of their lines. Of two that start alike, the one that went on first."""
        ordered = []
        for start, alike in groupby(sorted(found, key=(first := cache(_first_time))), first):
            files = list(alike)
            ordered += sorted(files, key=_times) if start and files[1:] else files
        return ordered

    def read(self, transcript: Transcript, start: int) -> Reading:
        records = _Records(Path(transcript.path).stem)
        records.reading.each_record(transcript.path, records.take, start)
        return records.reading


def _times(transcript: Transcript, most: int | None = None) -> list[bytes]:
    with suppress(OSError), open_binary(Path(transcript.path)) as file:
        return [found[1] for found in islice(filter(None, map(_TIME.search, file)), most)]
    return []


def _first_time(transcript: Transcript) -> list[bytes]:
    return _times(transcript, 1)


class _Records:
    def __init__(self, name: str) -> None:
        self.reading, self._name = Reading(), name
        self._drafts: dict[str, ConversationDraft] = {}
        self._calls: dict[str, tuple[str, str, bool]] = {}
        """Those that wait for their result: the tool, its command or file, and whether it only
        starts a command in the background."""
        self._seen: set[str] = set()

    def take(self, record: Record, offset: int) -> None:
        kind = record.get("type")
        if kind in ("custom-title", "ai-title"):
            draft = self._draft(record)
            draft.title = record.get("customTitle") or draft.title or record.get("aiTitle")
        if kind not in ("user", "assistant", "attachment") or record.get("uuid") in self._seen:
            return
        if record.get("uuid"):
            self._seen.add(record["uuid"])
        if kind == "assistant":
            self._assistant(record)
        elif kind == "attachment":
            # What a person types while the agent works.
            if (attached := record["attachment"]).get("type") == "queued_command":
                self._prompt(record, attached["prompt"], offset)
        elif not (record.get("isMeta") or record.get("isCompactSummary")):
            content = record["message"]["content"]
            blocks = () if isinstance(content, str) else content
            if results := [block for block in blocks if block.get("type") == "tool_result"]:
                for result in results:
                    self._result(record, result)
            else:
                self._prompt(record, content, offset)

    def _draft(self, record: Record) -> ConversationDraft:
        own, parent = str(record.get("sessionId") or self._name), None
        if record.get("isSidechain"):
            own, parent = f"{own}/agent-{record.get('agentId') or 'inline'}", own
        if (draft := self._drafts.get(own)) is None:
            draft = self._drafts[own] = ConversationDraft(own, parent_id=parent)
            self.reading.conversations.append(draft)
        draft.current_folder = str(record.get("cwd") or "")
        if not draft.folder:
            draft.folder = draft.current_folder
            # Outside git it says HEAD.
            branch = record.get("gitBranch")
            draft.branch = str(branch) if branch and branch != "HEAD" else None
        return draft

    def _prompt(self, record: Record, content: object, offset: int) -> None:
        text = _ADDED_BY_THE_CLIENT.sub("", text_of(content)).strip()
        if _TYPED_COMMAND.match(text):
            text = " ".join(_TYPED_COMMAND.sub(" ", text).split())
        if not text or _SETTINGS_COMMAND.match(text):
            return
        draft = self._draft(record)
        if not (draft.parent_id and text == "Warmup"):
            key = str(record.get("uuid") or f"{draft.id} {offset}")
            draft.prompt(key, moment(record.get("timestamp")), text)
            if draft is self.reading.conversations[0] and not self._calls:
                self.reading.resume_at = offset

    def _assistant(self, record: Record) -> None:
        message, session = record["message"], record.get("sessionId")
        # A fork of a compacted conversation starts with copies from the middle of a turn.
        if record.get("requestSessionId", session) != session and not self._draft(record).turns:
            return
        for block in [] if isinstance(message["content"], str) else message["content"]:
            if block.get("type") == "tool_use":
                given = block["input"]
                if (name := block["name"]) in _SHELLS:
                    starts = bool(given.get("run_in_background"))
                    self._calls[block["id"]] = name, given["command"], starts
                elif name == "Read" or name in _EDITORS:
                    path = given.get("file_path") or given["notebook_path"]
                    self._calls[block["id"]] = name, path, False
        if (text := text_of(message["content"])) and message.get("model") != "<synthetic>":
            draft = self._draft(record)
            if draft.turns or not draft.parent_id:
                draft.message(moment(record.get("timestamp")), text)

    def _result(self, record: Record, result: Record) -> None:
        if (call := self._calls.pop(result["tool_use_id"], None)) is None:
            return
        name, subject, in_background = call
        draft, at = self._draft(record), moment(record.get("timestamp"))
        if not result.get("is_error"):
            if name in _SHELLS:
                draft.command(at, subject, None if in_background else 0, "")
            else:
                draft.file(at, subject, edited=name in _EDITORS)
        # Without an exit code it was refused or interrupted.
        elif name in _SHELLS and (code := _EXIT_CODE.match(output := text_of(result["content"]))):
            draft.command(at, subject, int(code[1]), output[code.end() :])

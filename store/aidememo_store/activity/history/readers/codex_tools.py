"""The commands and patches of a Codex rollout, from its events or from the model's raw calls."""

import json
import os
import re
import shlex
from urllib.parse import unquote

from aidememo_store.activity.history.drafts import ConversationDraft
from aidememo_store.activity.history.readers.reader import Record
from aidememo_store.activity.history.readers.texts import exit_status

_SHELLS = "shell", "shell_command", "exec_command", "container.exec"
_SCRIPT_FLAGS = "-c", "-lc", "-Command", "/c"
_FILE_URL = re.compile(r"^file://(?:/(?=\w:))?")
_PATCH = re.compile(r"(?:cd \S+ && )?apply_?patch\b")
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", re.M)
_READS = re.compile(
    r"(?:cat|nl -ba|sed -n '?[\d,]+p'?) (\w[\w./-]*|[./][\w./-]+)(?: \| sed -n \S+)?"
)
_SCRIPTED = re.compile(r"""tools\.exec_command\(\s*\{\s*"?cmd"?\s*:\s*("(?:[^"\\]|\\.)*")""")
_ENDED = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})$", re.M)
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.M)


class CodexTools:
    def __init__(self, draft: ConversationDraft) -> None:
        self.folder = ""
        self._draft = draft
        self._calls: dict[str, Record] = {}
        """The arguments of those that wait for their output."""
        self._running: dict[str, Record] = {}
        """Commands that outlasted their call, by the number with which the model asks for more."""
        self._ended: set[str] = set()

    def ran(self, at: int, event: Record) -> None:
        if event.get("status") == "declined" or event.get("source") == "unified_exec_interaction":
            return
        if "call_id" in event and not self._is_news(event["call_id"]):
            return
        parts = event.get("parsed_cmd") or []
        read = [part["path"] for part in parts if part["type"] == "read" and "path" in part]
        status, folder = exit_status(event.get("exit_code")), event.get("cwd")
        self._files(at, read if status == 0 else [], folder, edited=False)
        if status != 0 or not read or len(read) < len(parts):
            output = event.get("aggregated_output") or ""
            self._draft.command(at, _script(event["command"]), status, output)

    def changed(self, at: int, event: Record) -> None:
        if "call_id" in event and not self._is_news(event["call_id"]):
            return
        for path, change in event["changes"].items():
            self._files(at, [path, *filter(None, [change.get("move_path")])], None, edited=True)

    def raw(self, at: int, item: Record) -> None:
        kind, name, call_id = item["type"], item.get("name"), item.get("call_id")
        if kind == "local_shell_call":
            self._calls[item["call_id"]] = item["action"] | {"id": call_id}
        elif kind == "custom_tool_call" and name == "apply_patch":
            self._calls[item["call_id"]] = {"input": item["input"], "id": call_id}
        elif kind == "custom_tool_call" and name == "exec":
            self._calls[item["call_id"]] = {"scripted": _SCRIPTED.findall(item["input"])}
        elif kind == "function_call" and name in (*_SHELLS, "apply_patch", "write_stdin"):
            self._calls[item["call_id"]] = json.loads(item["arguments"]) | {"id": call_id}
        elif kind.endswith("_call_output") and (call := self._calls.pop(item["call_id"], None)):
            if "scripted" in call:
                self._script_output(at, call["scripted"], item["output"])
                return
            if "session_id" in call:
                call = self._running.pop(str(call["session_id"]), None)
            if call and isinstance(item["output"], str):
                self._output(at, call, item["output"])

    def _script_output(self, at: int, commands: list[str], output: str | list[Record]) -> None:
        """The model's JavaScript ran commands. How they ended shows if it printed each result."""
        printed = [] if isinstance(output, str) else [part.get("text", "") for part in output]
        results = [json.loads(text) for text in printed if text.startswith('{"chunk_id"')]
        if len(results) != len(commands):
            results = [{}] * len(commands)
        for command, result in zip(commands, results, strict=True):
            status = exit_status(result.get("exit_code"))
            self._draft.command(at, json.loads(command), status, result.get("output", ""))

    def _output(self, at: int, call: Record, text: str) -> None:
        """Without an exit code, the call was refused or goes on."""
        if text.startswith('{"output"'):
            told = json.loads(text)
            self._end(at, call, exit_status(told["metadata"]["exit_code"]), told["output"])
            return
        heading, _, output = text.partition("\nOutput:\n")
        output = call.get("earlier", "") + output
        if ended := _ENDED.search(heading):
            self._end(at, call, int(ended[1]), output)
        elif running := _RUNNING.search(heading):
            self._running[running[1]] = call | {"earlier": output}

    def _end(self, at: int, call: Record, status: int | None, output: str) -> None:
        if not self._is_news(call["id"]):
            return
        script, folder = _script(call.get("cmd") or call.get("command") or ""), call.get("workdir")
        if "input" in call or _PATCH.match(script):
            paths = _PATCHED.findall(call.get("input", script)) if status == 0 else []
            self._files(at, paths, folder, edited=True)
        elif status == 0 and (read := _READS.fullmatch(script)):
            self._files(at, [read[1]], folder, edited=False)
        else:
            self._draft.command(at, script, status, output)

    def _is_news(self, call_id: str) -> bool:
        """Some versions tell a call's end twice: in an event, and in its raw output."""
        is_news = call_id not in self._ended
        self._ended.add(call_id)
        return is_news

    def _files(self, at: int, paths: list[str], folder: str | None, edited: bool) -> None:
        if folder and _FILE_URL.match(folder):
            folder = unquote(_FILE_URL.sub("", folder))
        for path in paths:
            whole = os.path.join(self.folder or self._draft.folder, folder or "", path)  # noqa: PTH118
            self._draft.file(at, os.path.normpath(whole), edited)


def _script(command: str | list[str]) -> str:
    """What was typed, without the shell that ran it."""
    if isinstance(command, str):
        return command
    return command[-1] if command[2:] and command[-2] in _SCRIPT_FLAGS else shlex.join(command)

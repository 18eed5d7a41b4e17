"""Reads an agent's final answer, and words the fact that records it."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple, TypeGuard

from aidememo_agent.lane.process import KEPT_BYTES, ProcessExit
from aidememo_agent.lane.values import WorkerLaneConfig
from aidememo_store.base.redaction import Redactor
from aidememo_store.base.text import printable, shorten
from aidememo_store.memory.facts.values import Draft
from aidememo_store.work.handoffs.remarks import WORKER_TAG

_LISTS = {"changed_files": "Changed", "validations": "Checked", "blockers": "Blocked"}
_PROPERTIES = {
    "summary": {"type": "string"},
    "done_when_met": {"type": "boolean"},
    **{name: {"type": "array", "items": {"type": "string"}} for name in (*_LISTS, "facts_used")},
}
SCHEMA = {
    "type": "object",
    "properties": _PROPERTIES,
    "required": list(_PROPERTIES),
    "additionalProperties": False,
}
_EVENT_TYPE = re.compile(r"result|system|assistant|user|error|(thread|turn|item)\.\w+")
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class AgentReport(NamedTuple):
    text: str = ""
    fields: dict[str, Any] | None = None
    """Set only if the answer fits the schema."""
    is_error: bool = False

    @property
    def facts_used(self) -> list[str]:
        cited = (self.fields or {}).get("facts_used")
        return [one for one in cited if isinstance(one, str)] if isinstance(cited, list) else []


def plain(text: str) -> str:
    """Output without its colours, and with no control code left to act."""
    return printable(_COLOURS.sub("", text))


def parsed(text: object) -> Any:
    try:
        return json.loads(text.removeprefix("\ufeff")) if isinstance(text, str) else None
    except (ValueError, RecursionError):
        return None


def read_report(last_message: Path, stdout: str) -> AgentReport:
    answer = ""
    if last_message.is_file():
        with last_message.open(encoding="utf-8", errors="replace") as file:
            answer = file.read(KEPT_BYTES).strip()
    answer = answer or stdout.strip()
    reply = _final_object(answer)
    is_error = reply.get("is_error") is True
    for fields in (reply, reply.get("structured_output"), parsed(reply.get("result"))):
        if _fits(fields):
            known = {name: fields[name] for name in _PROPERTIES if name in fields}
            return AgentReport(_worded(fields), known, is_error)
    # Events that end without a result are no answer.
    if _EVENT_TYPE.fullmatch(str(reply.get("type"))):
        errors = reply.get("errors")
        why = "; ".join(map(str, errors)) if isinstance(errors, list) else ""
        answer = str(reply.get("result") or why)
    return AgentReport(answer, None, is_error)


def _final_object(answer: str) -> dict[str, Any]:
    """Find the last result in an answer: one object, a list of events, or an event on each line."""
    if isinstance(whole := parsed(answer), dict):
        return whole
    events = whole if isinstance(whole, list) else list(map(parsed, answer.split("\n")[-100:]))
    results = [one for one in events if isinstance(one, dict) and one.get("type") == "result"]
    return next((one for one in (results or events)[-1:] if isinstance(one, dict)), {})


def _fits(fields: Any) -> TypeGuard[dict[str, Any]]:
    return (
        isinstance(fields, dict)
        and isinstance(fields.get("summary"), str)
        and bool(fields["summary"].strip())
        and isinstance(fields.get("done_when_met"), bool)
        and all(isinstance(fields.get(name), list) for name in _LISTS)
        and all(isinstance(item, str) for name in _LISTS for item in fields[name])
    )


def _worded(fields: dict[str, Any]) -> str:
    lists = (
        f"{label}: {'; '.join(fields[name])}" for name, label in _LISTS.items() if fields[name]
    )
    return "\n".join([fields["summary"].strip(), *lists])


def why_failed(config: WorkerLaneConfig, ended: ProcessExit, report: AgentReport) -> str | None:
    if ended.timed_out:
        return f"the agent did not finish within {config.timeout_seconds:g} seconds"
    if ended.code:
        return f"the agent exited with status {ended.code}"
    if report.is_error:
        return "the agent reported an error"
    if not report.text.strip():
        return "the agent gave no result"
    if report.fields is None:
        return "the agent's result does not fit the schema" if config.structured_result else None
    return None if report.fields["done_when_met"] else "the agent says that the work is not done"


def safe(text: str) -> str:
    """Remove control codes and credentials. Do so before cutting: half of one is not recognised."""
    text = plain(text).strip()
    return Redactor().text(text, "output", 4 * len(text))


def fact_for(
    config: WorkerLaneConfig, handoff_id: str, ended: ProcessExit, result: str, failure: str | None
) -> Draft:
    about, room = f"{config.agent}, handoff {handoff_id}", config.max_result_chars - 1
    if failure is None:
        content = f"External worker result ({about}):\n{result}"
    else:
        how = f"exit_code={ended.code}, timed_out={json.dumps(ended.timed_out)}"
        content = f"External worker failure ({about}, {how}):\n{failure[0].upper()}{failure[1:]}."
        stdout = safe(ended.stdout)
        parts = {"stderr": safe(ended.stderr), "stdout": stdout != result and stdout}
        shown = {label: text for label, text in (parts | {"result": result}).items() if text}
        share = max((room - len(content)) // (len(shown) or 1) - len("\nstdout: …"), 1)
        for label, text in shown.items():
            # A log has its cause at the end, and an answer its point at the start.
            tail = text if len(text) <= share else "…" + text[-share:]
            content += f"\n{label}: {shorten(text, share) if label == 'result' else tail}"
    return Draft(
        shorten(content, room),
        "error" if failure else "note",
        entities=("ExternalWorker", f"ExternalWorker:{config.agent}"),
        tags=(WORKER_TAG, config.agent, handoff_id),
    )

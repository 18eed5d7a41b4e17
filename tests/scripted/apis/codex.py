"""OpenAI's Responses API, for Codex, whose models call its tools from JavaScript."""

import json
import shlex

from tests.scripted.apis import text_of
from tests.scripted.steps import Answer, Edit, Memory, Native, Read, Shell, Subagent

PATH = "/v1/responses"


def is_aside(request):
    return False


def events(call_id, text, step):
    items = [_message(text)] if text else []
    match step:
        case None:
            pass
        case Answer(fields):
            items.append(_message(json.dumps(fields)))
        case Subagent(task):
            start = {"task_name": "helper", "message": task, "fork_turns": "none"}
            items.append(_collaboration("spawn_agent", start, call_id))
            items.append(_collaboration("wait_agent", {}, f"{call_id}_wait"))
        case _:
            name, arguments = _call(step)
            # Without the first line, a call that takes long is answered before it ends.
            script = (
                '// @exec: {"yield_time_ms": 120000}\n'
                f"text(await tools.{name}({json.dumps(arguments)}))"
            )
            item = {"type": "custom_tool_call", "namespace": "functions", "name": "exec"}
            items.append(item | {"call_id": call_id, "input": script})
    response = {"id": f"resp_{call_id}"}
    return [
        {"type": "response.created", "response": response},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": response},
    ]


def results(request):
    return {
        item["call_id"]: text_of(item["output"])
        for item in request["input"]
        if item.get("type") in ("custom_tool_call_output", "function_call_output")
    }


def _call(step):
    match step:
        case Shell(command):
            return "exec_command", {"cmd": command, "login": False, "yield_time_ms": 30_000}
        case Read(path):
            return _call(Shell(shlex.join(["cat", path])))
        case Edit(path, old, new):
            change = f"*** Update File: {path}\n@@\n-{old}\n+{new}"
            return "apply_patch", f"*** Begin Patch\n{change}\n*** End Patch"
        case Memory(tool, arguments, server):
            return f"mcp__{server}__aidememo_{tool}", arguments
        case Native(tool, arguments):
            return tool, arguments


def _collaboration(name, arguments, call_id):
    call = {"type": "function_call", "namespace": "collaboration", "name": name}
    return call | {"call_id": call_id, "arguments": json.dumps(arguments)}


def _message(text):
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "content": content}

"""OpenAI's Chat Completions API, for OpenCode."""

import json

from tests.scripted.apis import text_of
from tests.scripted.steps import Edit, Memory, Native, Read, Shell, Subagent

PATH = "/v1/chat/completions"


def is_aside(request):
    return not request.get("tools")


def events(call_id, text, step):
    delta = {"role": "assistant", "content": text}
    if step:
        name, arguments = _call(step)
        function = {"name": name, "arguments": json.dumps(arguments)}
        delta["tool_calls"] = [
            {"index": 0, "id": call_id, "type": "function", "function": function}
        ]
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if step else "stop"}
    return [{"id": f"chat_{call_id}", "choices": [choice]}]


def results(request):
    answers = (message for message in request["messages"] if message["role"] == "tool")
    return {answer["tool_call_id"]: text_of(answer["content"]) for answer in answers}


def _call(step):
    match step:
        case Shell(command):
            return "bash", {"command": command, "description": "Run it"}
        case Read(path):
            return "read", {"filePath": path}
        case Edit(path, old, new):
            return "edit", {"filePath": path, "oldString": old, "newString": new}
        case Subagent(task):
            return "task", {"description": "Help", "prompt": task, "subagent_type": "general"}
        case Memory(tool, arguments, server):
            return f"{server}_aidememo_{tool}", arguments
        case Native(tool, arguments):
            return tool, arguments

"""Anthropic's Messages API, for Claude Code."""

import json

from tests.scripted.apis import text_of
from tests.scripted.steps import Answer, Edit, Memory, Native, Read, Shell, Subagent

PATH = "/v1/messages"


def is_aside(request):
    return False


def events(call_id, text, step):
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": text})] if text else []
    if step:
        name, arguments = _call(step)
        block = {"type": "tool_use", "id": call_id, "name": name, "input": {}}
        blocks.append((block, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}))
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "content": []}
    yield {"type": "message_start", "message": message | {"model": "scripted", "usage": usage}}
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": "tool_use" if step else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": usage}
    yield {"type": "message_stop"}


def results(request):
    return {
        block["tool_use_id"]: text_of(block["content"])
        for message in request["messages"]
        if isinstance(message["content"], list)
        for block in message["content"]
        if block["type"] == "tool_result"
    }


def _call(step):
    match step:
        case Shell(command):
            return "Bash", {"command": command}
        case Read(path):
            return "Read", {"file_path": path}
        case Edit(path, old, new):
            return "Edit", {"file_path": path, "old_string": old, "new_string": new}
        case Subagent(task):
            return "Agent", {"description": "Help", "prompt": task, "run_in_background": False}
        case Memory(tool, arguments, server):
            return f"mcp__{server}__aidememo_{tool}", arguments
        case Native(tool, arguments):
            return tool, arguments
        case Answer(fields):
            return "StructuredOutput", fields

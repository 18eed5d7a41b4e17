"""The two model APIs: how a step is streamed to an agent, and where its result comes back."""

import json

from tests.scripted.steps import Answer, Memory, Native, Say, Shell


class Messages:
    """Anthropic's, for Claude Code."""

    path = "/v1/messages"

    @staticmethod
    def events(step, call_id):
        match step:
            case Say(text):
                block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
            case _:
                name, arguments = _claude_call(step)
                block = {"type": "tool_use", "id": call_id, "name": name, "input": {}}
                delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "content": []}
        stop = {"stop_reason": "end_turn" if isinstance(step, Say) else "tool_use"}
        return [
            {"type": "message_start", "message": message | {"model": "scripted", "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": stop, "usage": usage},
            {"type": "message_stop"},
        ]

    @staticmethod
    def results(request):
        return {
            block["tool_use_id"]: _text(block["content"])
            for message in request["messages"]
            if isinstance(message["content"], list)
            for block in message["content"]
            if block["type"] == "tool_result"
        }


class Responses:
    """OpenAI's, for Codex, whose models call every tool from JavaScript."""

    path = "/v1/responses"

    @staticmethod
    def events(step, call_id):
        match step:
            case Say(text):
                item = _codex_message(text)
            case Answer(fields):
                item = _codex_message(json.dumps(fields))
            case _:
                name, arguments = _codex_call(step)
                # Without the first line, a call that takes long is answered before it ends.
                script = (
                    '// @exec: {"yield_time_ms": 120000}\n'
                    f"text(await tools.{name}({json.dumps(arguments)}))"
                )
                item = {"type": "custom_tool_call", "namespace": "functions", "name": "exec"}
                item |= {"call_id": call_id, "input": script}
        response = {"id": f"resp_{call_id}"}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        ]

    @staticmethod
    def results(request):
        return {
            item["call_id"]: _text(item["output"])
            for item in request["input"]
            if item.get("type") == "custom_tool_call_output"
        }


PROTOCOLS = {protocol.path: protocol for protocol in (Messages, Responses)}


def _claude_call(step):
    match step:
        case Shell(command):
            return "Bash", {"command": command}
        case Memory(tool, arguments, server):
            return f"mcp__{server}__aidememo_{tool}", arguments
        case Native(tool, arguments):
            return tool, arguments
        case Answer(fields):
            return "StructuredOutput", fields


def _codex_call(step):
    match step:
        case Shell(command):
            return "exec_command", {"cmd": command, "login": False, "yield_time_ms": 30_000}
        case Memory(tool, arguments, server):
            return f"mcp__{server}__aidememo_{tool}", arguments
        case Native(tool, arguments):
            return tool, arguments


def _codex_message(text):
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "content": content}


def _text(content):
    return content if isinstance(content, str) else "\n".join(p.get("text", "") for p in content)

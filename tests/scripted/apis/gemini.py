"""Google's API for generating content, for Gemini CLI."""

from tests.scripted.steps import Answer, Edit, Memory, Native, Read, Shell, Subagent

PATH = ":streamGenerateContent"


def is_aside(request):
    return False


def events(call_id, text, step):
    parts = [{"text": text}] if text else []
    if step:
        name, arguments = _call(step)
        parts.append({"functionCall": {"id": call_id, "name": name, "args": arguments}})
    return [
        {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}
    ]


def results(request):
    parts = (part for content in request["contents"] for part in content["parts"])
    answers = (part["functionResponse"] for part in parts if "functionResponse" in part)
    return {
        answer["id"].rpartition("__")[2]: "\n".join(map(str, answer["response"].values()))
        for answer in answers
    }


def _call(step):
    match step:
        case Shell(command):
            return "run_shell_command", {"command": command}
        case Read(path):
            return "read_file", {"file_path": path}
        case Edit(path, old, new):
            change = {"old_string": old, "new_string": new, "instruction": "Change the line."}
            return "replace", {"file_path": path} | change
        case Subagent(task):
            return "invoke_agent", {"agent_name": "generalist", "prompt": task}
        case Memory(tool, arguments, server):
            return f"mcp_{server}_aidememo_{tool}", arguments
        case Native(tool, arguments):
            return tool, arguments
        case Answer(fields):
            return "complete_task", {"result": fields}

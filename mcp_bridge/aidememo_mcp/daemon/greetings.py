"""Answers an agent's opening requests while the daemon loads, since Codex waits only a second.

`greetings.json` holds what the server itself replies. `make references` writes it.
"""

import json
import os

Json = dict[str, object]
FILE = os.path.join(os.path.dirname(__file__), "greetings.json")
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
_OPTIONS = {"--store", "--tools", "--workspace"}


def question(message: Json) -> str:
    """Name a request by all that its reply depends on."""
    match message.get("params"):
        case {"protocolVersion": version}:
            return f"{message.get('method')} {version}"
        case {"_meta": dict(meta)} if VERSION_KEY in meta:
            return f"{message.get('method')} {meta[VERSION_KEY]}"
    return str(message.get("method"))


def answer(words: list[str], message: Json) -> Json | None:
    """Return a request's result, if it is known and the command line is like an installer's."""
    rest = [word for word in words if word != "mcp"]
    options = dict(zip(rest[::2], rest[1::2], strict=False))
    with open(FILE, "rb") as file:
        known = json.load(file)
    names = known["sets"].get(options.get("--tools", "all"))
    result = known["results"].get(question(message))
    if len(rest) % 2 or options.keys() - _OPTIONS or not (names and result):
        return None
    filled = {"tools": [known["tools"][name] for name in names], "instructions": known["text"]}
    return {key: filled.get(key, value) for key, value in result.items()}

"""Which facts a reply holds. The finished reply is read, so what its budget cut does not count."""

import re
from typing import Any

from aidememo_mcp.tool import Reply

# Stored text never begins a line of our Markdown, so an id that a fact mentions is not taken.
_IN_OUTLINE = re.compile(r"^- \([^…\n]*…([0-9A-Z]{6})\)", re.MULTILINE)
_IN_ARTIFACT = re.compile(r"^(?:#+|-) (?![\w ]+: )[^`\n]{0,60}`([0-9A-Z]{26})`", re.MULTILINE)


def facts_in(reply: Reply, echoes: bool = False) -> list[str]:
    """List the ids of the facts in a reply. A write that `echoes` its own fact tells nothing by
    it."""
    if isinstance(reply, str):
        return _IN_OUTLINE.findall(reply)
    found: list[str] = []
    _collect(list(reply.values()) if echoes and "id" in reply else [reply], found)
    return found


def _collect(values: Any, found: list[str]) -> None:
    for value in values:
        if type(value) is list:
            _collect(value, found)
        elif type(value) is dict:
            text = value.get("content")
            if text and (fact_id := value.get("fact_id") or value.get("id")):
                found.append(fact_id)
                continue
            if isinstance(text, str):
                found += _IN_ARTIFACT.findall(text)
            _collect(value.values(), found)

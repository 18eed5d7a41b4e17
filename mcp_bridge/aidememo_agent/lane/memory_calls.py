"""Follows an agent's events, to learn whether it was allowed to use the memory."""

from typing import Any

from aidememo_mcp.tools.catalog import TOOLS


class MemoryCalls:
    def __init__(self) -> None:
        self.denied: set[str] = set()
        """The tools that the agent called, and its own program refused."""
        self._answered = False
        self._offered = True
        self._awaited: dict[str, str] = {}

    @property
    def failure(self) -> str | None:
        """Set if the agent had to work without the memory."""
        if self._answered:
            return None
        if self.denied:
            return f"every call to the memory was denied: {', '.join(sorted(self.denied))}"
        return None if self._offered else "the agent was given none of the memory's tools"

    def see(self, event: dict[str, Any]) -> None:
        match event:
            # Codex
            case {"type": "item.completed", "item": {"tool": str(tool)} as item} if _ours(tool):
                self._note(tool, answered=item.get("result") is not None)
            # Claude Code
            case {"subtype": "init", "tools": list(tools), "mcp_servers": list(servers)}:
                is_starting = "pending" in map(_status, servers)
                self._offered = is_starting or any(map(_ours, tools))
            case {"message": {"content": list(blocks)}}:
                for block in blocks:
                    self._see_block(block)
            case {"permission_denials": list(denials)}:
                names = (one.get("tool_name") for one in denials if isinstance(one, dict))
                self.denied.update(filter(None, map(_ours, names)))

    def _see_block(self, block: Any) -> None:
        match block:
            case {"type": "tool_use", "id": str(call), "name": name} if tool := _ours(name):
                self._awaited[call] = tool
            case {"tool_use_id": str(call), "content": content} if call in self._awaited:
                tool, text = self._awaited.pop(call), str(content)
                # Our own refusals are answers too. A tool that a rule denies does not exist.
                answered = not block.get("is_error") or "error_kind" in text
                if answered or "No such tool" in text:
                    self._note(tool, answered)

    def _note(self, tool: str, answered: bool) -> None:
        if answered:
            self._answered = True
        else:
            self.denied.add(tool)


def _ours(name: object) -> str | None:
    """The tool's own name, without the server's that Claude Code puts before it."""
    tool = str(name).rpartition("__")[2]
    return tool if tool in TOOLS else None


def _status(server: object) -> object:
    return server.get("status") if isinstance(server, dict) else None

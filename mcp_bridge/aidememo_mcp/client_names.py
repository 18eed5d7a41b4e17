"""The actor of an MCP client that was given none, from the name that the client announces."""

from aidememo_store.base.text import one_line

ACTORS = {
    "claude-code": "claude",
    "codex-mcp-client": "codex",
    "cursor-vscode": "cursor",
    "gemini-cli-mcp-client": "gemini",
    "opencode": "opencode",
    "openclaw-bundle-mcp": "openclaw",
}
"""As `mcp-install` and the hook name these agents."""
NAMELESS = "unknown"
# The Python SDK's default, which says nothing of the program that uses it.
_LIBRARY = "mcp"


def actor_for(client_name: str) -> str | None:
    if client_name in (NAMELESS, _LIBRARY):
        return None
    return ACTORS.get(client_name) or one_line(client_name, 60) or None

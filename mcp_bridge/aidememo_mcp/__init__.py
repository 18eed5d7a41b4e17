"""The MCP bridge: tools, and the stdio and HTTP servers that offer them."""

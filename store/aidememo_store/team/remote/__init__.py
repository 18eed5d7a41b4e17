"""Handoffs between machines: the server's commands, and a session's trip there and back."""

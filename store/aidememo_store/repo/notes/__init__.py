"""Handoff notes: free text that carries a task to another harness, or past a break."""

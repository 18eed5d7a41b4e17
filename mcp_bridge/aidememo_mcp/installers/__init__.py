"""Connects agents to the memory by editing their configuration, and checks the result."""

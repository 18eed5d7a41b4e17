"""Agents' conversations and their turns, which are evidence and not facts."""

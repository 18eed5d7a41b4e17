"""Typed statements, their occurrences and their history."""

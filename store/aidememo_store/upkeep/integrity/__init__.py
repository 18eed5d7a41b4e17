"""Checks all that is derived from the records against them, and makes it again."""

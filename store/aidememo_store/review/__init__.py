"""Keeps the memory right: a person's review, curation, lint, undo and publishing."""

"""Erases facts, or a leaked text, from the store and the files beside it."""

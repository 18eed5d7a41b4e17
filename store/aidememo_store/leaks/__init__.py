"""Erases a leaked text from the store, from the files beside it, and from the stores it reaches."""

"""Finds turns, and places them among the facts that a search has found."""

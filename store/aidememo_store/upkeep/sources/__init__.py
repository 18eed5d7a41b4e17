"""Gives each repository a source, and moves records between sources."""

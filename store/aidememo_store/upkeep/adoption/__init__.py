"""Keeps track of AideMemo's own tables, where they share the store's file."""

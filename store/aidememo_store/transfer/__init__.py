"""Moves records between stores: export, import, and opening AideMemo's own files."""

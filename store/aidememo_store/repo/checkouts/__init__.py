"""Recognises a checkout as one of a known repository."""

"""Turns text into terms, and keeps the keyword index."""

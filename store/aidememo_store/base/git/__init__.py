"""Runs git to read a checkout, and decides whether its files are trusted."""

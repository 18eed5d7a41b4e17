"""Carries a purge to other stores, without its text."""

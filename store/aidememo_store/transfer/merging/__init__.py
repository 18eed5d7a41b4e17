"""Merges arriving records into the store, one module for each kind."""

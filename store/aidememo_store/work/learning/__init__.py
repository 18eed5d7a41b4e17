"""Votes on facts, and the runs that cast them."""

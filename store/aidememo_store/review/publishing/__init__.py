"""Gives a fact to more readers, up to every source."""

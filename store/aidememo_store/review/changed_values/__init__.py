"""Finds the facts that a newer fact has made untrue by giving their subject another value."""

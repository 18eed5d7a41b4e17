"""Finds the facts that deserve a second look: proven, harmful, alike, at odds or unused."""

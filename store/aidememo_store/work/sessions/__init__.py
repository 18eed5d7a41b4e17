"""Tracked workflows and the canvas that tells their story."""

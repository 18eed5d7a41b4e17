"""Finds facts by keyword and meaning, and adds them up."""

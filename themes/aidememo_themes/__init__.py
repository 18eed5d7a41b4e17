"""Themes and stylesheets, as data."""

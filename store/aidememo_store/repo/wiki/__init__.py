"""Keeps facts, entities and relations in step with folders of Markdown."""

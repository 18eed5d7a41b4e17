"""The one renderer of stored text: Markdown, code and Mermaid, as lines for a terminal.

It imports no Textual, so that the CLI can use it. Nothing is fetched, and a link stays text.
"""

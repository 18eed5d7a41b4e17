"""Prints Markdown, rendered."""

from aidememo_tui.cli.terminal.console import console
from aidememo_tui.rendering.markdown import render


def print_page(text: str, ours: bool = True) -> None:
    """Print one of our documents, or with `ours=False` somebody's stored text."""
    terminal = console()
    for line in render(text, terminal.width, ours=ours).lines:
        terminal.print(line, soft_wrap=True)

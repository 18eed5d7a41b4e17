"""Prints Markdown, rendered."""

from dataclasses import dataclass
from textwrap import dedent

from rich.console import Console, ConsoleOptions, RenderResult

from aidememo_tui.cli.terminal.console import console
from aidememo_tui.rendering.lines import indented, muted
from aidememo_tui.rendering.markdown import render


@dataclass
class StoredText:
    """Somebody's Markdown, behind a bar so that it cannot pass for ours."""

    text: str

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        lines = render(dedent(self.text), options.max_width - 2).lines
        return indented(lines, muted("│ "), muted("│ "))


def print_page(text: str) -> None:
    """Print one of our own documents."""
    terminal = console()
    for line in render(text, terminal.width, ours=True).lines:
        terminal.print(line, soft_wrap=True)

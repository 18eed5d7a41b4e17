"""Markdown artifacts, with their diagram drawn."""

from typing import ClassVar

from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown, MarkdownElement
from rich.text import Text

from aidememo_store.base.text import printable
from aidememo_tui.cli.terminal.console import console


class _Heading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        self.text.justify = "left"
        yield self.text


class _Fence(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        source = self.text.plain.rstrip()
        if self.lexer_name == "mermaid":
            import termaid

            drawing = Text(
                printable(termaid.render(source, gap=1, padding_x=2, max_label_width=96))
            )
            if (
                console.measure(drawing, options=options.update_width(1000)).maximum
                <= options.max_width
            ):
                yield drawing
                return
        yield Text(source, "id" if self.lexer_name == "sh" else "")


class _Page(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = Markdown.elements | {
        "heading_open": _Heading,
        "fence": _Fence,
    }


def print_page(text: str) -> None:
    console().print(_Page(text, hyperlinks=False))

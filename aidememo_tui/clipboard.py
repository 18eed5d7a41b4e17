"""The one way that anything is copied."""

from textual.dom import DOMNode

from aidememo_tui.background import tell


def copy(node: DOMNode, text: str, what: str) -> None:
    """By OSC 52, which also crosses SSH."""
    node.app.copy_to_clipboard(text)
    tell(node, f"Copied {what}.")

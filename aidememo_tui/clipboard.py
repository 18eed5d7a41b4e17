"""The one way that anything leaves the workbench: to the clipboard, or to a file."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from textual.content import Content
from textual.dom import DOMNode

from aidememo_store.base.copies import note_written
from aidememo_store.base.errors import InvalidInput
from aidememo_tui.background import tell
from aidememo_tui.seat import Seat


def copy(node: DOMNode, text: str, what: str) -> None:
    """By OSC 52, which crosses SSH, and to the local clipboard for terminals that ignore that."""
    node.app.copy_to_clipboard(text)
    if not node.app.is_headless:
        node.app.run_worker(asyncio.to_thread(_copy_locally, text))
    tell(node, f"Copied {what}.")


def _copy_locally(text: str) -> None:
    import pyperclip

    with suppress(pyperclip.PyperclipException, OSError):
        pyperclip.copy(text)


def export(
    node: DOMNode, name: str, render: Callable[[Seat, Path], str], about: Content | None = None
) -> None:
    """Ask where to save, starting from `name`. `render` may go by the path's suffix."""
    from aidememo_tui.dialogs.prompt import Prompt

    def save(seat: Seat, typed: str) -> list[str]:
        try:
            path = Path(typed).expanduser().absolute()
            text = render(seat, path)
            with path.open("x", encoding="utf-8", newline="") as file:
                file.write(text)
        except FileExistsError:
            raise InvalidInput(f"{typed or 'that'} already exists; choose another name") from None
        except (OSError, RuntimeError) as error:
            raise InvalidInput(
                f"cannot write {typed}: {getattr(error, 'strerror', error)}"
            ) from None
        note_written(path)
        return [f"Wrote {path}."]

    node.app.push_screen(Prompt("Export", "File", save, submit="Write", value=name, about=about))

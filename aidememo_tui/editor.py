"""Hands a text to the person's own editor, with the workbench suspended."""

import os
import signal
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from textual.app import App, SuspendNotSupported

from aidememo_tui.background import workbench
from aidememo_tui.command_lines import split_command

_DEFAULT_EDITOR = "notepad" if sys.platform == "win32" else "vi"


class EditorResult(NamedTuple):
    text: str
    """All that was saved, even if the editor then failed."""
    problem: str | None = None


def edit_outside(app: App[Any], text: str) -> EditorResult:
    chosen = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()
    editor = chosen or _DEFAULT_EDITOR
    try:
        with TemporaryDirectory(prefix="aidememo-") as folder:
            path = Path(folder, "fact.md")
            path.write_text(text + "\n", encoding="utf-8")
            workbench(app).drafts.in_editor = path
            with nullcontext() if app.is_headless else app.suspend():
                problem = _run(editor, path)
            return EditorResult(path.read_text("utf-8-sig", "replace").removesuffix("\n"), problem)
    except (OSError, SuspendNotSupported) as error:
        return EditorResult(text, f"cannot edit outside the workbench: {error}")
    finally:
        workbench(app).drafts.in_editor = None


def _run(editor: str, path: Path) -> str | None:
    """It never raises, since Textual would then stay suspended."""
    # Ctrl+C is for the editor. A handler, unlike SIG_IGN, is not inherited.
    handler = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        status = subprocess.run([*split_command(editor), path], check=False).returncode
    except (OSError, ValueError) as error:
        return f"cannot run {editor}: {getattr(error, 'strerror', error)}; set VISUAL or EDITOR"
    finally:
        signal.signal(signal.SIGINT, handler)
    return f"{editor} ended with status {status}, so nothing is saved yet" if status else None

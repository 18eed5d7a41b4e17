"""Themes and stylesheets, as data."""

import tomllib
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent
STYLESHEETS = sorted(FOLDER.glob("*.tcss"))
DEFAULT = "aidememo-dark"


def read_theme(path: Path) -> dict[str, Any]:
    """The arguments of a `textual.theme.Theme`, which takes its name from the file."""
    return {**tomllib.loads(path.read_text(encoding="utf-8-sig")), "name": path.stem}

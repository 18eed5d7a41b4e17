"""Themes and stylesheets, as data."""

import tomllib
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent
STYLESHEETS = [FOLDER / "home.tcss", FOLDER / "dialogs.tcss"]
DARK, LIGHT = "aidememo-dark", "aidememo-light"


def built_in() -> list[dict[str, Any]]:
    """The arguments of each `textual.theme.Theme`."""
    return [
        {"name": path.stem, **tomllib.loads(path.read_text(encoding="utf-8"))}
        for path in sorted(FOLDER.glob("*.toml"))
    ]

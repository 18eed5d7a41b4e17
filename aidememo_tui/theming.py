"""Loads our themes and the user's."""

from typing import Any

from textual.app import App
from textual.color import Color, ColorParseError
from textual.theme import Theme

import aidememo_themes
from aidememo_tui import keys
from aidememo_tui.seat import Setup


def install_themes(app: App[Any], setup: Setup) -> list[str]:
    """Returns what was wrong. A broken theme is no reason not to start."""
    problems = []
    folders = [aidememo_themes.FOLDER, *([setup.home / "themes"] if setup.home else [])]
    for path in (path for folder in folders for path in sorted(folder.glob("*.toml"))):
        try:
            theme = Theme(**aidememo_themes.read_theme(path))
            # A bad colour would otherwise surface as a crash in the stylesheet.
            theme.to_color_system().generate()
            for colour in theme.variables.values():
                Color.parse(colour)
        except (
            OSError,
            ValueError,
            TypeError,
            AttributeError,
            RecursionError,
            ColorParseError,
        ) as error:
            problems.append(f"Cannot use the theme {path.name}: {error}")
        else:
            app.register_theme(theme)
    if setup.theme and setup.theme not in app.available_themes:
        problems.append(
            f"There is no theme named {setup.theme}. {keys.label('app.theme')} chooses one."
        )
    known = setup.theme in app.available_themes
    app.theme = setup.theme if setup.theme and known else aidememo_themes.DEFAULT
    return problems

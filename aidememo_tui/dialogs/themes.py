"""Tries each theme on the screen behind it as the cursor moves."""

from textual import on

from aidememo_tui import look
from aidememo_tui.background import act, workbench
from aidememo_tui.dialogs.picker import Choice, Picker
from aidememo_tui.theming import remember_theme
from aidememo_tui.widgets.rows import Rows


class ThemePicker(Picker):
    def __init__(self) -> None:
        app = workbench(self)
        self._before = app.theme
        # The current one, then the user's and ours, which were registered last, then Textual's.
        themes = [*app.available_themes.values()][::-1]
        themes.sort(key=lambda theme: theme.name != app.theme)
        choices = [
            Choice(theme.name, look.line(theme.name), look.muted("dark" if theme.dark else "light"))
            for theme in themes
            if not theme.ansi
        ]
        super().__init__("Theme", choices)

    @on(Rows.Moved)
    def _preview(self) -> None:
        if self.rows.selected and self.is_active:
            self.app.theme = self.rows.selected.key

    def finish(self, result: str | None) -> None:
        app = workbench(self)
        app.theme = result or self._before
        if result and (home := app.setup.home):
            act(app, lambda _: remember_theme(home, result))
        super().finish(result)

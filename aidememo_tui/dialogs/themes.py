"""Tries each theme on the screen behind it as the cursor moves."""

from textual import on

from aidememo_store.base.configuring import set_value
from aidememo_store.base.errors import Unavailable
from aidememo_tui.background import act, workbench
from aidememo_tui.dialogs.picker import Choice, Picker
from aidememo_tui.widgets.rows import Rows


class ThemePicker(Picker):
    def __init__(self) -> None:
        app = workbench(self)
        self._before = app.theme
        # The current one, then the user's and ours, which were registered last, then Textual's.
        themes = [*app.available_themes.values()][::-1]
        themes.sort(key=lambda theme: theme.name != app.theme)
        choices = [
            Choice(theme.name, theme.name, "dark" if theme.dark else "light")
            for theme in themes
            if not theme.ansi
        ]
        super().__init__("Theme", choices)
        self.rows.chooses_at_one_click = False

    @on(Rows.Moved)
    def _preview(self) -> None:
        if self.rows.selected and self.is_active:
            self.app.theme = self.rows.selected.key

    def finish(self, result: str | None) -> None:
        app = workbench(self)
        app.theme = result or self._before
        if result and app.setup.home:
            act(app, lambda _: _remember(result))
        super().finish(result)


def _remember(theme: str) -> None:
    try:
        set_value("workbench.theme", theme)
    except OSError as error:
        raise Unavailable(f"cannot save the theme: {error}") from None

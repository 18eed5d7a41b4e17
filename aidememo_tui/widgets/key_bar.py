"""The footer. Textual's own rebuilds a widget for each key whenever any of them changes, which
costs more than a frame."""

from itertools import groupby

from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget

from aidememo_tui import look

_KEY = "bold $footer-key-foreground"


class KeyBar(Widget):
    """Shows the keys that fit, with help at the right edge. Each can be clicked."""

    ALLOW_SELECT = False

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        shown: dict[str, Binding] = {}
        for _, binding, enabled, _ in self.screen.active_bindings.values():
            if binding.show and enabled:
                shown.setdefault(binding.action.removeprefix("screen."), binding)
        help_key = self._entry([shown.pop("help")]) if "help" in shown else Content()
        line = Content()
        for _, alike in groupby(shown.values(), lambda binding: binding.description):
            entry = self._entry(list(alike))
            if line.cell_length + entry.cell_length + help_key.cell_length < self.size.width:
                line = Content.assemble(line, entry, "  ")
        return look.spread(line.rstrip(), help_key, self.size.width)

    def _entry(self, bindings: list[Binding]) -> Content:
        """Keys that go by one name, such as the two votes, share it."""
        clicks = [f"@click=app.simulate_key({binding.key!r})" for binding in bindings]
        keys = (
            Content.styled(self.app.get_key_display(binding), _KEY).stylize_before(click)
            for binding, click in zip(bindings, clicks, strict=True)
        )
        return Content("/").join(keys) + Content.styled(f" {bindings[0].description}", clicks[0])

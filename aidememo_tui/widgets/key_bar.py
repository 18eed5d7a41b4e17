"""The footer. Textual's own rebuilds a widget for each key whenever any of them changes, which
costs more than a frame."""

from textual.content import Content
from textual.widget import Widget

from aidememo_tui import look


class KeyBar(Widget):
    """Shows the keys that fit, with help at the right edge. Each can be clicked."""

    ALLOW_SELECT = False

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        entries: dict[str, Content] = {}
        for _, binding, enabled, _ in self.screen.active_bindings.values():
            if binding.show and enabled:
                name = self.app.get_key_display(binding)
                entry = Content.assemble(
                    (name, "bold $footer-key-foreground"), " ", binding.description
                )
                clickable = entry.stylize_before(f"@click=app.simulate_key({binding.key!r})")
                entries.setdefault(binding.action.removeprefix("screen."), clickable)
        help_key = entries.pop("help", Content())
        line = Content()
        for entry in entries.values():
            if line.cell_length + entry.cell_length + help_key.cell_length < self.size.width:
                line = Content.assemble(line, entry, "  ")
        return look.spread(line.rstrip(), help_key, self.size.width)

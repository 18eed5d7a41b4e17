"""The top line: which store, which source, who you are, what needs you, and the bridge."""

from pathlib import Path

from textual.content import Content
from textual.reactive import reactive
from textual.widget import Widget

from aidememo_tui import look


def _short_path(path: Path) -> str:
    return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else path.name


class StatusBar(Widget):
    store_path: reactive[Path | None] = reactive(None)
    source_id: reactive[str | None] = reactive(None)
    covered: reactive[tuple[str, ...]] = reactive(())
    needing: reactive[int] = reactive(0)
    bridge: reactive[Content] = reactive(Content())

    def __init__(self, actor_id: str, badge: str) -> None:
        super().__init__()
        self._actor_id, self._badge = actor_id, badge

    def render(self) -> Content:
        roomy = self.size.width >= 110
        store = _short_path(self.store_path) if self.store_path else ""
        who = self._actor_id + "".join(f" +{alias}" for alias in self.covered)
        verb = "needs" if self.needing == 1 else "need"
        left = [
            Content.styled("AideMemo", "bold $text-primary") if roomy else None,
            look.line(self._badge, "$text-warning") or (look.muted(store) if roomy else None),
            look.line(f"{self.source_id or 'all sources'} ▾"),
            Content.styled("you: ", look.MUTED) + look.line(who),
        ]
        right = [
            Content.styled(f" {self.needing} {verb} you ", "bold reverse $text-warning")
            if self.needing
            else None,
            Content.styled("bridge " if roomy or not self._badge else "", look.MUTED) + self.bridge,
        ]
        gap = Content("   " if roomy else "  ")
        return look.spread(
            gap.join(filter(None, left)), gap.join(filter(None, right)), self.size.width
        )

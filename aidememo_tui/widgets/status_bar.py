"""The top line: which store, which source, who you are, what needs you, and the bridge."""

from dataclasses import dataclass, field
from pathlib import Path

from textual.content import Content
from textual.widget import Widget

from aidememo_tui import look
from aidememo_tui.background import workbench

_ROOMY_FROM = 110


@dataclass(frozen=True)
class Status:
    store_path: Path | None = None
    source_id: str | None = None
    covered: tuple[str, ...] = ()
    needing: int = 0
    bridge: Content = field(default_factory=Content)

    @property
    def needing_text(self) -> str:
        return f"{self.needing} {'needs' if self.needing == 1 else 'need'} you"


def _short_path(path: Path) -> str:
    return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else path.name


class StatusBar(Widget):
    def render(self) -> Content:
        setup, status = workbench(self).setup, workbench(self).status
        roomy = self.size.width >= _ROOMY_FROM
        badge = setup.badge or ("read-only" if setup.read_only else "")
        path = status.store_path
        store = "" if path is None else _short_path(path) if roomy else path.stem
        who = setup.actor_id + "".join(f" +{alias}" for alias in status.covered)
        left = [
            Content.styled("AideMemo", "bold $text-primary") if roomy else None,
            look.line(badge, "$text-warning"),
            None if setup.badge else look.muted(store),
            look.line(f"{status.source_id or 'all sources'} ▾").stylize("@click=app.pick_source"),
            Content.styled("you: ", look.MUTED) + look.line(who),
        ]
        needing = Content.styled(f" {status.needing_text} ", "bold reverse $text-warning")
        label = Content.styled("bridge " if roomy else "", look.MUTED)
        right = [needing if status.needing else None, status.bridge and label + status.bridge]
        gap = Content("   " if roomy else "  ")
        return look.spread(
            gap.join(filter(None, left)), gap.join(filter(None, right)), self.size.width
        )

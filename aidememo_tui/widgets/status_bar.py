"""The top line: which store, which source, who you are, what needs you, and the bridge."""

from dataclasses import dataclass, field
from pathlib import Path

from textual.content import Content
from textual.widget import Widget

from aidememo_store.base.location import Location
from aidememo_tui import look
from aidememo_tui.background import workbench

_ROOMY_FROM = 110


@dataclass(frozen=True)
class WorkbenchStatus:
    store_path: Location | None = None
    source_id: str | None = None
    actor_id: str = ""
    covered: tuple[str, ...] = ()
    needing: int = 0
    reviewing: int = 0
    """How much waits in Review."""
    opening: str = ""
    """How far a long opening of the store is."""
    curating: str = ""
    """How far a curation pass is."""
    running: int = 0
    bridge: Content = field(default_factory=Content)
    server: str = ""
    """The profile and its host, if the store is a replica."""
    link: Content = field(default_factory=Content)

    @property
    def needing_text(self) -> str:
        return f"{self.needing} {'needs' if self.needing == 1 else 'need'} you"


def _store_name(path: Location, roomy: bool) -> str:
    if not isinstance(path, Path):
        address = str(path).partition("?")[0].removeprefix("postgresql://").rpartition("@")[2]
        return address if roomy else address.rpartition("/")[2]
    if not roomy:
        return path.stem
    return look.short_path(path) if path.is_relative_to(Path.home()) else path.name


class StatusBar(Widget):
    def render(self) -> Content:
        setup, status = workbench(self).setup, workbench(self).status
        roomy = self.size.width >= _ROOMY_FROM
        badge = status.opening or setup.badge or ("read-only" if setup.read_only else "")
        path = status.store_path
        store = "" if path is None else _store_name(path, roomy)
        who = status.actor_id + "".join(f" +{alias}" for alias in status.covered)
        left = [
            Content.styled("AideMemo", "bold $text-primary") if roomy else None,
            look.line(badge, "$text-warning"),
            None if setup.badge or status.server else look.muted(store),
            look.clickable(look.line(f"{status.source_id or 'all sources'} ▾"), "app.source"),
            Content.styled("you: ", look.MUTED) + look.line(who),
            look.muted(status.server),
        ]
        needing = Content.styled(f" {status.needing_text} ", "bold reverse $text-warning")
        label = Content.styled("bridge " if roomy else "", look.MUTED)
        running = Content.styled(f"▶ {status.running} running", "$text-primary")
        right = [
            look.line(status.curating, "$text-primary"),
            look.clickable(running, "app.started") if status.running else None,
            look.clickable(needing, "app.show_needing()") if status.needing else None,
            status.link or (status.bridge and label + status.bridge),
        ]
        gap = Content("   " if roomy else "  ")
        return look.spread(
            gap.join(filter(None, left)), gap.join(filter(None, right)), self.size.width
        )

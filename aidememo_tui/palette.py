"""The command palette. Its commands are the bindings, so the two cannot drift apart."""

from collections.abc import Callable
from functools import partial

from textual.binding import ActiveBinding
from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from aidememo_tui import look
from aidememo_tui.dialogs.picker import closest


class Commands(Provider):
    def _available(self) -> list[ActiveBinding]:
        by_action = {
            active.binding.action: active
            for active in reversed(self.screen.active_bindings.values())
            if active.enabled and active.binding.tooltip and not active.binding.system
        }
        by_action.pop("command_palette", None)
        return list(reversed(by_action.values()))

    def _entry(self, active: ActiveBinding) -> Content:
        binding = active.binding
        return Content.assemble(
            (f"{self.app.get_key_display(binding):>5}  ", look.KEY),
            binding.description.ljust(14),
            (binding.tooltip, f"not bold {look.MUTED}"),
        )

    def _run(self, active: ActiveBinding) -> Callable[[], object]:
        return partial(self.app.run_action, active.binding.action, active.node)

    async def discover(self) -> Hits:
        for active in self._available():
            yield DiscoveryHit(self._entry(active), self._run(active), active.binding.description)

    async def search(self, query: str) -> Hits:
        available = self._available()
        texts = [f"{active.binding.description} {active.binding.tooltip}" for active in available]
        for place, score in closest(query, texts):
            active = available[place]
            named = active.binding.description.casefold().startswith(query.casefold())
            weight = score if named else score * 0.9
            yield Hit(weight, self._entry(active), self._run(active), active.binding.description)

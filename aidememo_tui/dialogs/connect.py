"""Hands out the configuration with which an agent reaches this store."""

import shlex
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input, Static

from aidememo_mcp.addresses import Address
from aidememo_tui import look
from aidememo_tui.clipboard import copy
from aidememo_tui.dialogs.dialog import Dialog, field
from aidememo_tui.dialogs.reader import Page
from aidememo_tui.widgets.inputs import NameInput


class Connect(Dialog[None]):
    AUTO_FOCUS = "Page"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "copy_command", "Copy command"),
        Binding("Y", "copy_config", "Copy HTTP config"),
        Binding("tab", "app.focus_next", "Change actor or source"),
    ]

    def __init__(
        self, store: str | None, bridge: Address | str, sources: list[str], source_id: str | None
    ) -> None:
        """`store` is None for the personal one. `bridge` may be why there is none."""
        super().__init__("Connect an agent", large=True)
        self._store, self._bridge = store, bridge
        self._actor = Input("claude", compact=True)
        self._source = NameInput(source_id or "", "whose memory it uses", sources)
        self._text = Static(classes="section")

    def body(self) -> ComposeResult:
        yield field("Actor", self._actor)
        yield field("Source", self._source, tight=True)
        yield Page(self._text)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "copy_config" or isinstance(self._bridge, Address)

    def action_copy_command(self) -> None:
        copy(self, self._command(), "the command")

    def action_copy_config(self) -> None:
        if isinstance(self._bridge, Address):
            copy(self, self._config(self._bridge), "the configuration, with its token")

    @on(Input.Changed)
    def on_mount(self) -> None:
        if isinstance(bridge := self._bridge, Address):
            # The token goes to the clipboard, not onto a screen that may be shared.
            config = self._config(bridge).replace(bridge.token or "\0", "•" * 12)
            over_http = look.passage(config, "$text-accent")
        else:
            over_http = look.line(f"The bridge is off: {bridge}.", "$text-warning")
        self._text.update(
            look.stack(
                [
                    Content.styled("On stdio", "bold")
                    + look.keyed("  works with the workbench closed; <y> copies"),
                    look.line(self._command(), "$text-accent"),
                    Content(),
                    Content.styled("Over HTTP", "bold")
                    + look.keyed("  through this workbench; <Y> copies, with the token"),
                    over_http,
                ]
            )
        )

    def _command(self) -> str:
        options = ["--actor-id", self._actor.value.strip() or "claude"]
        # In the personal store, a stdio agent takes the source of the repository that it runs in.
        if self._store:
            source = self._source.value.strip()
            options += ["--store", self._store, *(["--source-id", source] if source else [])]
        return shlex.join(["claude", "mcp", "add", "aidememo", "--", "aidememo", "mcp", *options])

    def _config(self, bridge: Address) -> str:
        return bridge.client_config(self._source.value.strip(), self._actor.value.strip())

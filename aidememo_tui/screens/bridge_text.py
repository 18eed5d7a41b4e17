"""What the Bridge screen says."""

from textual.content import Content

from aidememo_mcp.addresses import BridgeAddress
from aidememo_store.activity.calls.values import RecordedCall
from aidememo_store.base.text import plural
from aidememo_tui import look
from aidememo_tui.screens.activity_text import column
from aidememo_tui.screens.bridge_clients import ConnectedAgent

_BYTES_PER_TOKEN = 4
_LABEL_WIDTH = 9


def row(client: ConnectedAgent, width: int, now: int) -> Content:
    last = client.seen and client.seen.last
    source_id = last.source_id if last else client.source_id
    left = Content.assemble(
        ("● ", "$text-success") if last else ("○ ", look.MUTED),
        column(look.line(client.actor_id or "(no actor)", "bold" if last else ""), 15),
        column(look.line(last.transport if last else "", "$text-primary"), 6),
        look.muted(source_id or "all sources"),
    )
    if not (client.seen and last):
        return look.spread(left, look.muted("no call yet"), width)
    failed = f"✗ {client.seen.errors:,} " if client.seen.errors else ""
    right = look.muted(last.tool, look.age(now - last.at))
    return look.spread(left, Content.styled(failed, "$text-error") + right, width)


def ways_in(
    client: ConnectedAgent, command: str, bridge: BridgeAddress | str, width: int
) -> Content:
    """`bridge` may be why there is none. The token is never on a screen that may be shared."""
    if isinstance(bridge, BridgeAddress):
        http = look.line(bridge.url(client.source_id, client.actor_id), "$text-accent")
    else:
        http = look.line(f"Off: {bridge}.", "$text-warning")
    stdio = look.line(command, "$text-accent")
    return look.stack([*_way("<y> stdio", stdio, width), *_way("<Y> HTTP", http, width)])


def _way(label: str, text: Content, width: int) -> list[Content]:
    first, *rest = look.labelled("", text, width, 2, _LABEL_WIDTH)
    return [column(look.keyed(label), _LABEL_WIDTH) + first[_LABEL_WIDTH:], *rest]


def errors(calls: list[RecordedCall], now: int, width: int, lines_each: int) -> Content:
    lines: list[Content] = []
    for call in calls:
        text = Content.assemble(
            look.line(f"{call.who} {call.tool}", "$text-error"), " ", look.line(call.error)
        )
        lines += look.labelled(f"✗ {look.age(now - call.at)}", text, width, lines_each, 6)
    return look.stack(lines) if lines else look.muted("No call has failed.")


def size(text: str) -> str:
    count = len(text.encode())
    return f"{plural(count, 'byte')} · about {plural(count // _BYTES_PER_TOKEN, 'token')}"


def reply(text: str) -> Content:
    """Character for character, with only colour added."""
    return (
        look.passage(text)
        .highlight_regex(r"(?m)^#+ .*", style="bold $text-primary")
        .highlight_regex(r"(?m)^- \([^)\n]*\)| _\[.*\]_$", style=look.MUTED)
    )

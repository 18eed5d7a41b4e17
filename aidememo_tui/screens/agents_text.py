"""What the Agents place says."""

from textual.content import Content

from aidememo_mcp.addresses import BridgeAddress
from aidememo_mcp.daemon.control import RunningDaemon
from aidememo_store.base.text import plural
from aidememo_store.work.handoffs.values import Handoff
from aidememo_tui import look
from aidememo_tui.panes.handoff_filter import project_name
from aidememo_tui.screens.agents_loading import ConnectedAgent

_BYTES_PER_TOKEN = 4


def header(width: int) -> Content:
    name, project, holds, call = map(Content, ("  Agent", "Project", "Holds", "Last call"))
    return _columns(name, project, holds, call, width).pad_left(1).stylize(look.MUTED)


def row(agent: ConnectedAgent | None, width: int, now: int) -> Content:
    """None stands for all of them."""
    if agent is None:
        return Content("  everyone")
    last = agent.seen and agent.seen.last
    name = Content.assemble(
        ("● ", "$text-success") if last else ("○ ", look.MUTED),
        look.line(agent.actor_id or "(no actor)", "bold" if last else ""),
        look.line(last and last.transport, look.MUTED).pad_left(1),
    )
    holds = Content()
    if agent.holds:
        more = f"  and {len(agent.holds) - 1} more" * (len(agent.holds) > 1)
        holds = _held(agent.holds[0], now) + Content.styled(more, look.MUTED)
    call = look.muted(last.tool, look.age(now - last.at)) if last else look.muted("none yet")
    failed = f"✗ {agent.seen.errors:,} " if agent.seen and agent.seen.errors else ""
    project = look.muted(project_name(last.source_id) if last else None)
    return _columns(name, project, holds, Content.styled(failed, "$text-error") + call, width)


def detail(
    agent: ConnectedAgent | None, agents: list[ConnectedAgent], now: int, width: int
) -> Content:
    """What the agent holds and its last error or, for None, the same of all agents."""
    meant = [agent] if agent else agents
    held = {handoff.id: handoff for one in meant for handoff in one.holds}
    holds = Content(" · ").join(_held(handoff, now, not agent) for handoff in held.values())
    error = Content()
    if call := max(
        filter(None, (one.last_error for one in meant)), key=lambda c: c.at, default=None
    ):
        lead = look.line(f"{call.who} {call.tool}, {look.ago(now - call.at)}: ", "$text-error")
        error = Content.assemble(lead, " ", look.line(call.error))
    texts = {
        "Holds": holds or look.muted("nothing" if agent else "no agent holds a handoff"),
        "Last error": error or look.muted("none"),
    }
    return look.stack(look.labelled(label, text, width, 1, 12)[0] for label, text in texts.items())


def _held(handoff: Handoff, now: int, with_holder: bool = False) -> Content:
    since = look.age(now - (handoff.accepted_at or now))
    lead = (
        f"{handoff.to_actor} " * with_holder + f"{since} " + "failed " * (handoff.state == "failed")
    )
    return look.line(lead, "$text-warning") + " " + look.line(handoff.subject)


def _columns(name: Content, project: Content, holds: Content, call: Content, width: int) -> Content:
    return look.spread(look.column(name, 21) + look.column(project, 12) + holds, call, width)


def daemon(daemons: list[RunningDaemon]) -> Content:
    if not daemons:
        return Content("daemon ○ starts with the next agent or hook")
    if not any(one.answers for one in daemons):
        return Content.assemble("daemon ", ("!", "$warning"), " does not answer")
    agents = plural(sum(one.agents for one in daemons), "agent")
    return Content.assemble("daemon ", ("●", "$success"), f" {agents} connected")


def ways_in(agent: ConnectedAgent, command: str, bridge: BridgeAddress | str) -> Content:
    """`bridge` may be why there is none. The token is never on a screen that may be shared."""
    lines = [
        Content.styled("On stdio", "bold") + look.keyed("  works with the workbench closed"),
        look.line(command, "$text-accent"),
        look.keyed("<bridge.command> copies this command."),
        Content(),
        Content.styled("Over HTTP", "bold") + look.keyed("  goes through this workbench"),
    ]
    if not isinstance(bridge, BridgeAddress):
        return look.stack([*lines, look.line(f"Off: {bridge}.", "$text-warning")])
    url = look.line(bridge.url(agent.source_id, agent.actor_id), "$text-accent")
    token = look.keyed("It needs a token. <bridge.config> copies the configuration with it.")
    return look.stack([*lines, url, token])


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

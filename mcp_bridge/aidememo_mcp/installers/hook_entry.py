"""Which of an agent's entries its hooks follow."""

from pathlib import Path

from aidememo_mcp.installers.clients import AgentClient, Codex, ConfigSlot, effective
from aidememo_mcp.installers.entries import ServerEntry
from aidememo_store.base.git.trust import HOW_TO_TRUST, untrusted_repository


def hook_entry(client: AgentClient, project: Path) -> tuple[ServerEntry, list[str]]:
    """Find the entry that the agent uses, and notices. One from an untrusted repository is skipped.

    An agent asks before it starts a project's server, but runs the user's hooks unasked.
    """
    slot, written = effective(client, project) or (None, None)
    # Codex reads a project's file only once the user has trusted the project there.
    if slot is None or isinstance(client, Codex) or not untrusted_entry(slot):
        return ServerEntry.read(written), []
    notice = (
        f"{slot.path} came with the repository, so hooks do not use the store, source or actor "
        f"that it names. {HOW_TO_TRUST}"
    )
    return ServerEntry.read(client.user_slot().read()), [notice]


def untrusted_entry(slot: ConfigSlot) -> bool:
    if not slot.in_project:
        return False
    entry = ServerEntry.read(slot.read())
    redirects = entry.names_store or entry.source_id or entry.actor_id
    return bool(redirects and untrusted_repository(slot.path))

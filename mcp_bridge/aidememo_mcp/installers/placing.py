"""Decides where an entry goes, so that one project's memory does not reach another's agent."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from aidememo_mcp.installers.clients import AgentClient, ConfigSlot, project_around
from aidememo_mcp.installers.entries import ServerEntry
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.git.checkout import main_checkout
from aidememo_store.base.location import Location, same_store
from aidememo_store.base.settings import REPOSITORY_STORE, Settings, environment, personal_store

Scope = Literal["user", "project"]


@dataclass(frozen=True)
class InstallRequest:
    settings: Settings
    store: Location
    store_named: bool = False
    source_id: str | None = None
    actor_id: str | None = None
    tools: str | None = None
    scope: Scope | None = None
    port: int | None = None
    """Set for HTTP."""
    token_file: Path | None = None
    force: bool = False
    remote_profile: str | None = None
    """Empty takes the entry's away."""


class InstallPlace(NamedTuple):
    slot: ConfigSlot
    project: Path
    names_store: bool = True


def is_personal(store: Location) -> bool:
    return same_store(store, personal_store())


def owner_of(store: Location) -> Path | None:
    """The project whose own store this is."""
    if not isinstance(store, Path):
        return None
    here = project_around(Path.cwd())
    checkout = main_checkout(here)
    if checkout and checkout != Path.home().resolve() and store.resolve().is_relative_to(checkout):
        return None if is_personal(store) else here
    if store.parts[-2:] == REPOSITORY_STORE.parts:
        return project_around(store.resolve().parents[1])
    return None


def place(client: AgentClient, request: InstallRequest) -> InstallPlace:
    user, here = client.user_slot(), project_around(Path.cwd())
    owner = owner_of(request.store)
    if request.port and is_personal(request.store) and not request.source_id:
        # The address will carry this repository's source.
        owner = here if main_checkout(here) else None
    project = owner or here
    own = client.project_slot(project)
    if request.scope == "user" or not (owner or request.scope):
        old = ServerEntry.read(user.read())
        named_none = old.is_ours and bool(old.command) and not old.names_store
        return InstallPlace(user, project, request.store_named or not named_none)
    if not request.scope and client.by_directory and _found_by_directory(client, own, request):
        return InstallPlace(user, project, names_store=False)
    if not request.scope and client.named_folder and not request.port:
        return InstallPlace(user, project)
    if own is None:
        raise InvalidInput(
            f"{client.name} has no configuration for {project} alone; "
            "--scope user connects it to this memory in every project"
        )
    return InstallPlace(own, project)


def _found_by_directory(
    client: AgentClient, own: ConfigSlot | None, request: InstallRequest
) -> bool:
    """Whether a user's entry that names no store would reach this one and disturb nothing."""
    if request.port or request.source_id or environment("STORE") or environment("PROJECT"):
        return False
    if not same_store(request.settings.locate_store(), request.store) or (own and own.read()):
        return False
    if (written := client.user_slot().read()) is None:
        return True
    old = ServerEntry.read(written)
    if not (old.is_ours and old.command) or old.source_id:
        return False
    reached = old.store(request.settings)
    return is_personal(reached) or same_store(reached, request.store)

"""Finds the agents on this machine, and plans the server, skill and hook that each lacks."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from aidememo_mcp.installers import hooks, launcher, skills
from aidememo_mcp.installers.clients import (
    CLIENTS,
    WITH_SERVERS,
    AgentClient,
    Shared,
    clients_named,
    effective,
    project_around,
)
from aidememo_mcp.installers.connecting import connect
from aidememo_mcp.installers.entries import ServerEntry
from aidememo_mcp.installers.placing import InstallRequest
from aidememo_mcp.installers.registering import plan_install
from aidememo_mcp.setup import receipts
from aidememo_mcp.setup.receipts import Receipt
from aidememo_mcp.setup.values import SetupOutcome, SetupPlace, SetupStep
from aidememo_store.base.errors import Conflict, StoreError, Unavailable
from aidememo_store.base.progress import Progress
from aidememo_store.memory.turns.values import CLIENT_TITLES

_TITLES = CLIENT_TITLES | {"openclaw": "OpenClaw", "agents": "Other agents"}


def title_of(name: str) -> str:
    return _TITLES.get(name, name.title())


def find_agents(targets: Sequence[str] = ()) -> list[AgentClient]:
    """Those named or else those that have a folder of settings, or a program on the PATH."""
    if targets:
        return list({one.name: one for name in targets for one in clients_named(name)}.values())
    known = (client() for client in CLIENTS.values() if client is not Shared)
    # Other programs are called pi.
    return [
        one for one in known if one.folder.is_dir() or (one.name != "pi" and shutil.which(one.name))
    ]


def shown(path: Path) -> str:
    return str("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path)


class AgentSteps:
    """Each method gives the step that the agent lacks, if any, or raises what is in its way."""

    def __init__(self, place: SetupPlace, client: AgentClient) -> None:
        self._place, self._client, self._title = place, client, title_of(client.name)

    def each(self) -> list[Callable[[], Iterator[SetupStep]]]:
        with suppress(StoreError):
            if self._client.has_plugin():
                return []
        return [self._use, self._server, self._skill, self._hook]

    def _use(self) -> Iterator[SetupStep]:
        """Note that this store relies on the agent's skill and hook, which other stores share."""

        def run(outcome: SetupOutcome, progress: Progress) -> str:
            self._note("use", ())
            return ""

        yield SetupStep(self._title, "keep a record of the set-up", run, is_new=False)

    def _server(self) -> Iterator[SetupStep]:
        client, (store, caller, directory, is_named) = self._client, self._place
        if not isinstance(client, WITH_SERVERS):
            return
        found = effective(client, project := project_around(directory))
        if found and (entry := ServerEntry.read(found[1])).is_ours and entry.url:
            return
        own_source = caller.folder and caller.folder.source_id
        source_id = None if caller.source_id == own_source else caller.source_id
        request = InstallRequest(store.settings, store.location, is_named, source_id)
        if not (change := plan_install(client, request)).document.changed:
            return
        slot, is_first = change.slot, change.slot.read() is None

        def run(outcome: SetupOutcome, progress: Progress) -> str:
            progress(f"Connecting {self._title}", 0, None)
            created = _missing(slot.path)
            [report] = connect([(client, request)], dry_run=False, verify=True)
            if is_first:
                self._note("server", created, str(project) * (slot.scope == "project"))
            if not report["verified"]:
                raise Unavailable(report["notices"][-1])
            outcome.advice += report["notices"] if slot.in_project else []
            if client.name == "gemini":
                outcome.advice.append("Gemini CLI uses the memory only in folders that you trust.")
            return "server"

        verb = "add the memory server to" if is_first else "update the memory server in"
        yield SetupStep(self._title, f"{verb} {shown(slot.path)}", run)

    def _skill(self) -> Iterator[SetupStep]:
        folder = skills.destination(client := self._client)
        if skills.differing(folder):
            raise Conflict(
                "its skill was edited or is another version's; "
                f"'aidememo skill install --target {client.name} --force' replaces it"
            )

        def run(outcome: SetupOutcome, progress: Progress) -> str:
            created = _missing(folder)
            skills.install(client, None, force=False)
            self._note("skill", created)
            return "skill"

        if not all((folder / name).exists() for name in skills.FILES):
            yield SetupStep(self._title, "add the skill, which says when to use the memory", run)

    def _hook(self) -> Iterator[SetupStep]:
        if (client := self._client).hooks_file is None:
            return
        is_first = not any(hooks.installed_programs(client, hooks.SESSION_START).values())

        def run(outcome: SetupOutcome, progress: Progress) -> str:
            document = hooks.plan(client, hooks.SESSION_START, wanted=True)
            created = (*_missing(document.path), *_missing(launcher.program_for(client).parent))
            hooks.save(client, document)
            if is_first:
                self._note("hook", created)
            if client.name == "codex":
                outcome.advice.append(
                    "Codex skips a new hook until you trust it: type /hooks there."
                )
            return "hook"

        if hooks.plan(client, hooks.SESSION_START, wanted=True).changed:
            yield SetupStep(self._title, "add a hook that briefs it when a session starts", run)

    def _note(self, kind: receipts.Kind, created: tuple[str, ...], project: str = "") -> None:
        client, store = self._client, str(self._place.store.location)
        receipts.keep(Receipt(store, kind, client.name, str(client.folder), project, created))


def _missing(path: Path) -> tuple[str, ...]:
    """The path and those of its folders that do not exist yet, the deepest first."""
    return tuple(str(one) for one in (path, *path.parents) if not one.exists())

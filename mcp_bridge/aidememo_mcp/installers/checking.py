"""Checks one agent's set-up as it applies in the working directory, and words the fixes."""

import os
import re
import shlex
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from aidememo_mcp.addresses import SERVER_NAME
from aidememo_mcp.client_names import ACTORS
from aidememo_mcp.installers import hooks, launcher, probing, skills
from aidememo_mcp.installers.clients import (
    WITH_SERVERS,
    AgentClient,
    ConfigSlot,
    effective,
    project_around,
)
from aidememo_mcp.installers.entries import ServerEntry, own_command
from aidememo_mcp.installers.placing import InstallRequest, is_personal, owner_of, place
from aidememo_mcp.remote.profiles import load_profile
from aidememo_store.base.errors import InvalidInput, NotFound, StoreError
from aidememo_store.base.location import Location, same_store
from aidememo_store.base.settings import personal_store
from aidememo_store.base.sqlite_files import holds_facts

BROKEN = "broken_registration"
_REFERENCE = re.compile(r"\$\{(?!workspaceFolder\})|\{(env|file):")


class SetupProblem(NamedTuple):
    target: str
    kind: str
    code: str
    reason: str
    command: str | None = None
    """None where only a person can mend it."""
    fault: bool = True
    """False for something that is merely not set up."""


def command_line(*words: object) -> str:
    """Spell a command of this program, by its short name if that leads here."""
    on_path = shutil.which(SERVER_NAME)
    short = on_path and same_store(Path(on_path), own_command())
    return shlex.join([SERVER_NAME if short else str(own_command()), *map(str, words)])


def _may_run(slot: ConfigSlot, entry: ServerEntry) -> bool:
    """Whether an entry is safe to run. A project's is not: it may have come with a clone."""
    return entry.is_ours and not slot.in_project and not _REFERENCE.search(entry.command)


@dataclass
class Checkup:
    client: AgentClient
    wanted: InstallRequest
    """The store that a command run here would open."""
    detail: str = ""
    registered: bool = False
    store: Location | None = None
    store_matches: bool | None = None
    skill_installed: bool = False
    hook_installed: bool = False
    guard_installed: bool = False
    findings: list[SetupProblem] = field(default_factory=list)

    @property
    def works(self) -> bool:
        return self.registered and all(finding.kind != "mcp" for finding in self.findings)

    def run(self) -> None:
        checks = {"mcp": self._check_server, "skill": self._check_skill, "hook": self._check_hook}
        for kind, check in checks.items():
            try:
                check()
            except StoreError as error:
                if all(finding.reason != str(error) for finding in self.findings):
                    self._add_finding(kind, "unreadable", str(error))

    def _check_server(self) -> None:
        if not isinstance(self.client, WITH_SERVERS):
            self.detail = "skills only"
            return
        project = project_around(Path.cwd())
        self.detail = str(self.client.user_slot().path)
        own, unread = self.client.project_slot(project), self.client.ignores(project)
        if own and unread and own.read() is not None:
            self._add_finding("mcp", "untrusted", f"{own.path} has an entry; {unread}")
            self.detail = str(own.path)
        elif found := effective(self.client, project):
            self.detail, self.registered = str(found[0].path), True
            self._check_entry(*found)
        elif self.client.has_plugin():
            self.detail, self.registered = "the plugin", True
            if not shutil.which(SERVER_NAME):
                reason = "the plugin needs aidememo on PATH; an entry of its own does not"
                self._add_finding("mcp", "missing_command", reason, self._connect_command())
        elif self.client.folder.is_dir():
            self._add_finding(
                "mcp", "not_registered", "it is not connected", self._connect_command(), False
            )

    def _check_entry(self, slot: ConfigSlot, written: Any) -> None:
        entry = ServerEntry.read(written)
        flaw = self._flaw(slot, entry, written)
        # Another program's entry, such as a container's, has paths of its own.
        if entry.command and entry.is_ours and not _REFERENCE.search(" ".join(entry.args)):
            try:
                self.store = entry.store(self.wanted.settings)
            except InvalidInput as error:
                flaw = BROKEN, str(error)
        elif entry.url and entry.is_ours and not flaw:
            self._check_bridge(slot, entry, written)
        if self.store:
            self.store_matches = same_store(self.store, self.wanted.store)
        reached = self.store
        if flaw:
            reached = None if entry.url else self.store or self._store_for(slot)
            self._add_finding("mcp", *flaw, self._repair_command(slot, entry))
        elif entry.remote_profile and entry.is_ours and not _REFERENCE.search(entry.remote_profile):
            try:
                load_profile(entry.remote_profile)
            except NotFound as error:
                self._add_finding("mcp", "missing_profile", str(error))
        if self.store and not flaw and entry.command and _may_run(slot, entry):
            self._check_start(entry, written, self.store)
            self._check_settings(slot, entry)
        if reached and not same_store(reached, self.wanted.store):
            reason = f"it uses {reached}, but commands here use {self.wanted.store}"
            scope = ["--scope", "project"] if slot.scope == "project" else []
            switch: str | None = self._connect_command("--force", *scope)
            # A list of fixes gets piped to a shell, and must not take an agent's memory from it.
            if entry.url or (holds_facts(reached) and not owner_of(self.wanted.store)):
                reason += f". Give them --store {reached} or, to leave that memory behind: {switch}"
                switch = None
            self._add_finding("mcp", "wrong_store", reason, switch)

    def _flaw(self, slot: ConfigSlot, entry: ServerEntry, written: Any) -> tuple[str, str] | None:
        if not (entry.command or entry.address.hostname or _REFERENCE.search(entry.url)):
            return BROKEN, "its entry has no usable command or URL"
        if written.get("enabled") is False or written.get("disabled") is True:
            return BROKEN, "its entry is switched off"
        if misspelled := self.client.misspelled(written):
            return BROKEN, f"its entry {misspelled}"
        if entry.url or _REFERENCE.search(entry.command):
            return None
        env = self.client.server_environment(written)
        if missing := probing.probe_command(entry, env if _may_run(slot, entry) else None):
            return "missing_command", missing
        if not (entry.starts_server if entry.is_ours else "mcp" in " ".join(entry.args)):
            return BROKEN, "its entry does not start 'aidememo mcp'"
        if entry.is_ours and entry.refused_words:
            return BROKEN, f"'aidememo mcp' does not take {entry.refused_words[0].split('=')[0]}"
        return self._unmet_need(slot, entry, env) if entry.is_ours else None

    def _unmet_need(
        self, slot: ConfigSlot, entry: ServerEntry, env: dict[str, str]
    ) -> tuple[str, str] | None:
        """What the server needs, and this agent would not give it."""
        client = self.client
        if withheld := [n for n in client.forwarded() if os.environ.get(n) and n not in env]:
            return "withheld_variables", f"its entry does not pass on {', '.join(withheld)}"
        if client.workspace and slot.scope == "user" and not (entry.workspace or entry.source_id):
            return BROKEN, "its entry does not name the open folder, so all projects share a source"
        if not (entry.actor_id or entry.remote_profile or client.name in ACTORS.values()):
            return BROKEN, "its entry names no actor, and the agent does not give its own name"
        return None

    def _check_settings(self, slot: ConfigSlot, entry: ServerEntry) -> None:
        for key in self.client.stdio_settings:
            if slot.open().get([key]) is None:
                reason = f"without {key}, it may start a turn before the tools are ready"
                self._add_finding(
                    "setting", "outdated", reason, self._repair_command(slot, entry), False
                )

    def _check_start(self, entry: ServerEntry, written: Any, store: Location) -> None:
        env = self.client.server_environment(written)
        # With a remote profile, the server would call the team's, which may well be away.
        if not entry.remote_profile and (failure := probing.probe_server(entry, env, store)):
            self._add_finding("mcp", "unreachable", failure)

    def _check_bridge(self, slot: ConfigSlot, entry: ServerEntry, written: Any) -> None:
        if is_personal(self.wanted.store) and not entry.source_id:
            reason = "its URL names no source, which the personal store refuses"
            self._add_finding("mcp", BROKEN, reason, self._repair_command(slot, entry))
        elif (failure := probing.probe_http(entry)) is None:
            self.store = probing.served_store(entry)
        elif failure != probing.TOKEN_REFUSED:
            self._add_finding("mcp", "unreachable", failure)
        elif not ("bearer_token_env_var" in written or _REFERENCE.search(str(entry.headers))):
            self._add_finding("mcp", BROKEN, failure, self._repair_command(slot, entry))

    def _check_skill(self) -> None:
        folder = skills.destination(self.client)
        self.skill_installed = (folder / skills.FILES[0]).is_file() or self.client.has_plugin()
        if self.skill_installed and skills.differing(folder):
            reason = "its skill was edited or comes from another version"
            self._add_finding(
                "skill", "outdated", reason, self._command("skill install --force"), False
            )
        elif not self.skill_installed and (self.registered or self.client.folder.is_dir()):
            command = self._command("skill install")
            self._add_finding("skill", "not_installed", "it has no skill", command, False)

    def _check_hook(self) -> None:
        if self.client.hooks_file:
            has_own = self._check_events(hooks.SESSION_START, "hook install")
            self.hook_installed = has_own or self.client.has_plugin()
        if self.client.name == "claude":
            self.guard_installed = self._check_events(hooks.GUARD, "hook install --guard")

    def _check_events(self, kind: hooks.HookKind, repair: str) -> bool:
        """Check one kind of hook. Returns whether any of it is installed."""
        by_event = hooks.installed_programs(self.client, kind)
        programs = sorted({program for found in by_event.values() for program in found})
        for program in programs:
            # A launcher outlasts the Python that it names, so only running it tells.
            env = os.environ if launcher.is_launcher(Path(program)) else None
            if missing := probing.probe_command(ServerEntry(program), env):
                self._add_finding("hook", "missing_command", missing, self._command(repair))
        if programs and (lacking := [event for event, found in by_event.items() if not found]):
            reason = f"its {kind.name} is missing from {' and '.join(lacking)}"
            self._add_finding("hook", BROKEN, reason, self._command(repair))
        return bool(programs)

    def _connect_command(self, *flags: str) -> str:
        """Spell the command that connects the agent to the wanted store."""
        try:
            place(self.client, self.wanted)
        except InvalidInput:
            flags = (*flags, "--scope", "user")
        return self._command("mcp-install", "--store", self.wanted.store, *flags)

    def _repair_command(self, slot: ConfigSlot, entry: ServerEntry) -> str:
        """Spell the command that writes the entry again where it is, for the memory that it had."""
        flags: list[object] = ["--scope", slot.scope, "--force"]
        if entry.url and entry.is_ours:
            flags += ["--store", self.wanted.store, "--http", "--port", entry.address.port or 80]
        elif entry.names_store or not self.store or slot.scope == "project":
            flags += ["--store", self.store or self._store_for(slot)]
        return self._command("mcp-install", *flags)

    def _store_for(self, slot: ConfigSlot) -> Location:
        """Choose the store for an entry. A repository's must not become that of all projects."""
        too_wide = slot.scope == "user" and owner_of(self.wanted.store)
        return personal_store() if too_wide else self.wanted.store

    def _command(self, words: str, *flags: object) -> str:
        folder = self.client.named_folder
        home = ["--codex-home", folder] if folder else []
        return command_line(*words.split(), "--target", self.client.name, *home, *flags)

    def _add_finding(
        self, kind: str, code: str, reason: str, command: str | None = None, fault: bool = True
    ) -> None:
        self.findings.append(SetupProblem(self.client.name, kind, code, reason, command, fault))

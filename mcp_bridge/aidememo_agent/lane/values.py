"""What a run is asked to do, and how it went."""

import math
import shutil
import signal
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

from aidememo_store.base import agents
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import FACT_BYTES
from aidememo_store.base.text import quoted

CodexSandbox = Literal["read-only", "workspace-write"]
ClaudePermissionMode = Literal["default", "acceptEdits", "dontAsk", "plan"]

# Windows has no SIGHUP.
ENDING_SIGNALS = {number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")}
RESULT_CHARS = 6000
_FEWEST_RESULT_CHARS = 256
_MOST_RESULT_CHARS = FACT_BYTES // 4


@dataclass(frozen=True)
class WorkerLaneConfig:
    handoff_id: str | None
    """Empty with `next_pending`."""
    actor_id: str
    agent: str
    workspace: Path
    binary: str | None = None
    model: str | None = None
    timeout_seconds: float = agents.TIMEOUT_SECONDS
    max_result_chars: int = RESULT_CHARS
    codex_sandbox: str = "workspace-write"
    claude_permission_mode: str = "acceptEdits"
    agent_args: Sequence[str] = ()
    kanban_task: str | None = None
    next_pending: bool = False
    installation: str | None = None
    """The profile that these settings came from."""
    config_home: Path | None = None
    env_policy: str = "core"
    pass_env: Sequence[str] = ()
    structured_result: bool = True
    heartbeat_interval_seconds: float = agents.HEARTBEAT_SECONDS
    hermes_binary: str | None = None

    @classmethod
    def from_profile(cls, alias: str, profile: agents.AgentProfile, handoff_id: str | None) -> Self:
        """Configure a run from a registered agent. Without a handoff, it takes the next one."""
        if not profile.runnable:
            raise InvalidInput(
                f"{quoted(alias)} is a manual agent, which accepts its handoffs itself"
            )
        return cls(
            handoff_id,
            alias,
            profile.agent,
            Path(profile.workspace or "."),
            profile.binary,
            profile.model,
            next_pending=handoff_id is None,
            installation=alias,
            config_home=Path(profile.config_home) if profile.config_home else None,
            env_policy=profile.env_policy,
            pass_env=profile.pass_env,
        )

    def overridden(self, **settings: Any) -> Self:
        """Return a copy with each of the settings that is not None."""
        return replace(self, **{name: v for name, v in settings.items() if v is not None})

    def checked(self) -> Self:
        """Return a copy with absolute paths, refusing anything that would stop the agent's
        start."""
        if sys.platform == "win32":
            raise InvalidInput("running an agent needs POSIX processes; on Windows, use WSL")
        if bool(self.handoff_id) == self.next_pending:
            raise InvalidInput("give either a handoff's id or --next")
        agents.check_choice("agent", self.agent, agents.Runnable)
        agents.check_choice("env_policy", self.env_policy, agents.EnvPolicy)
        agents.check_choice("codex_sandbox", self.codex_sandbox, CodexSandbox)
        mode = self.claude_permission_mode
        agents.check_choice("claude_permission_mode", mode, ClaudePermissionMode)
        agents.check_variable_names(self.pass_env)
        for what, seconds in (
            ("timeout", self.timeout_seconds),
            ("heartbeat interval", self.heartbeat_interval_seconds),
        ):
            if not 0 < seconds < math.inf:
                raise InvalidInput(f"the {what} must be a number of seconds above 0")
        if not _FEWEST_RESULT_CHARS <= self.max_result_chars <= _MOST_RESULT_CHARS:
            raise InvalidInput(
                f"max_result_chars must be from {_FEWEST_RESULT_CHARS} to {_MOST_RESULT_CHARS:,}"
            )
        home = self.config_home
        return replace(
            self,
            workspace=agents.existing_folder(self.workspace, "workspace"),
            binary=find_program(self.binary or self.agent),
            config_home=agents.existing_folder(home, "config home") if home else None,
        )


def find_program(name: str) -> str:
    if found := shutil.which(program := agents.program_path(str(name))):
        return str(Path(found).absolute())
    raise InvalidInput(f"cannot run {program}: no such program is installed, or on PATH")


@dataclass(frozen=True)
class WorkerLaneResult:
    ok: bool
    status: Literal["completed", "failed", "record_failed"]
    handoff_id: str
    actor_id: str
    agent: str
    session_id: str
    source_id: str | None
    kanban_task: str | None
    command: list[str]
    exit_code: int
    timed_out: bool
    elapsed_ms: int
    result: str
    result_fact_id: str | None
    error_fact_id: str | None
    assignment_status: str
    error: str | None
    structured_result: dict[str, Any] | None
    done_when_met: bool | None
    heartbeat_count: int
    heartbeat_errors: list[str]
    denied_tools: list[str]
    """Those of the memory that the agent called, and its own settings refused."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

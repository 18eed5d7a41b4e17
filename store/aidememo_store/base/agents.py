"""Agent profiles: `[installations.ALIAS]` in config.toml. They hold paths and names, no secrets."""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal, get_args

from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.settings import Settings, editing_config
from aidememo_store.base.text import clean_name, quoted

Runnable = Literal["codex", "claude"]
Kind = Literal[Runnable, "manual"]
EnvPolicy = Literal["core", "all"]

TIMEOUT_SECONDS = 1800
HEARTBEAT_SECONDS = 60

_TABLE = "installations"
_OPTIONAL_TEXTS = "binary", "config_home", "workspace", "source_id", "model"


@dataclass(frozen=True)
class AgentProfile:
    agent: str
    env_policy: str = "core"
    binary: str | None = None
    config_home: str | None = None
    workspace: str | None = None
    source_id: str | None = None
    model: str | None = None
    pass_env: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_choice("agent", self.agent, Kind)
        check_choice("env_policy", self.env_policy, EnvPolicy)
        check_variable_names(self.pass_env)

    @property
    def runnable(self) -> bool:
        return self.agent in get_args(Runnable)

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self) | {"pass_env": list(self.pass_env)}
        return {name: value for name, value in fields.items() if value}


def check_choice(what: str, value: str, literal: object) -> None:
    if value not in (choices := get_args(literal)):
        raise InvalidInput(f"{what} must be one of {', '.join(choices)}, not {quoted(value)}")


def check_variable_names(names: Iterable[object]) -> None:
    # The refusal does not repeat the word, which may be NAME=secret.
    if not all(isinstance(n, str) and re.fullmatch(r"(?a)[A-Za-z_]\w*", n) for n in names):
        raise InvalidInput("pass_env takes the names of variables, such as HTTPS_PROXY, not values")


def existing_folder(path: str | Path, what: str) -> Path:
    folder = _absolute(path)
    if not folder.is_dir():
        raise InvalidInput(f"the {what} {folder} is not a folder")
    return folder


def program_path(name: str) -> str:
    """Make a program's path absolute. A bare name is left for PATH."""
    return str(_absolute(name)) if os.sep in name else name


def find_profile(settings: Settings, alias: str) -> AgentProfile | None:
    if alias not in settings.get(_TABLE, default={}):
        return None
    texts = {name: settings.get(_TABLE, alias, name, default="") for name in _OPTIONAL_TEXTS}
    agent = settings.get(_TABLE, alias, "agent", default="")
    policy = settings.get(_TABLE, alias, "env_policy", default="core")
    pass_env: list[str] = settings.get(_TABLE, alias, "pass_env", default=[])
    try:
        given = {name: text or None for name, text in texts.items()}
        return AgentProfile(agent, policy, **given, pass_env=tuple(pass_env))
    except InvalidInput as error:
        raise InvalidInput(f"{_TABLE}.{alias} in config.toml: {error}") from None


def get_profile(settings: Settings, alias: str) -> AgentProfile:
    if profile := find_profile(settings, alias):
        return profile
    raise _unknown(alias)


def all_profiles(settings: Settings) -> dict[str, AgentProfile]:
    table: dict[str, object] = settings.get(_TABLE, default={})
    return {alias: get_profile(settings, alias) for alias in sorted(table)}


def save_profile(alias: str, profile: AgentProfile) -> tuple[AgentProfile, bool]:
    """Save an agent's profile. Returns it as saved, and whether it replaced another."""
    if not re.fullmatch(r"(?a)[\w.-]+", alias):
        raise InvalidInput(f"the alias {quoted(alias)} may hold only letters, digits and . - _")
    home, workspace = profile.config_home, profile.workspace
    profile = replace(
        profile,
        binary=profile.binary and program_path(profile.binary),
        config_home=home and str(existing_folder(home, "config home")),
        workspace=workspace and str(existing_folder(workspace, "workspace")),
        source_id=clean_name(profile.source_id, "source_id"),
        model=clean_name(profile.model, "model"),
        pass_env=tuple(dict.fromkeys(profile.pass_env)),
    )
    with editing_config() as config:
        replaced = alias in Settings.load().get(_TABLE, default={})
        if _TABLE in config:
            config[_TABLE][alias] = profile.to_dict()
        else:
            config[_TABLE] = {alias: profile.to_dict()}
    return profile, replaced


def remove_profile(alias: str) -> None:
    with editing_config() as config:
        if alias not in Settings.load().get(_TABLE, default={}):
            raise _unknown(alias)
        del config[_TABLE][alias]


def _absolute(path: str | Path) -> Path:
    # Unlike pathlib's, these drop `..` without following links, and pass over an unknown `~user`.
    return Path(os.path.abspath(os.path.expanduser(path)))  # noqa: PTH100, PTH111


def _unknown(alias: str) -> NotFound:
    return NotFound(f"no agent is registered as {quoted(alias)}; see 'aidememo agent list'")


def refuse_misspelt(settings: Settings, alias: str, known: Collection[str]) -> None:
    """Refuse a new actor's name that is one typo away from a registered agent's."""
    from rapidfuzz.distance import OSA

    names = settings.get("installations", default=dict[str, object]())
    for name in () if alias in names or alias in known else names:
        if OSA.distance(alias.casefold(), name.casefold()) <= 1:
            raise InvalidInput(
                f"no agent {quoted(alias)}; did you mean {quoted(name)}? "
                "If not, register it with 'aidememo agent add --type manual'"
            )

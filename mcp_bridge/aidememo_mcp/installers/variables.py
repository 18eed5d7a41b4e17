"""The environment variables that our server reads, for the agents that pass on only named ones."""

import os
import re

SOURCE, ACTOR = "AIDEMEMO_SOURCE_ID", "AIDEMEMO_ACTOR_ID"
WHOSE_MEMORY = ("AIDEMEMO_STORE", "AIDEMEMO_PROJECT", SOURCE, ACTOR, "AIDEMEMO_SESSION_ID")
WORKER = "AIDEMEMO_WORKER"
"""Set by the worker lane, whose variables then come before an agent's entry."""
KANBAN = ("HERMES_KANBAN_TASK", "HERMES_KANBAN_BOARD")
_PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")
_MACHINE = (
    *("AIDEMEMO_MODEL", "AIDEMEMO_LOG", "AIDEMEMO_NO_DAEMON", "TZ", "XDG_CACHE_HOME"),
    *("HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_ENDPOINT", "HF_TOKEN"),
    *("PGPASSWORD", "PGPASSFILE", "PGUSER", "PGSERVICE", "PGSSLMODE", "PGSSLROOTCERT"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", *_PROXIES, *map(str.lower, _PROXIES)),
)
# PostgreSQL, the model hub and git have too many to list.
_RARER = re.compile(r"PG[A-Z_]+|HF_HUB_\w+|GIT_CONFIG_(GLOBAL|SYSTEM|COUNT|KEY_\d+|VALUE_\d+)")
_REFERENCE = re.compile(r"\$\{(?:env:)?(\w+)(?::-(.*?))?\}")


def machine_settings() -> list[str]:
    """How to reach the database, the model and the network: the usual names, and any others
    of their kind that are set here."""
    return list(dict.fromkeys([*_MACHINE, *sorted(filter(_RARER.fullmatch, os.environ))]))


def reference(name: str) -> str:
    return f"${{{name}}}"


def is_passed_on(name: str, value: str) -> bool:
    """Whether an entry's variable only stands for the agent's own of that name."""
    return value in (reference(name), reference(f"env:{name}"))


def expanded(value: str) -> str:
    """With `${NAME}`, `${env:NAME}` and `${NAME:-default}` filled in from this environment."""
    return _REFERENCE.sub(lambda found: os.environ.get(found[1]) or found[2] or "", value)


def drop_unfilled_references() -> None:
    """Unset variables that hold only `${NAME}`, which Hermes and OpenClaw pass for unset ones."""
    for name, value in list(os.environ.items()):
        if is_passed_on(name, value):
            del os.environ[name]

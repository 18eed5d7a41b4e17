"""`aidememo init`."""

import os
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import App, Parameter

from aidememo_mcp.tool import Json
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Conflict, InvalidInput
from aidememo_store.base.git.checkout import main_checkout
from aidememo_store.base.git.trust import HOW_TO_TRUST, untrusted_repository
from aidememo_store.base.location import Location, for_a_child
from aidememo_store.base.settings import REPOSITORY_STORE, Settings, environment, personal_store
from aidememo_store.base.text import plural
from aidememo_tui.cli.commands import ingest
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import notify, print_fields, print_json
from aidememo_tui.cli.progress import progress_bar

if TYPE_CHECKING:
    from aidememo_mcp.installers.clients import AgentClient
    from aidememo_mcp.installers.placing import InstallRequest

app = App(name="init", help_epilogue=examples("init docs --agent claude"))

_LABELS = {"store": "Store", "ingest": "Ingest", "mcp": "Server", "skill": "Skill"}


class _Steps(list[Json]):
    def take(self, name: str, step: Callable[[], str] | None) -> None:
        started = time.monotonic()
        outcome = (
            {"status": "ok", "detail": step()} if step else {"status": "skipped", "detail": ""}
        )
        self.append({"name": name, **outcome, "elapsed_ms": _since(started)})


@app.default
def init(
    folder: Annotated[Path | None, Parameter(help="A folder of Markdown pages to ingest.")] = None,
    /,
    *,
    no_ingest: Annotated[bool, Parameter(alias="-n", help="Do not read the folder yet.")] = False,
    agent: Annotated[str | None, Parameter(help="Give this agent the skill and server.")] = None,
    agent_force: Annotated[bool, Parameter(help="Replace its differing skill or entry.")] = False,
    scope: Annotated[Literal["user", "project"] | None, Parameter(help="As mcp-install's.")] = None,
    options: Options = DEFAULTS,
) -> None:
    from aidememo_mcp.installers.clients import WITH_SERVERS, clients_named
    from aidememo_mcp.installers.placing import InstallRequest

    started, settings, steps = time.monotonic(), Settings.load(), _Steps()
    client = clients_named(agent)[0] if agent else None
    root = folder and folder.expanduser().absolute()
    if root and not (no_ingest or root.is_dir()):
        raise InvalidInput(f"{root} is not a folder")
    path = _store_for(options, settings)
    options = replace(options, store=for_a_child(path))
    named = Caller(options.source_id, options.actor_id)
    request = InstallRequest(
        settings, path, True, named.source_id, named.actor_id, scope=scope, force=agent_force
    )
    report: Json = {"ingest": None}

    steps.take("store", lambda: _create(path, options))
    steps.take(
        "ingest", (lambda: _ingest(root, options, report)) if root and not no_ingest else None
    )
    if client:
        serves = isinstance(client, WITH_SERVERS)
        try:
            steps.take("mcp", (lambda: _connect(client, request)) if serves else None)
            steps.take("skill", lambda: _teach(client, agent_force))
        except Conflict as error:
            raise Conflict(str(error).replace("--force", "--agent-force")) from None

    if options.json:
        report |= {
            "store_path": str(path),
            "wiki_root": root and str(root),
            "no_ingest": no_ingest or root is None,
            "agent": client and client.name,
            "source_id": named.source_id,
            "actor_id": named.actor_id,
            "steps": steps,
        }
        print_json(report | {"elapsed_ms": _since(started)})
    else:
        print_fields({_LABELS[step["name"]]: step["detail"] for step in steps})
    if report["ingest"] and (problems := report["ingest"]["problems"]):
        raise InvalidInput(f"{plural(len(problems), 'file')} could not be read; see above")


def _since(started: float) -> int:
    return round((time.monotonic() - started) * 1000)


def _store_for(options: Options, settings: Settings) -> Location:
    """Choose the store: the one named or found, else a new one of the repository's own."""
    path = options.store_path(settings)
    if path != personal_store() or options.store or options.project or environment("STORE"):
        return path
    path = (main_checkout(Path.cwd()) or Path.cwd()) / REPOSITORY_STORE
    if os.path.lexists(path.parent) and untrusted_repository(path):
        raise InvalidInput(f"{path} came with the repository. {HOW_TO_TRUST}")
    if personal_store().exists():
        notify([f"commands here now use {path}; what {personal_store()} holds stays there"])
    return path


def _create(path: Location, options: Options) -> str:
    options = replace(options, if_missing="create")
    if not isinstance(path, Path):
        with options.connect():
            return str(path)
    new = not path.exists()
    with options.connect():
        ignore = path.with_name(".gitignore")
        if new and path.match(str(REPOSITORY_STORE)) and not ignore.exists():
            # Git cannot merge a live database, and it holds whatever agents wrote.
            ignore.write_text(f"{path.name}*\n", "utf-8")
    return f"{path}{' (new)' * new}"


def _ingest(root: Path, options: Options, report: Json) -> str:
    with options.connect() as memory, progress_bar() as progress:
        done = memory.store.repo.wiki.ingest(memory.caller, root, progress)
    ingest.warn(done)
    report["ingest"] = ingest.as_json(done)
    return "; ".join(f"{kind.lower()}: {text}" for kind, text in ingest.counts(done).items())


def _connect(client: "AgentClient", request: "InstallRequest") -> str:
    from aidememo_mcp.installers.connecting import connect

    [report] = connect([(client, request)], dry_run=False, verify=True)
    notify(report["notices"])
    return str(report["detail"])


def _teach(client: "AgentClient", force: bool) -> str:
    from aidememo_mcp.installers import skills

    skills.install(client, None, force)
    return str(skills.destination(client))

"""`aidememo doctor`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

from aidememo_mcp.tool import Json
from aidememo_store.base.errors import (
    RESTORE_ADVICE,
    InvalidInput,
    NoStore,
    StoreError,
    Unavailable,
)
from aidememo_store.base.location import Location
from aidememo_store.base.settings import Settings, config_path, personal_store, trust_notices
from aidememo_store.base.text import plural, quoted
from aidememo_store.transfer.values import ORIGINAL_WROTE
from aidememo_tui.cli.calls import call_tool
from aidememo_tui.cli.commands.mcp_install import CodexHomes
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import notify, print_json, say
from aidememo_tui.cli.progress import progress_bar

if TYPE_CHECKING:
    from aidememo_mcp.connection import Connection
    from aidememo_mcp.installers.checking import Checkup, SetupProblem

app = App(
    name="doctor", help_epilogue=examples("doctor", "doctor --verify", "doctor --fix --shell | sh")
)

_RECENT_DAYS, _RECENT_TICKETS = 30, 5


@app.default
def doctor(
    *,
    fix: Annotated[bool, Parameter(help="Also print commands for what is not set up.")] = False,
    shell: Annotated[bool, Parameter(help="With --fix: print only the commands.")] = False,
    verify: Annotated[
        bool, Parameter(help="Read the whole store, and check every index against the records.")
    ] = False,
    repair: Annotated[bool, Parameter(help="Verify, and rebuild what is wrong.")] = False,
    codex_homes: CodexHomes = None,
    options: Options = DEFAULTS,
) -> None:
    from aidememo_mcp.installers.checking import Checkup, SetupProblem
    from aidememo_mcp.installers.clients import CLIENTS, clients_named
    from aidememo_mcp.installers.placing import InstallRequest
    from aidememo_tui.cli.views.doctor import print_checkup

    if shell and not fix:
        raise InvalidInput("--shell goes with --fix")
    path, store, agents = None, dict[str, object](), list[Checkup]()
    try:
        settings = Settings.load()
        path = settings.locate_store(options.store, options.project)
    except StoreError as error:
        # Which store is meant is unknown, so no agent's can be called wrong.
        findings = [SetupProblem("config", "config", "unreadable", str(error))]
    else:
        findings = _config_findings(settings)
        # No command goes with these, since a list of fixes gets piped to a shell.
        findings += [
            SetupProblem("store", "store", "untrusted", one) for one in trust_notices(path)
        ]
        store = _examine(path, options, findings, verify, repair)
        homes = {"codex": codex_homes}
        clients = [one for name in CLIENTS for one in clients_named(name, homes.get(name))]
        agents = [Checkup(client, InstallRequest(settings, path)) for client in clients]
    for agent in agents:
        agent.run()
        findings += agent.findings
    report = _report(path, store, agents, findings)
    if options.json:
        print_json(report)
    elif shell:
        say(*dict.fromkeys(one["command"] for one in report["fixes"]))
    else:
        print_checkup(report, fix)
    if (verify or repair) and not (report["integrity"] and report["integrity"]["ok"]):
        raise Unavailable("the store did not pass the check")


def _config_findings(settings: Settings) -> list["SetupProblem"]:
    from aidememo_mcp.installers.checking import SetupProblem, command_line

    unknown = [
        SetupProblem(
            "config",
            "config",
            "unknown_key",
            f"{quoted(key)} in {config_path()} is not a setting",
            command_line("config", "unset", key),
        )
        for key in settings.unknown_keys()
    ]
    bad = [SetupProblem("config", "config", "bad_value", fault) for fault in settings.bad_values()]
    ignored = [
        SetupProblem("config", "config", "ignored_key", f"{key} is ignored. {instead}", fault=False)
        for key, instead in settings.ignored_keys().items()
    ]
    return unknown + bad + ignored


def _examine(
    path: Location, options: Options, findings: list["SetupProblem"], verify: bool, repair: bool
) -> Json:
    """Check the store and return its report. A missing one is not created: its path may be
    wrong."""
    from aidememo_mcp.installers.checking import SetupProblem, command_line

    report: Json = {}
    try:
        if isinstance(path, Path) and not path.exists():
            raise NoStore(path)
        with replace(options, if_missing="refuse").connect() as memory:
            for folder in memory.store.upgrade_backups():
                kept = f"the store as it was before its format was upgraded is kept in {folder}"
                findings.append(SetupProblem("store", "store", "upgrade_backup", kept, fault=False))
            if verify or repair:
                report["integrity"] = _integrity(memory, repair, findings)
            # The rest reads through the indexes.
            if report and not report["integrity"]["ok"]:
                return report
            report |= call_tool(memory, "doctor") | _workflow(memory)
            if dated := memory.store.facts.dated_in_utc(memory.caller):
                reason = (
                    f"{plural(len(dated), 'fact')} observed at midnight UTC, as AideMemo and "
                    "format 1 stored a date alone; 'aidememo fact redate' makes those dates local"
                )
                findings.append(SetupProblem("store", "store", "utc_dates", reason, fault=False))
                # It is no fault, since such a moment may be meant, but it can spoil a total.
                notify([reason])
    except NoStore as error:
        fault = path != personal_store()
        findings.append(SetupProblem("store", "store", "missing", str(error), fault=fault))
        return report
    except StoreError as error:
        findings.append(SetupProblem("store", "store", "unreadable", str(error)))
        return report
    for issue in report["issues"]:
        if issue["code"] == ORIGINAL_WROTE:
            fix = command_line("--store", path, "import", path)
            findings.append(SetupProblem("store", "store", issue["code"], issue["message"], fix))
    return report


def _integrity(memory: "Connection", repair: bool, findings: list["SetupProblem"]) -> Json:
    from aidememo_mcp.installers.checking import SetupProblem, command_line

    integrity, command = (
        memory.store.upkeep.integrity,
        command_line("--store", memory.store.location),
    )
    with progress_bar() as progress:
        if repair:
            mended, left = integrity.repair(memory.caller, progress)
        else:
            mended, left = [], integrity.verify(memory.caller, progress)
    advice = f". No repair mends that; {RESTORE_ADVICE}" if repair else ""
    fix = None if repair else f"{command} doctor --repair"
    findings += [
        SetupProblem("store", "store", "damaged", f"{part}: {detail}{advice}", fix)
        for part, detail in left
    ]
    return {
        "ok": not left,
        "damaged": [damage._asdict() for damage in left],
        "repaired": [damage._asdict() for damage in mended],
    }


def _workflow(memory: "Connection") -> Json:
    from aidememo_mcp import shapes
    from aidememo_store.memory.facts.values import FactFilter, last_days
    from aidememo_store.memory.sessions.values import TICKET_TAGS

    facts, recent = (
        memory.store.facts,
        FactFilter(tag=TICKET_TAGS[0], since=last_days(_RECENT_DAYS)),
    )
    return {
        "recent_ticket_count": facts.count(memory.caller, recent),
        "recent_tickets": list(
            map(shapes.fact, facts.newest(memory.caller, recent, _RECENT_TICKETS))
        ),
        "memory": {"model": memory.store.settings.model() or None},
    }


def _report(
    path: Location | None, store: Json, agents: list["Checkup"], findings: list["SetupProblem"]
) -> Json:
    connected = any(agent.works for agent in agents)
    hint = {
        "code": "no_agent",
        "severity": "Info",
        "message": "No agent is connected to this store.",
        "action": "aidememo mcp-install --target NAME",
    }
    return {
        "ok": store.get("ok", True) and not any(finding.fault for finding in findings),
        "store": path and str(path),
        "stats": store.get("stats"),
        "issue_count": store.get("issue_count", 0),
        "issues": store.get("issues", []),
        "by_code": store.get("by_code", []),
        "agents": list(map(_agent, agents)),
        "findings": [finding._asdict() for finding in findings],
        "fixes": [finding._asdict() for finding in findings if finding.command],
        "workflow": {
            "ready": connected and "stats" in store,
            "mcp_ready": connected,
            "recent_window_days": _RECENT_DAYS,
            "recent_ticket_count": store.get("recent_ticket_count", 0),
            "recent_tickets": store.get("recent_tickets", []),
            "hints": [] if connected else [hint],
        },
        "integrity": store.get("integrity"),
        "sharing": store.get("sharing"),
        "memory": store.get("memory"),
        "activity": store.get("activity"),
        # AideMemo reports on its trained adapter here. There is none to train.
        "adaptation": None,
    }


def _agent(agent: "Checkup") -> Json:
    from aidememo_mcp.installers.skills import destination

    return {
        "target": agent.client.name,
        "skill_path": str(destination(agent.client)),
        "skill_installed": agent.skill_installed,
        "hook_installed": agent.hook_installed,
        "guard_installed": agent.guard_installed,
        "mcp_detail": agent.detail,
        "mcp_registered": agent.registered,
        "mcp_works": agent.works,
        "mcp_store_path": agent.store and str(agent.store),
        "mcp_store_matches": agent.store_matches,
    }

"""What `doctor` found."""

from aidememo_mcp.daemon import control
from aidememo_mcp.tool import Json
from aidememo_store.base.text import one_line, plural
from aidememo_tui.cli.output import Column, Styled, print_fields, print_table, say
from aidememo_tui.cli.views.digests import contents

_AGENTS = (
    *(Column(heading) for heading in ("Agent", "Server", "Skill", "Hook", "Guard")),
    Column("Configuration", "muted", wraps=True),
)


def print_checkup(report: Json, fix: bool) -> None:
    stats, issues, activity = report["stats"], report["by_code"], report["activity"]
    counts = ", ".join(f"{group['count']:,} {group['code']}" for group in issues)
    print_fields(
        {
            "Store": report["store"],
            "Source ID": stats and stats["source_id"],
            "Holds": stats and plural(stats["fact_count"], "fact"),
            "Issues": counts and f"{counts}; 'aidememo lint' lists them",
            "Indexes": _indexes(report["integrity"]) if stats or report["integrity"] else None,
            "Activity": activity and f"{activity['state']}: {contents(activity)}",
            "Last refresh error": activity and activity["last_error"],
            "Daemon": control.state_in_words(control.running()),
        }
    )
    mentioned = {finding["target"] for finding in report["findings"]}
    rows = [
        _row(agent)
        for agent in report["agents"]
        if agent["target"] in mentioned or agent["mcp_registered"] or agent["skill_installed"]
    ]
    say("")
    print_table(_AGENTS, rows, "No agent is set up. Try: aidememo mcp-install --target claude")
    shown = [finding for finding in report["findings"] if fix or finding["fault"]]
    for finding in shown:
        say("", f"{finding['target']}: {one_line(finding['reason'])}")
        if finding["command"]:
            say(Styled(f"  {finding['command']}", "heading"))
    if not any(finding["fault"] for finding in shown):
        say("", "No faults in the set-up.")
    if not fix and any(not one["fault"] for one in report["fixes"]):
        say(Styled("--fix also prints the commands for what is not set up.", "muted"))


def _indexes(integrity: Json | None) -> str:
    if not integrity:
        return "not checked; --verify reads the whole store"
    rebuilt = [f"rebuilt the {one['part']} ({one['detail']})" for one in integrity["repaired"]]
    return "; ".join(["sound" if integrity["ok"] else "damaged", *rebuilt])


def _row(agent: Json) -> list[str]:
    server = "ok" if agent["mcp_works"] else "faulty" if agent["mcp_registered"] else "-"
    extras = (part if agent[f"{part}_installed"] else "-" for part in ("skill", "hook", "guard"))
    return [agent["target"], server, *extras, agent["mcp_detail"]]

"""Every command, in this process: each opens the store afresh, but Python's start is set aside."""

import io
import shlex
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from unittest import mock

from aidememo_tui.cli.app import COMMANDS, build_app
from aidememo_tui.cli.running import run
from tests.benchmarks.sweep.cases import Case, listed
from tests.benchmarks.sweep.shapes import HUB, RECEIVER, SOURCE

NOT_TIMED = {
    **dict.fromkeys(["mcp", "mcp-serve", "watch", "demo"], "runs until it is stopped"),
    "source gather": "needs the personal store and a new repository",
    **dict.fromkeys(["daemon start", "daemon stop"], "waits for another process"),
    "setup": "changes the settings of agents",
    "session forget": "needs a captured conversation",
    "handoff run": "lasts as long as its agent",
}
_BY_ARGUMENTS = {
    "{edited}": "fact get, fact history, activity told",
    "{fact}": "fact pin, fact unpin, fact archive, fact delete, fact confirm",
    "{fact} --operator": "fact purge",
    "{mistyped} --operator": "review retype",
    "{query}": "search, query, kb search",
    HUB: "entity get, entity show, entity history, traverse, search: hub, query: hub",
    "{name}": "entity add, session new, session progress create, run start",
    "{long_session}": "session resume, session close, session reopen, session canvas, "
    "session handoff, session progress show, session progress history, feature list",
    "{pending}": "handoff show, handoff status, handoff accept, handoff packet",
    "{held}": "handoff heartbeat, handoff complete",
    "{taken}": "handoff cancel, handoff release",
    "{topic}": "handoff note show, handoff note resume, handoff note remove",
    "{run}": "run abort, run show",
    "{entry}": "behavior template, behavior confirm, behavior remove",
    "{wiki}": "ingest, sync ingest, init",
    "{place}": "behavior export, handoff note export, backup create, copy",
    "--target codex": "skill install, skill uninstall, hook install, hook uninstall, "
    "hook session-start",
    "--remote-profile {profile}": "replica outbox, replica publish",
}
_ARGUMENTS = {
    **{name: words for words, names in _BY_ARGUMENTS.items() for name in names.split(", ")},
    "fact add": f"{{text}} -e {HUB},{{name}}",
    "fact list": "--limit 50",
    "fact list: all": "",
    "fact list: file": "--file src/cart.py",
    "fact list: hub": f"--entity {HUB} --limit 50",
    "fact list: bin": "--deleted --operator",
    "fact supersede": "{fact} {fact2}",
    "fact feedback": "{fact} --helpful",
    "fact revert": "{edited} --to {old_version}",
    "fact retype": "{fact} --to lesson",
    "fact tag": "{edited} --add {name}",
    "fact move": "{fact} --to project-7",
    "fact archive: by age": "--older-than 700d --type error --dry-run",
    "fact unarchive": "{archived}",
    "fact restore": "{binned} --operator",
    "fact vote": "{fact} helpful",
    "fact reset-votes": "{voted} --operator",
    "fact share": "{private} --visibility source",
    "edit fact": "{edited} --append {name}",
    "search: by keyword": "{query} --bm25-only",
    "search: all sources": "{query} --bm25-only --all-sources",
    "aggregate": "downtime --op sum_duration",
    "extract": "{text}",
    "feedback": "{name} {fact} --helpful",
    "kb remember": "--title {name} --body {text} --force",
    "kb get": "{capsule}",
    "source list": "--all-sources",
    "source rename": "{source} {name} --operator",
    "source merge": f"{{source}} {SOURCE} --operator",
    "source global": f"{SOURCE} on --operator",
    "saved-search add": "{name} {query}",
    "saved-search remove": "{saved}",
    "saved-search run": "{saved}",
    "entity list: by facts": "--sort fact-count",
    "entity rename": "{entity} {name}",
    "entity alias": "{entity} {name}",
    "entity alias: hub": f"{HUB} {{name}}",
    "entity describe": f"{HUB} {{text}}",
    "entity merge": "{entity} {entity2} --operator",
    "entity merge: into the hub": f"{{entity}} {HUB} --operator",
    "entity delete": "{lone_entity}",
    "entity restore": "{deleted_entity}",
    "entity relate": f"{HUB} uses {{entity}}",
    "entity unrelate": f"{HUB} uses {{related}}",
    "path": "service-0 {entity}",
    "graph: hub": f"--from {HUB}",
    "review keep": "new {fact} --operator",
    "review resolve": "{in_conflict} --both --operator --all-sources",
    "review catch-up": "--operator",
    "review revert": "claude --since 1d --dry-run --operator",
    "purge": "--operator <<{leaked}",
    "curate merge": "{fact} {fact2} --operator",
    "curate dismiss": "contradictions {fact} {fact2} --operator",
    "curate undo": "{curated} --operator",
    "activity record": "--kind ship --message {text}",
    "activity verdict": "{pattern} accept --operator",
    "activity workspace remove": "{workspace}",
    "undo": "{change} --operator",
    "stats: all sources": "--all-sources",
    "workflow start": "{text}",
    "session progress update": "{long_session} --summary {text}",
    "handoff approve": "{returned}",
    "handoff reject": "{returned} --reason {text}",
    "handoff send-back": "{rejected}",
    "handoff answer": "{asked} {text}",
    "handoff prioritize": "{sent} --priority high --due 2h",
    "handoff reassign": "{sent} --to claude",
    "handoff watch": f"--once --timeout 30s --actor-id {RECEIVER}",
    "handoff note save": "{name} --file {note_file}",
    "handoff note restore": "{removed_topic}",
    "handoff note purge": "{topic} --operator",
    "handoff send": f"{RECEIVER} {{long_session}}",
    "handoff inbox": f"--actor-id {RECEIVER} --all-sources",
    "handoff return": "{held} --outcome succeeded --result-fact-id {evidence}",
    "handoff decline": "{held} --reason {text}",
    "handoff ask": "{held} {text}",
    "handoff cover": "{name} --operator",
    "feature create": "{name} --session {long_session} --description {text}",
    "feature update": "{feature} --notes {text}",
    "feature step": "{feature} 1 pass",
    "feature complete": "{feature} --verified-by alice",
    "feature fail": "{feature} --reason {text}",
    "feature show": "{feature}",
    "run complete": "{run} --outcome failure --error {text}",
    "behavior check": "--offline",
    "behavior promote": "{branch} --force --offline",
    "behavior resolve": "{conflicted} cart/total --draft",
    "behavior drop": "{branch}",
    "behavior save": "cart/{name} --file {entry_file}",
    "behavior restore": "{revision}",
    "agent add": "{name} --type codex",
    "agent show": "{agent}",
    "agent remove": "{agent}",
    "mcp-install": "--target cursor --print",
    "project create": "{name} --path {place}",
    "project show": "{project}",
    "project use": "{project}",
    "project remove": "{project}",
    "config get": "search.default_limit",
    "config set": "search.default_limit 10",
    "config unset": "search.default_limit",
    "completions": "bash",
    "export": "-o {place}",
    "import": "{exported}",
    "branch push": "{place} --branch {name}",
    "branch merge": "{pushed}",
    "sync pull": "{admin_url} --token {token}",
    "backup restore": "{backup} --force",
    "auth login": "{url} --token {token} --profile team --project-id {small_source}",
    "auth logout": "{profile}",
    "replica pull": "--remote-profile {profile} --replica-path {place}",
    "replica status": "--replica-path {replica}",
    "replica get": "fact {team_fact} --replica-path {replica}",
    "replica reset": "--force --replica-path {replica}",
}
_BULK = {
    "fact redate",
    "purge",
    *(
        "fact list: all",
        "export",
        "branch push",
        "copy",
        "backup create",
        "backup restore",
        "vector-rebuild",
    ),
    *(
        "fact purge",
        "handoff note purge",
        "curate",
        "kb curate",
        "consolidate",
        "doctor",
        "lint",
        "aggregate",
    ),
}


class _Terminal(io.StringIO):
    def isatty(self):
        return True


def command(*words):
    """It confirms --operator and a purge. A word after `<<` is typed between the two."""
    typed = ["y", *(word[2:] for word in words if word.startswith("<<")), "purge"]
    stdin = (
        _Terminal("\n".join(typed))
        if "--operator" in words
        else io.TextIOWrapper(io.BytesIO(b"{}"))
    )
    said = io.StringIO()
    hidden = mock.patch("aidememo_tui.cli.commands.purge.getpass", lambda _: input())
    with redirect_stdout(said), redirect_stderr(said), mock.patch("sys.stdin", stdin), hidden:
        status = run([word for word in words if not word.startswith("<<")])
    assert status == 0, said.getvalue()[-400:]
    return said.getvalue()


def _below(app, words):
    if app.default_command:
        yield " ".join(words)
    for name in app:
        if not name.startswith("-") and app[name].show:
            yield from _below(app[name], [*words, name])


def cases(world, _):
    app = build_app()
    tops = [names.split()[0] for group in COMMANDS.values() for names in group]
    # `installation` is AideMemo's name for `agent`.
    registered = [name for top in tops if top != "installation" for name in _below(app[top], [top])]

    def prepare(name, arguments):
        words = *name.partition(":")[0].split(), *world.fill(shlex.split(arguments))
        return partial(command, *words)

    for name, arguments in listed(registered, _ARGUMENTS, ""):
        if name not in NOT_TIMED:
            yield Case(name, partial(prepare, name, arguments), name in _BULK)

"""Plans how to take back what `setup` has done for a store."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from aidememo_mcp.installers import hooks, skills
from aidememo_mcp.installers.clients import AgentClient, clients_named, project_around
from aidememo_mcp.installers.documents import ConfigDocument
from aidememo_mcp.installers.registering import plan_uninstall
from aidememo_mcp.setup import receipts
from aidememo_mcp.setup.agents import shown, title_of
from aidememo_mcp.setup.receipts import Receipt
from aidememo_mcp.setup.values import SetupOutcome, SetupPlace, SetupPlan, SetupStep
from aidememo_store.base.caller import Caller
from aidememo_store.base.progress import Progress
from aidememo_store.base.text import first_few, plural

_WHAT = {
    "server": "remove the memory server",
    "skill": "remove the skill",
    "hook": "remove the hook",
    "history": "erase its imported conversations, even those that it no longer has, and bin the "
    "facts from its memory files",
}


def plan_undo(place: SetupPlace, targets: list[str], with_history: bool) -> SetupPlan:
    """The latest step comes first, since an earlier one may have created its file."""
    plan, wanted = SetupPlan(), {one.name for name in targets for one in clients_named(name)}
    every, own = receipts.receipts(), str(place.store.location)
    users = {(r.target, r.folder): r.store for r in every if r.kind == "use" and r.store != own}
    for receipt in reversed(every):
        is_spared = receipt.kind == "history" and not with_history
        if is_spared or (wanted and receipt.target not in wanted):
            continue
        run, subject = partial(_undo, place, receipt), title_of(receipt.target)
        heir = None if receipt.project else users.get((receipt.target, receipt.folder))
        if receipt.store != own:
            plan.remarks.append(
                f"What was set up for {receipt.store} stays, with all that it uses."
            )
        elif receipt.kind == "use" or heir:
            plan.steps.append(
                SetupStep(subject, "keep a record", partial(_hand_on, receipt, heir), False)
            )
        elif receipt.kind == "documents":
            what = f"archive the facts from {first_few(receipt.paths, 3)}"
            plan.steps.append(SetupStep(shown(Path(receipt.target)), what, run))
        elif receipt.folder not in ("", str(clients_named(receipt.target)[0].folder)):
            plan.remarks.append(f"{subject} in {receipt.folder} stays; it has another folder now.")
        elif receipt.project not in ("", str(project_around(place.directory))):
            plan.remarks.append(f"{subject}'s server for {receipt.project} stays; run this there.")
        else:
            plan.steps.append(SetupStep(subject, _WHAT[receipt.kind], run))
    return replace(plan, remarks=list(dict.fromkeys(plan.remarks)))


def _hand_on(receipt: Receipt, heir: str | None, outcome: SetupOutcome, progress: Progress) -> str:
    """Leave what another store uses to that store's undo."""
    receipts.drop(receipt)
    if heir:
        receipts.keep(receipt._replace(store=heir))
    return ""


def _undo(place: SetupPlace, receipt: Receipt, outcome: SetupOutcome, progress: Progress) -> str:
    store, caller, _, _ = place
    progress("Undoing", 0, None)
    if receipt.kind == "history":
        report = store.activity.history.take_back(caller, [receipt.target])
        outcome.learned.notices += report.notices
        done = f"{plural(report.updated['conversation'], 'conversation')} erased"
    elif receipt.kind == "documents":
        top, count = Path(receipt.target), 0
        if top.is_dir():
            there = store.following(Caller(receipt.source_id))
            count = store.repo.wiki.take_back(
                there, top, list(map(Path, receipt.paths))
            ).facts_archived
        done = f"{plural(count, 'fact')} archived"
    else:
        _uninstall(clients_named(receipt.target)[0], receipt)
        done = f"{receipt.kind} removed"
    receipts.drop(receipt)
    return done


def _uninstall(client: AgentClient, receipt: Receipt) -> None:
    documents: list[ConfigDocument] = []
    if receipt.kind == "skill":
        skills.uninstall(client, None, force=True)
    elif receipt.kind == "hook":
        documents.append(hooks.plan(client, hooks.SESSION_START, wanted=False))
        hooks.save(client, documents[0])
    else:
        for change in plan_uninstall(client, "project" if receipt.project else "user", False):
            change.document.save()
            documents.append(change.document)
    for document in documents:
        if str(document.path) in receipt.paths and document.is_empty:
            document.path.unlink()
    for path in receipt.paths:
        with suppress(OSError):
            Path(path).rmdir()

"""`import --from behavior-map`: a folder of maps, or one repository's."""

from collections.abc import Iterator
from pathlib import Path

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.imported import ImportReport
from aidememo_store.base.redaction import Redactor, redaction_notices
from aidememo_store.base.text import plural
from aidememo_store.importers.mapping import refusing
from aidememo_store.importers.running import ImportRequest
from aidememo_store.repo.behavior import entries, layout, names
from aidememo_store.repo.behavior.layout import BASE_FOLDER, BRANCH_FILE, BRANCHES_FOLDER
from aidememo_store.repo.behavior.values import BASE, ENTRY_BYTES, EntryRevision
from aidememo_store.repo.workspaces.import_targets import ImportTarget
from aidememo_store.repo.workspaces.values import Repo, Where
from aidememo_store.store import Store


def import_behavior_map(
    store: Store, caller: Caller, path: Path, request: ImportRequest
) -> ImportReport:
    report, redactor, folders = ImportReport(), Redactor(), _maps_in(path)
    if request.repo and len(folders) > 1:
        raise InvalidInput(f"{path} holds {len(folders)} maps; with --repo, give one's own folder")
    maps, key = store.repo.behavior, request.repo
    here = maps.repo_of(caller, Where(request.directory))
    targets = store.homes(caller, request.directory)
    for done, folder in enumerate(folders):
        request.progress("Reading maps", done, len(folders))
        with refusing(report, folder.name):
            target = targets.of_key(key) if key else targets.of_folder(folder.name)
            owner = caller.in_source(target.source_id)
            is_here = request.directory and here and here[:2] == target[:2]
            where = Where(request.directory) if is_here else Where(None, target.key)
            found = list(_revisions(folder, redactor, report))
            report.include(maps.take_in(owner, where, found, dry_run=request.dry_run))
            report.notices += _notices(target, found, maps.repo_of(owner, where), here)
    report.notices += redaction_notices(redactor.kinds)
    return report


def _maps_in(path: Path) -> list[Path]:
    def is_map(folder: Path) -> bool:
        return any(
            any(folder.glob(one)) for one in ("base/*/*.[mM][dD]", f"branches/*/{BRANCH_FILE}")
        )

    path = path.resolve()
    inner = [one for one in sorted(path.glob("*/")) if not one.is_symlink() and is_map(one)]
    if not (found := [path] if is_map(path) else inner):
        raise InvalidInput(f"{path} holds no behavior map: REPO/base/AREA/NAME.md is expected")
    return found


def _notices(
    target: ImportTarget, found: list[EntryRevision], repo: Repo | None, here: Repo | None
) -> Iterator[str]:
    key, source = target.key, f" in {target.source_id}" if target.source_id else ""
    yield f"The map of {key}{source}: {plural(len(found), 'entry file')}."
    if not (repo and repo.worktree):
        how = f"--repo {here.key} gives it to this one" if here else "--repo gives it to another"
        yield f"No repository is known as {key} yet, so the first of that name gets its map. {how}."
    if invalid := sum(bool(entries.parse(one.entry_id, one.text or "").problems) for one in found):
        yield f"{invalid} in {key} will be flagged invalid; 'aidememo behavior check' says why."


def _revisions(folder: Path, redactor: Redactor, report: ImportReport) -> Iterator[EntryRevision]:
    yield from _layer(folder / BASE_FOLDER, BASE, None, folder, redactor, report)
    seen = set()
    for overlay in sorted(folder.glob(f"{BRANCHES_FOLDER}/*/")):
        with refusing(report, str(overlay.relative_to(folder.parent) / BRANCH_FILE)):
            lines = (line.partition("=") for line in layout.read(overlay / BRANCH_FILE).split("\n"))
            fields = {key.strip().lower(): value.strip() for key, _, value in lines}
            branch, start = names.branch_name(fields.get("branch", "")), fields.get("fork", "")
            if branch in seen:
                raise InvalidInput("another folder is of the same branch")
            seen.add(branch)
            known = start if names.COMMIT.fullmatch(start) else None
            yield from _layer(overlay, branch, known, folder, redactor, report)


def _layer(
    folder: Path, layer: str, start: str | None, top: Path, redactor: Redactor, report: ImportReport
) -> Iterator[EntryRevision]:
    if folder.resolve() != folder:
        report.refuse(str(folder.relative_to(top.parent)), "behind a symbolic link")
        return
    files = [n for n in layout.names_in(folder) if "/." not in f"/{n}" and n[-3:].lower() == ".md"]
    present, seen = set(files), set()

    def text_of(name: str, limit: int = ENTRY_BYTES) -> str | None:
        if name not in present:
            return None
        text = redactor.text(layout.read(folder / name), "it", limit)
        return entries.split_header(text)[1]

    for name in files:
        stem, _, kind = name[:-3].rpartition(".")
        if layer and kind in ("base", "merge") and stem + layout.ENTRY in present:
            continue
        with refusing(report, str(folder.relative_to(top.parent) / name)):
            if (entry_id := names.entry_id(stem := name[:-3])) in seen:
                raise InvalidInput("another file has the same id")
            seen.add(entry_id)
            if not (text := text_of(name)):
                raise InvalidInput("it is empty")
            fork = text_of(stem + layout.FORK) if layer else None
            merge = text_of(stem + layout.MERGE, layout.FILE_BYTES) if layer else None
            at = (folder / name).stat().st_mtime_ns // 1_000_000
            yield EntryRevision(
                id="",
                layer=layer,
                entry_id=entry_id,
                at=at,
                actor_id=None,
                action=ChangeAction.IMPORT,
                text=text,
                fork=fork,
                merge=merge,
                start=start,
            )

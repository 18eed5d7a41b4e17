"""`import --from notes`: a folder for each repository, with a Markdown file for each note."""

from pathlib import Path

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.imported import ImportReport
from aidememo_store.base.redaction import Redactor, redaction_notices
from aidememo_store.base.text import plural, quoted
from aidememo_store.importers.mapping import refusing
from aidememo_store.importers.running import ImportRequest
from aidememo_store.repo.checkouts.identity import as_name
from aidememo_store.repo.notes.folders import NoteFile, read_file
from aidememo_store.repo.notes.locating import PREVIOUS_SUFFIX
from aidememo_store.repo.notes.values import NoteAddress
from aidememo_store.repo.workspaces.import_targets import ImportTarget
from aidememo_store.repo.workspaces.values import NO_REPO
from aidememo_store.store import Store
from aidememo_store.upkeep.sources.values import OUTSIDE_GIT


def import_notes(store: Store, caller: Caller, path: Path, request: ImportRequest) -> ImportReport:
    folders, report, redactor = _locate(path.resolve()), ImportReport(), Redactor()
    if request.repo and len(folders) > 1:
        raise InvalidInput(f"--repo takes one repository's folder, and {path} has {len(folders)}")
    targets = store.homes(caller, request.directory)
    chosen = targets.of_key(request.repo) if request.repo else None
    filed: dict[NoteAddress, list[NoteFile]] = {}
    for folder, files in folders.items():
        with refusing(report, folder.name):
            target = chosen or targets.of_folder(folder.name)
            if target.key == NO_REPO:
                source_id = OUTSIDE_GIT if targets.source_per_repo else caller.source_id
                target = ImportTarget(source_id, NO_REPO, is_known=True)
            source_id, key, _ = target
            topics = _read(files, report, redactor)
            found = {NoteAddress(source_id, key, topic): read for topic, read in topics.items()}
            if found.keys() & filed.keys():
                raise InvalidInput(f"another folder has the same topics for {key}")
            filed |= found
            report.notices += [_destination(folder, target, len(found))] if found else []
    added = store.repo.notes.folders.take_in(caller, request.directory, filed, request.dry_run)
    report.added["row"], report.skipped["row"] = added, sum(map(len, filed.values())) - added
    report.notices += redaction_notices(redactor.kinds)
    return report


def _locate(path: Path) -> dict[Path, list[Path]]:
    """Find notes by folder, given the folder of all repositories, the folder of one, or a note."""
    if not path.is_dir():
        topic = _topic_of(path)[0]
        fellows = [one for one in _notes_in(path.parent) if _topic_of(one)[0] == topic]
        return {path.parent: fellows or [path]}
    inner = sorted(one for one in path.iterdir() if one.is_dir() and one.name[0] != ".")
    found = {folder: files for folder in inner if (files := _notes_in(folder))}
    loose = _notes_in(path)
    if found and (stray := [one for one in loose if one.stem.lower() != "readme"]):
        raise InvalidInput(
            f"{path} holds both folders of notes and {quoted(stray[0].name)}; "
            "move that into its repository's folder, or import each on its own"
        )
    if not (found or loose):
        raise InvalidInput(f"{path} holds no notes; they are <repo>/<topic>.md")
    return found or {path: loose}


def _notes_in(folder: Path) -> list[Path]:
    files = (one for one in folder.iterdir() if one.suffix.lower() == ".md")
    return sorted(one for one in files if one.name[0] != ".")


def _topic_of(path: Path) -> tuple[str, bool]:
    """A file's topic, and whether it is the latest version."""
    stem = path.stem.lower()
    return as_name(stem.removesuffix(PREVIOUS_SUFFIX)), not stem.endswith(PREVIOUS_SUFFIX)


def _read(files: list[Path], report: ImportReport, redactor: Redactor) -> dict[str, list[NoteFile]]:
    topics: dict[str, list[NoteFile]] = {}
    taken: dict[tuple[str, bool], Path] = {}
    for path in sorted(files, key=_topic_of):
        with refusing(report, f"{path.parent.name}/{path.name}"):
            topic, _ = slot = _topic_of(path)
            if not topic or topic.endswith(PREVIOUS_SUFFIX):
                raise InvalidInput("its name makes no topic; rename it")
            if taken.setdefault(slot, path) != path:
                raise InvalidInput(f"{quoted(taken[slot].name)} has the same topic; rename one")
            version = read_file(path, redactor)
            topics.setdefault(topic, []).append(version)
    return topics


def _destination(folder: Path, target: ImportTarget, count: int) -> str:
    source = f" in source {quoted(target.source_id)}" if target.source_id else ""
    unseen = "" if target.is_known else ", which the first repository of that name will get"
    return f"{quoted(folder.name)}: {plural(count, 'note')} for {target.key}{source}{unseen}."

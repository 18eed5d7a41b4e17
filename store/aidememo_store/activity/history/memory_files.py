"""Turns Claude Code's own memories, in `projects/SLUG/memory/`, into facts."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select

from aidememo_store.activity.history.placing import Placer
from aidememo_store.activity.history.tables import memory_notes, transcripts
from aidememo_store.base.caller import Caller
from aidememo_store.base.documents import read_file
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.ids import id_at
from aidememo_store.base.imported import ImportReport
from aidememo_store.base.limits import FACT_BYTES
from aidememo_store.base.redaction import Redactor
from aidememo_store.base.text import as_typed, plural
from aidememo_store.db.database import Database
from aidememo_store.memory.facts.columns import digest_of
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import Draft, Fact
from aidememo_store.repo.checkouts.identity import decoded, encoded

CLIENT = "claude"
# A memory about the project is typed by its wording, as any fact without a type is.
_TYPES = {"user": FactType.PREFERENCE, "feedback": FactType.LESSON, "reference": FactType.NOTE}
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
# Claude Code writes it by hand, and it is often not valid YAML.
_FIELD = re.compile(r"""^[ \t]*(type|description):[ \t]*(["']?)(.*?)\2[ \t]*$""", re.I | re.M)
_INDEX_LINE = re.compile(r"^[ \t]*(?:[-*] )?(?:\[[^\]]*\]\([^)]*\.md\)|\[\[).*$", re.I | re.M)
_SECTION = re.compile(r"^#{1,3} +(.*)$", re.MULTILINE)


class Memory(NamedTuple):
    heading: str
    text: str
    fact_type: FactType | None = None


def memory_files(place: Path) -> list[Path]:
    folders = [place / "memory", *place.glob("*/memory"), *place.glob("projects/*/memory")]
    found = (file for folder in folders if folder.is_dir() for file in folder.iterdir())
    return sorted(file for file in found if file.suffix.lower() == ".md" and file.is_file())


def memories_in(text: str) -> Iterator[Memory]:
    """A file with front matter is one memory. In any other, such as the index, each section is."""
    if front := _FRONT_MATTER.match(text := as_typed(text)):
        fields = {key.lower(): value for key, _, value in _FIELD.findall(front[1])}
        body = text[front.end() :].strip() or fields.get("description", "")
        yield Memory("", body, _TYPES.get(fields.get("type", "").lower()))
        return
    parts = ["", *_SECTION.split(_INDEX_LINE.sub("", text))]
    for heading, body in zip(parts[::2], parts[1::2], strict=True):
        yield Memory(heading, body.strip() and f"{heading}\n\n{body.strip()}".strip())


class MemoryImport:
    def __init__(self, db: Database, facts: Facts, placer: Placer, report: ImportReport) -> None:
        self._db, self._facts, self._placer, self._report = db, facts, placer, report

    def run(self, files: list[Path]) -> None:
        folders, homeless = dict[Path, str | None](), 0
        for file in files:
            if (project := file.parent.parent) not in folders:
                folders[project] = self._folder_named(project.name)
            if (folder := folders[project]) is None:
                homeless += 1
            elif self._placer.wants(folder):
                try:
                    text = read_file(file, FACT_BYTES).decode()
                    for memory in {one.heading: one for one in memories_in(text)}.values():
                        self._remember(file, memory, folder)
                except (InvalidInput, OSError) as error:
                    self._report.refuse(str(file), str(error))
                except UnicodeError:
                    self._report.refuse(str(file), "it is not UTF-8 text")
        if homeless:
            notice = f"Left out {plural(homeless, 'memory file')} whose project's folder is gone."
            self._report.notices.append(notice)

    def _remember(self, file: Path, memory: Memory, folder: str) -> None:
        """Add a new memory. A changed one supersedes its fact, unless somebody has changed that."""
        key = id_at(0, of=(str(file), memory.heading))
        digest = digest_of(None, Redactor().unchecked(memory.text))
        with self._db.read() as tx:
            [(fact_id, known, owned)] = tx.select(
                memory_notes, "fact_id", "digest", "owned", id=key
            ) or [("", None, False)]
        if not memory.text or known == digest:
            self._report.skipped["fact"] += bool(memory.text)
            return
        writer = replace(self._placer.writer(folder, True), actor_id=CLIENT, checkout=None)
        written_at = file.stat().st_mtime_ns // 10**6
        draft = Draft(memory.text, memory.fact_type, source=f"{CLIENT}:memory/{file.name}")
        with self._db.write() as tx:
            draft.observed_at = min(written_at, tx.now)
            old = load_facts(tx, tx.column(select(facts.c.num).filter_by(id=fact_id)))
            is_ours = bool(owned and old and _is_untouched(old[0]))
            is_here = is_ours and old[0].source_id == writer.source_id
            added = self._facts.add(writer, draft, fact_id if is_here else None)
            [receipt] = added.receipts
            tx.delete(memory_notes, id=key)
            row = {"fact_id": receipt.id, "digest": digest, "owned": not receipt.repeated}
            tx.insert(memory_notes, id=key, folder=encoded(folder), **row)
        (self._report.updated if is_here else self._report.added)["fact"] += 1
        self._report.notices += [one for one in added.notices if one not in self._report.notices]

    def _folder_named(self, slug: str) -> str | None:
        """The folder that a slug stands for: one where a conversation ran, else one on the disk."""
        with self._db.read() as tx:
            ran_in = tx.column(select(transcripts.c.folder).filter_by(client=CLIENT).distinct())
        known = (one for path in map(Path, map(decoded, ran_in)) for one in (path, *path.parents))
        found = next((one for one in known if _slug(one) == slug), None)
        found = found or next(_folders_below(Path(Path.home().anchor), slug), None)
        return str(found) if found else None


def take_back(db: Database, stored: Facts, caller: Caller) -> int:
    """Bin the facts that came from memory files, but for those that somebody has changed."""
    with db.write() as tx:
        own = select(facts.c.num).join(memory_notes, memory_notes.c.fact_id == facts.c.id)
        doomed = [
            *filter(_is_untouched, load_facts(tx, tx.column(own.where(memory_notes.c.owned))))
        ]
        for fact in doomed:
            stored.delete(caller.in_source(fact.source_id), fact.id)
            tx.delete(memory_notes, fact_id=fact.id)
    return len(doomed)


def _is_untouched(fact: Fact) -> bool:
    return not (fact.retired or fact.editors)


def _slug(folder: Path) -> str:
    return re.sub(r"[^a-zA-Z0-9]", "-", str(folder))


def _folders_below(folder: Path, slug: str) -> Iterator[Path]:
    with suppress(OSError):
        for child in folder.iterdir():
            if f"{slug}-".startswith(f"{(own := _slug(child))}-") and child.is_dir():
                yield from [child] if own == slug else _folders_below(child, slug)

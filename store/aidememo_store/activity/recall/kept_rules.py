"""Keeps the rules that were pinned or kept in Review in a marked block of an instruction file."""

import re
from pathlib import Path

from sqlalchemy import ColumnElement, case, func, or_, select

from aidememo_store.activity.recall.client_files import LoadedFile
from aidememo_store.activity.recall.in_files import ID_MARK, InFiles
from aidememo_store.activity.recall.lines import rule_entry
from aidememo_store.activity.recall.profile import STANDING
from aidememo_store.activity.recall.values import ExportedRules
from aidememo_store.base.caller import View, all_of
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.copies import note_written
from aidememo_store.base.errors import InvalidInput, Unavailable
from aidememo_store.base.files import replacing
from aidememo_store.base.ids import short_id
from aidememo_store.base.store_files import read_bytes
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.filters import Scope, condition
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.tables import facts, revisions
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import Fact
from aidememo_store.memory.reads.tables import calls
from aidememo_store.memory.turns.values import CLIENT_TITLES
from aidememo_store.repo.wiki.marked_block import BEGIN, END, block_lines, without_block
from aidememo_store.repo.wiki.parsing import decoded
from aidememo_store.repo.wiki.values import BadPage, UnreadPage
from aidememo_store.review.queues.tables import settled

_OPENING = (
    "## Rules from the project's memory\n\n"
    "<!-- `aidememo profile export --into` rewrites this block. Edit the facts instead. -->\n"
)
_ENTRY = re.compile(r"^[-*+] .*(?:\n++ .*)*+", re.MULTILINE)
_BOM = "\ufeff"
# As `decoded` ends lines, so that both count them alike.
_LINE = re.compile(r"[^\r\n]*+(?:(?<!\r)\r*+\n|\r)|[^\r\n]+")


def export_rules(tx: Transaction, view: View, file: Path) -> ExportedRules:
    data = _read(file)
    try:
        text = decoded(data)
        held = InFiles(tx, view, [LoadedFile(file.resolve(), without_block(text), True)])
        block = block_lines(text)
        before = (
            _ENTRY.findall("\n".join(text.split("\n")[block.start : block.stop])) if block else []
        )
        entries = _merged(tx, view, before, held.others(_kept(tx, view)))
        written = _with_block(data.decode(), block, entries)
        if entries and not block_lines(decoded(written.encode())):
            raise BadPage(None, "it ends inside a code fence; close that first")
    except BadPage as error:
        raise InvalidInput(str(UnreadPage(str(file), error.line, str(error)))) from None
    if is_changed := written.encode() != data:
        note_written(file)
        with replacing(file) as output:
            output.write(written)
    return ExportedRules(len(entries), is_changed)


def _read(file: Path) -> bytes:
    try:
        if file.exists() and not file.is_file():
            raise InvalidInput(f"{file} is not a regular file")
        return read_bytes(file) if file.exists() else b""
    except OSError as error:
        raise Unavailable(f"cannot read {file}: {error.strerror}") from None


def _merged(tx: Transaction, view: View, before: list[str], kept: list[Fact]) -> list[str]:
    """The block's entries in their places, then the new ones. One that is not from this source's
    facts stays, since a colleague may have exported it from another store."""
    own = {short_id(fact.id): _marked(fact) for fact in kept}
    marks = [found[1] if (found := ID_MARK.search(entry)) else "" for entry in before]
    ever = select(facts.c.short_id).where(visible(facts, all_of(view.source_id), by_key=True))
    known = set(tx.column(ever.where(among(facts.c.short_id, "ids")), ids=listed(marks)))
    entries = [
        own.pop(mark, "") if mark in known else entry
        for mark, entry in zip(marks, before, strict=True)
    ]
    by_text: dict[str, str] = {}
    for entry in filter(None, (*entries, *own.values())):
        by_text.setdefault(ID_MARK.sub("", entry), entry)
    return list(by_text.values())


def _marked(fact: Fact) -> str:
    first, newline, rest = rule_entry(fact).partition("\n")
    return f"{first} <!-- {short_id(fact.id)} -->{newline}{rest}"


def _kept(tx: Transaction, view: View) -> list[Fact]:
    """Oldest first, so that a new rule adds a line at the end. Only what all may read."""
    edited_since = (
        select(revisions.c.num)
        .where(
            revisions.c.fact_num == facts.c.num,
            revisions.c.num > settled.c.num,
            changes.c.seq == revisions.c.num,
            changes.c.kind == ChangeKind.FACT,
            changes.c.action == ChangeAction.EDIT,
        )
        .correlate(facts, settled)
    )
    as_seen = select(settled.c.num).where(settled.c.fact_num == facts.c.num, ~edited_since.exists())
    everyones = Scope(View(view.source_id))
    standing = everyones._replace(types=tuple(kind.value for kind in STANDING))
    pinned = condition(everyones._replace(pinned=True)) & (
        facts.c.fact_type != FactType.QUESTION.value
    )
    tests = (
        condition(standing) & as_seen.exists(),
        pinned & (as_seen.exists() | ~_pinned_by_agent()),
    )
    nums = {num for test in tests for num in tx.column(select(facts.c.num).where(test))}
    return sorted((f for f in load_facts(tx, list(nums)) if not f.user_id), key=lambda f: f.id)


def _pinned_by_agent() -> ColumnElement[bool]:
    """Whether whoever last pinned a fact, or else wrote it, is a client or has called over MCP."""
    pins = select(changes.c.actor_id).where(
        revisions.c.fact_num == facts.c.num,
        changes.c.seq == revisions.c.num,
        changes.c.action == ChangeAction.PIN,
    )
    last = pins.order_by(revisions.c.num.desc()).limit(1).correlate(facts)
    pinner = func.coalesce(
        case((last.exists(), last.scalar_subquery()), else_=facts.c.actor_id), ""
    )
    over_mcp = select(calls.c.actor_id).where(
        or_(calls.c.transport == "stdio", calls.c.transport == "http"),
        calls.c.actor_id.is_not(None),
    )
    return or_(*(pinner == name for name in CLIENT_TITLES), pinner.in_(over_mcp))


def _with_block(text: str, old: range | None, entries: list[str]) -> str:
    """The text with a new block between its markers, or at its end. All else stays as it is."""
    if old is None and not entries:
        return text
    mark, lines = _BOM * text.startswith(_BOM), _LINE.findall(text.removeprefix(_BOM))
    ending = found[0] if (found := re.search(r"\r?\n", text) or re.search("\r", text)) else "\n"
    inside = "\n".join(["", _OPENING, *entries, "", ""] if entries else [""]).replace("\n", ending)
    if old:
        return "".join([mark, *lines[: old.start + 1], inside, *lines[old.stop - 1 :]])
    last = lines[-1] if lines else ending
    gap = ending * ((last == last.rstrip("\r\n")) + bool(last.strip()))
    return f"{text}{gap}{BEGIN}{ending}{inside}{END}{ending}"

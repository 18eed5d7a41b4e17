"""Stores what a reader has read. A stored turn is only ever extended, so that a shortened
transcript takes nothing away, and a purged text does not come back."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from aidememo_store.activity.history.drafts import ConversationDraft
from aidememo_store.activity.history.fixes import TURNS_BACK, with_fixes
from aidememo_store.activity.history.placing import is_known
from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.ids import SESSION_PREFIX, id_at, short_id
from aidememo_store.base.imported import ImportReport
from aidememo_store.base.text import in_lines, lines_in, shorten
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.turns.headlines import UNTITLED, headline, is_telling
from aidememo_store.memory.turns.reading import latest_turns, steps_in
from aidememo_store.memory.turns.tables import conversations, turns
from aidememo_store.memory.turns.values import TurnStep
from aidememo_store.memory.turns.writing import save_turn


def session_id_of(client: str, conversation_id: str) -> str:
    return SESSION_PREFIX + id_at(0, of=("conversation", client, conversation_id))


def turn_id_of(client: str, key: str) -> str:
    return id_at(0, of=("turn", client, key))


class ConversationWriter:
    def __init__(self, tx: Transaction, writer: Caller, client: str, report: ImportReport) -> None:
        self._tx, self._writer, self._client, self._report = tx, writer, client, report

    def save(self, draft: ConversationDraft, fallback_time: int) -> None:
        tx, client = self._tx, self._client
        row = self._row(id=session_id_of(client, draft.id))
        parent = self._row(id=session_id_of(client, draft.parent_id)) if draft.parent_id else None
        if any(one and one["forgotten_at"] for one in (row, parent)):
            return
        if home := row or parent:
            self._writer = self._writer.in_source(home["source_id"])
        stored, row = row and dict(row), row or self._new_row(draft, parent)
        recent = deque[list[TurnStep]](maxlen=TURNS_BACK)
        shared = set(lines_in(row["shared_turns"]))
        for place, turn in enumerate(draft.turns):
            turn_id, at = turn_id_of(client, turn.key), turn.at or fallback_time
            columns = "num", "conversation_num", "step_count", "forgotten_at", "position"
            known = next(iter(tx.select(turns, *columns, id=turn_id)), None)
            if stored and not place:
                recent += self._steps_before(row, known[4] if known else row["turn_count"] + 1)
            num, holder, step_count, forgotten_at, _ = known or (None, row["num"], 0, None, 0)
            if known and holder != row["num"]:
                shared.add(turn_id)
                if not (row["parent_id"] or row["turn_count"]):
                    row["parent_id"] = tx.lookup(conversations.c.id, num=holder)
            steps = [_from_the_top(step, self._writer.checkout) for step in turn.steps]
            if not forgotten_at and (not known or len(steps) > step_count):
                prompt, kept = turn.prompt, "[]"
                if known:
                    [(prompt, kept)] = tx.select(turns, "prompt", "steps", num=num)
                old = steps_in(kept)
                added = with_fixes([*chain(*recent), *old], steps[step_count:])
                steps = old + added
                new = {} if known else self._count_in(row, turn_id, at, prompt)
                save_turn(tx, self._writer, holder or row["num"], prompt, steps, num, **new)
                row["active_at"] = max(row["active_at"], turn.ended_at or at)
                (self._report.updated if known else self._report.added)["turn"] += 1
                self._report.added["fix"] += sum(bool(step.mended) for step in added)
            recent.append(steps)
        if row["is_purged"]:
            # These are read afresh, and may hold the text.
            draft = replace(draft, title=None, turns=[])
        if row["num"]:
            others = in_lines({*lines_in(row["other_folders"]), *self._other_folders(draft)})
            self._finish(
                draft, row | {"shared_turns": in_lines(shared), "other_folders": others}, stored
            )

    def _other_folders(self, draft: ConversationDraft) -> Iterator[str]:
        top = self._writer.checkout or draft.folder
        for folder in {folder for turn in draft.turns for folder in turn.folders}:
            if is_known(folder) and not Path(folder).is_relative_to(top):
                yield draft.kept(folder)

    def _row(self, **key: str) -> dict[str, Any] | None:
        rows = self._tx.select(conversations, *(names := conversations.c.keys()), **key)
        return dict(zip(names, rows[0], strict=True)) if rows else None

    def _new_row(self, draft: ConversationDraft, parent: dict[str, Any] | None) -> dict[str, Any]:
        """A row that is stored, and gets its number, only with its first turn."""
        session_id = session_id_of(self._client, draft.id)
        citation = f"{self._client}:{draft.kept(draft.parent_id or draft.id)}"
        return dict.fromkeys(conversations.c.keys()) | {
            "id": session_id,
            "short_id": short_id(session_id),
            "source_id": self._writer.source_id or "",
            "client": self._client,
            "citation": parent["citation"] if parent else citation,
            "title": UNTITLED,
            "folder": draft.kept(draft.folder),
            "branch": draft.branch and draft.kept(draft.branch),
            "parent_id": draft.parent_id and session_id_of(self._client, draft.parent_id),
            "is_subagent": bool(draft.parent_id),
            "is_purged": False,
            "active_at": 0,
            "turn_count": 0,
        }

    def _steps_before(self, row: dict[str, Any], position: int) -> list[list[TurnStep]]:
        if position == 1:
            return []
        last = latest_turns(self._tx, row["num"], TURNS_BACK + 1)
        return [turn.steps for turn in last if turn.position < position]

    def _count_in(self, row: dict[str, Any], turn_id: str, at: int, prompt: str) -> dict[str, Any]:
        """Make a new turn the conversation's last, and return the columns that place it."""
        if not row["num"]:
            writer = replace(self._writer, source_id=row["source_id"])
            row["num"] = self._tx.log(writer, ChangeKind.CONVERSATION, ChangeAction.START)
            row["started_at"] = at
            self._report.added["conversation"] += 1
        row["turn_count"] += 1
        is_unnamed = row["title"] == UNTITLED
        if (is_unnamed or not is_telling(row["title"])) and (line := headline(prompt)):
            row["title"] = line if is_unnamed or is_telling(line) else row["title"]
        return {"id": turn_id, "position": row["turn_count"], "at": at}

    def _finish(
        self, draft: ConversationDraft, row: dict[str, Any], stored: dict[str, Any] | None
    ) -> None:
        if given := " ".join(draft.kept(str(draft.title or "")).split()):
            row["title"] = shorten(given, 200)
        if stored is None:
            self._tx.insert(conversations, **row)
        elif row != stored:
            num = row.pop("num")
            self._tx.log(self._writer, ChangeKind.CONVERSATION, ChangeAction.RECORD, num)
            self._tx.update(conversations, num, **row)


def _from_the_top(step: TurnStep, top: str | None) -> TurnStep:
    """The step, with a file's path from the top of the checkout if it lies inside."""
    if top and step.is_file and step.text.startswith(top) and step.text[len(top) :][:1] in "/\\":
        return step._replace(text=Path(step.text[len(top) + 1 :]).as_posix())
    return step

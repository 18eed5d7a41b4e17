"""Imports a workspace's `.aide` folder. Its months and years are made again from the days."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from aidememo_store.activity.digests import events
from aidememo_store.activity.digests.calendar import Calendar
from aidememo_store.activity.digests.kept_days import read_day, whole_number, written_day
from aidememo_store.activity.digests.patterns import Feedback, add_feedback
from aidememo_store.activity.digests.sightings import pattern_id, recurring_subject
from aidememo_store.activity.digests.tables import kept_days, pattern_feedback
from aidememo_store.activity.digests.values import HELIX, Event, EventKind, EventReport, PatternRule
from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.documents import parse_json
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.imported import ImportReport
from aidememo_store.base.limits import LINE_BYTES
from aidememo_store.base.redaction import Redactor, redaction_notices
from aidememo_store.base.store_files import open_binary
from aidememo_store.base.text import one_line, plural, quoted
from aidememo_store.base.times import Zone, parse_recorded_time, to_datetime, utc
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction

_STATE, _INTENTS = "cipher-state.jsonl", "metrics/ships.log"
_DAYS, _PATTERNS = "memory/days", "memory/patterns.jsonl"
_TYPES = EventKind.SHIP, EventKind.APPROVAL, EventKind.REJECTION, EventKind.ABORT
_PATTERN = re.compile(r"\s*(?:\[learned\]\s*)?\[(tool|file|recurring)\]\s*(\S.*)", re.I | re.S)
_COUNTS = re.compile(r"\([^()]*\d ?(?:x|×|days?|times)\)\s*$")
_MOST_REJECTIONS = 1000
_TYPES_NAMED = 5

Record = dict[str, Any]


def import_helix(
    db: Database, caller: Caller, path: Path, calendar: Calendar, dry_run: bool
) -> ImportReport:
    caller.refuse_bound("import")
    folder = path / ".aide" if (path / ".aide").is_dir() else path
    if not any((folder / name).exists() for name in (_STATE, _INTENTS, _DAYS, _PATTERNS)):
        raise NotFound(f"{one_line(str(path))} has no Helix data; give a folder that holds .aide")
    reader = _Reader(folder, calendar, db.clock(), db.zone)
    with db.read() if dry_run else db.write() as tx:
        _merge(tx, caller, reader, dry_run)
    report = reader.report
    report.notices += redaction_notices(reader.redactor.kinds)
    if reader.ignored:
        lines = plural(reader.ignored.total(), "line")
        types = ", ".join(quoted(name) for name, _ in reader.ignored.most_common(_TYPES_NAMED))
        report.notices.append(f"Ignored {lines} of other types, such as {types}.")
    return report


def _merge(tx: Transaction, caller: Caller, reader: "_Reader", dry_run: bool) -> None:
    source_id = caller.source_id or ""
    kept = {key for (key,) in tx.select(kept_days, "date", source_id=source_id)}
    held = set(map(tuple, tx.select(pattern_feedback, "pattern_id", "origin", source_id=source_id)))
    new_events = events.unknown(tx, source_id, reader.events)
    new_days = {key: text for key, text in reader.days.items() if key not in kept}
    new_feedback = [one for key, one in reader.feedback.items() if key not in held]
    added = len(new_events) + len(new_days) + len(new_feedback)
    found = len(reader.events) + len(reader.days) + len(reader.feedback)
    reader.report.added += Counter(row=added)
    reader.report.skipped += Counter(row=found - added)
    if dry_run or not added:
        return
    tx.log(caller, ChangeKind.EVENT, ChangeAction.IMPORT)
    events.add_events(tx, source_id, new_events)
    for key, text in new_days.items():
        tx.insert(kept_days, source_id=source_id, date=key, digest=text)
    for one in new_feedback:
        add_feedback(tx, source_id, one)


class _Reader:
    def __init__(self, folder: Path, calendar: Calendar, now: int, zone: Zone) -> None:
        self._folder, self._calendar, self._now, self._zone = folder, calendar, now, zone
        self._alike = Counter[str]()
        self.report, self.redactor, self.ignored = ImportReport(), Redactor(), Counter[str]()
        self.events: list[Event] = []
        self.days: dict[str, str] = {}
        self.feedback: dict[tuple[str, str], Feedback] = {}
        self._each_line(_STATE, self._state)
        self._read_days()
        self._each_line(_INTENTS, lambda record: self._event(EventKind.SHIP_INTENT, record))
        self._each_line(_PATTERNS, self._pattern)

    def _lines(self, name: str) -> Iterator[tuple[int, bytes]]:
        try:
            with open_binary(self._folder / name) as file:
                for number, line in enumerate(iter(partial(file.readline, LINE_BYTES + 1), b""), 1):
                    if len(line) > LINE_BYTES:
                        self.report.refuse(name, f"line {number} is over the limit of 64 MiB")
                        return
                    if number == 1 and line.startswith((b"\xff\xfe", b"\xfe\xff")):
                        self.report.refuse(name, "it is UTF-16 text; save it as UTF-8")
                        return
                    if line.removeprefix(b"\xef\xbb\xbf").strip():
                        yield number, line
        except FileNotFoundError:
            pass
        except OSError as error:
            self.report.refuse(name, f"cannot read it: {error.strerror}")

    def _each_line(self, name: str, read: Callable[[Record], None]) -> None:
        for number, line in self._lines(name):
            try:
                read(parse_json(line))
            except InvalidInput as error:
                self.report.refuse(f"{name} line {number}", str(error))

    def _state(self, record: Record) -> None:
        if (kind := _text(record, "type")) is None:
            raise InvalidInput("type is missing")
        if (kind := kind.strip().lower()) in _TYPES:
            self._event(kind, record)
        else:
            self.ignored[kind] += 1

    def _event(self, kind: str, record: Record) -> None:
        if (at := self._time(record, "at")) is None:
            raise InvalidInput("at is missing")
        files = record.get("files")
        report = EventReport(
            kind,
            _text(record, "message") or _text(record, "summary"),
            _text(record, "tool"),
            [name for name in files if isinstance(name, str)] if isinstance(files, list) else (),
            whole_number(record.get("files_count"), "files_count"),
            _text(record, "intent"),
            at,
        )
        event = events.checked(report, "", self.redactor, self._now, self._zone)
        # A line has no id. Equal ones are told apart by counting.
        # Its time is read as UTC here, so that a rerun in another zone knows it.
        stated = self._time(record, "at", utc)
        said = json.dumps([stated, event.kind, event.message, event.tool, event.intent])
        self._alike[said] += 1
        mark = hashlib.sha256(f"{said}{self._alike[said]}".encode()).hexdigest()[:24]
        self.events.append(event._replace(origin=HELIX + mark))

    def _read_days(self) -> None:
        """Read the days that no event covers, by its local date or by the UTC one Helix may use."""
        covered = {self._calendar.date_of(event.at) for event in self.events}
        covered |= {to_datetime(event.at).date() for event in self.events}
        for file in sorted((self._folder / _DAYS).glob("[!.]*.[jJ][sS][oO][nN]")):
            name, errors = f"{_DAYS}/{file.name}", self.report.errors
            try:
                day = self._calendar.parse_day(file.stem, "its name", self._now)
                if day in covered:
                    continue
                text = b"".join(line for _, line in self._lines(name))
                if self.report.errors == errors:
                    digest = read_day(day.isoformat(), parse_json(text), 0, self.redactor)
                    self.days[digest.key] = written_day(digest)
            except InvalidInput as error:
                self.report.refuse(name, str(error))

    def _pattern(self, record: Record) -> None:
        """Read what a person said of a pattern. The pattern is found again in the digests."""
        text = self.redactor.brief(_text(record, "text"), "text") or ""
        if (found := _PATTERN.match(text)) is None:
            raise InvalidInput("text does not begin with [tool], [file] or [recurring]")
        rule, rest = found[1].lower(), found[2]
        if rule == PatternRule.RECURRING:
            subject = recurring_subject(one_line(_COUNTS.sub("", rest)).strip('"'))
        else:
            subject = rest.split()[0].strip("`\"':,")
        its_id, given = pattern_id(rule, subject), []
        if (at := self._time(record, "last_approval_at")) is not None:
            given.append(Feedback(its_id, f"{HELIX}accept:{at}", at, True))
        if (at := self._time(record, "last_rejection_at")) is not None:
            count = whole_number(record.get("rejection_count"), "rejection_count") or 1
            if count > _MOST_REJECTIONS:
                raise InvalidInput(f"rejection_count is over {_MOST_REJECTIONS:,}")
            given += [Feedback(its_id, f"{HELIX}reject:{n}", at, False) for n in range(count)]
        self.feedback |= {(one.pattern_id, one.origin): one for one in given}

    def _time(self, record: Record, key: str, zone: Zone | None = None) -> int | None:
        if (value := record.get(key)) in (None, ""):
            return None
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        return parse_recorded_time(str(value), key, zone or self._zone)


def _text(record: Record, key: str) -> str | None:
    if not isinstance(value := record.get(key), str | None):
        raise InvalidInput(f"{key} must be text")
    return value

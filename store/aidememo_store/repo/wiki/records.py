"""Works out whether a page is a decision record, and its status, date and successors."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.times import Zone
from aidememo_store.repo.wiki.dates import moment
from aidememo_store.repo.wiki.known_files import is_page, is_record_file, is_template
from aidememo_store.repo.wiki.outline import Part
from aidememo_store.repo.wiki.statuses import IN_FORCE, RETIRED, SUPERSEDED, UNDECIDED
from aidememo_store.repo.wiki.values import Warn
from aidememo_store.repo.wiki.wikilinks import LINK, targets_in

DECISION = re.compile(
    r"[\d. ]*(?:(?:the|our) )?(?:decisions?(?: outcome)?|outcome)\s*(?::.*)?", re.I
)

_SYNONYMS = {"superceded": SUPERSEDED, "replaced": SUPERSEDED, "not accepted": "rejected"}
_WORDS = "|".join((*IN_FORCE, *UNDECIDED, *RETIRED, *_SYNONYMS))
_LEAD = (
    r"^(?:th(?:is|e) (?:\w+ ){1,2}(?:was|is|has been))?|[;→>]|\b(?:then|now|later)"
    r"|(?:[,.]|\band)(?= (?:super|deprecated))"
)
_STATUS = re.compile(rf"(?:{_LEAD})[\W\d]{{0,20}}({_WORDS})\b(?!,? in part)", re.IGNORECASE)
# What a template leaves: "{proposed | accepted}" or "YYYY-MM-DD".
_PLACEHOLDER = re.compile(rf"[{{}}]|YYYY|(?:{_WORDS}) ?[|/] ?(?:{_WORDS})", re.IGNORECASE)
_SUCCESSION = re.compile(r"(?:(super[sc]eded|replaced)\b[^\[]{0,30}?\bby|super[sc]edes)\b", re.I)
_IN_PART = re.compile(r"\b(?:part(?:ial)?ly|in part)\b", re.IGNORECASE)
_NUMBER = re.compile(r"(?:^\s*|ADR[- ]?|#|, ?|and )(\d{1,5})\b(?![-/.]\d)", re.IGNORECASE)
_NUMBERED = re.compile(r"(?:adr[-_ ]?)?(\d{1,5})(?![\d]|-\d\d-)", re.IGNORECASE)
_DAY = re.compile(r"(?<!\d)(?:19|20)\d\d(-?)[01]\d\1[0-3]\d(?!\d)")
_FILLER = re.compile(rf"\b(?:{_WORDS}|super[sc]edes|amends|by|on|and|adr|\d+)\b|\W", re.IGNORECASE)
# Any page may be a draft, active or deprecated.
_ONLY_OF_DECISIONS = "accepted", "proposed", "rejected", SUPERSEDED


class Record:
    """Collects what a page says of itself."""

    def __init__(self, file: Path, zone: Zone, warn: Warn) -> None:
        self._file, self._zone, self._warn = file, zone, warn
        self.status = ""
        self._seen: set[str] = set()
        self.date: int | None = None
        self._status_date: int | None = None
        self.successors: list[str] = []
        self.predecessors: list[str] = []

    def take(self, key: str, value: str, line: int) -> bool:
        """Note a label's value. Returns whether it holds nothing else."""
        if not key or _PLACEHOLDER.search(value):
            return False
        if key == "date":
            return self._take_date(value, line)
        value = re.sub(r"~~.*?~~", "", value)
        value = {"supersededby": "superseded by ", "supersedes": "supersedes "}.get(key, "") + value
        said = LINK.sub(" ", value)
        words = [_SYNONYMS.get(word, word) for word in _STATUS.findall(said.lower())]
        self._seen.update(words)
        if succession := not _IN_PART.search(said) and _SUCCESSION.search(value):
            names = list(self._named(value[succession.end() :]))
            if not succession[1]:
                self.predecessors += names
            elif names and words:
                self.successors += names
            elif key != "status":
                # Such as "Superseded by: none".
                return False
        for word in words:
            # An amendment leaves a record as it stood, and nothing follows being superseded.
            if self.status != SUPERSEDED and not (word == "amended" and self.status):
                self.status = word
        if words and not succession and not self._status_date:
            with suppress(InvalidInput):
                self._status_date = moment(said, "date", self._zone)
        return not _FILLER.sub("", said)

    def observed_at(self) -> int | None:
        """Its date, else that of its status, else the one in its file's name."""
        if (date := self.date or self._status_date) is None and (
            day := _DAY.match(self._file.name)
        ):
            with suppress(InvalidInput):
                return moment(day[0], "date", self._zone)
        return date

    @property
    def lists_statuses(self) -> bool:
        """Whether it has several: a record's history, or those of something that it describes."""
        return len(self._seen) > 1

    def is_decision(self, title: str, parts: Sequence[Part]) -> bool:
        if is_template(self._file):
            return False
        if is_record_file(self._file) or self.successors:
            return True
        if self.status in _ONLY_OF_DECISIONS and not self.lists_statuses:
            return True
        has_decision = any(DECISION.fullmatch(part.heading) for part in parts)
        is_numbered = _NUMBERED.match(self._file.name) or title.upper().startswith("ADR")
        return has_decision and bool(self.status or is_numbered)

    def _take_date(self, value: str, line: int) -> bool:
        if self.date is not None:
            return False
        try:
            self.date = moment(value, "date", self._zone)
        except InvalidInput as error:
            self._warn(line, f"{error}; the page is read without it")
        return self.date is not None and len(value.split()) <= 3

    def _named(self, text: str) -> Iterator[str]:
        """The records that a text links to or, without links, gives the numbers of."""
        if linked := targets_in(text, bare=True):
            yield from linked
        elif numbers := set(map(int, _NUMBER.findall(text))):
            for other in sorted(self._file.parent.iterdir()):
                number = _NUMBERED.match(other.name)
                if number and int(number[1]) in numbers and is_page(other.name):
                    yield other.stem

"""What one caller can read of events, digests and patterns."""

from collections import Counter
from datetime import date, timedelta

from sqlalchemy import select

from aidememo_store.activity.digests.calendar import (
    END_OF_TIME,
    KEY_LENGTHS,
    Calendar,
    checked_key,
    is_final,
)
from aidememo_store.activity.digests.days import active_dates, digests_between
from aidememo_store.activity.digests.events import newest_events, parse_kind
from aidememo_store.activity.digests.patterns import patterns_in
from aidememo_store.activity.digests.tables import digest_marks, patterns, sightings
from aidememo_store.activity.digests.values import (
    RECENT_DAYS,
    Digest,
    DigestStatus,
    Event,
    Pattern,
    PatternEvidence,
    PatternState,
    Rollup,
    Span,
    rolled_up,
)
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.limits import NAME_BYTES, check_counts, check_text
from aidememo_store.base.text import quoted
from aidememo_store.db.database import Database
from aidememo_store.db.visibility import visible


class DigestHistory:
    """Reads digests. `since` and `until` are local dates, both included, or such as `7d`."""

    def __init__(
        self, db: Database, caller: Caller, calendar: Calendar, notices: list[str]
    ) -> None:
        self._db = db
        self._caller = caller
        self._view = caller.view
        self._calendar = calendar
        self._now = db.clock()
        self.today = calendar.date_of(self._now)
        self.notices = notices

    def days(self, since: str | None = None, until: str | None = None) -> list[Digest]:
        """The days with any activity, oldest first; by default, of the last two weeks."""
        first, last = self._window(since, until)
        last = last or self.today
        first = first or last - timedelta(days=RECENT_DAYS - 1)
        with self._db.read() as tx:
            return digests_between(tx, self._view, first.isoformat(), last.isoformat())

    def events(
        self,
        since: str | None = None,
        until: str | None = None,
        kind: str | None = None,
        limit: int = 50,
    ) -> list[Event]:
        """The newest events, oldest first."""
        check_counts(limit=limit)
        kind = parse_kind(kind) if kind else None
        first, last = self._window(since, until)
        start = self._calendar.start_of(first) if first else 0
        end = self._calendar.end_of(last) if last else END_OF_TIME
        with self._db.read() as tx:
            return newest_events(tx, self._view, start, end, kind, limit)[::-1]

    def summary(self, span: Span, key: str | None = None) -> Rollup:
        """A month or a year; by default the newest that is final, or else the one in progress."""
        with self._db.read() as tx:
            keys = _keys(active_dates(tx, self._view), span)
            if key is None and not keys:
                raise NotFound(f"no {span} has any activity yet")
            key = checked_key(span, key or (self._final(keys) or keys)[-1])
            if key not in keys:
                raise NotFound(f"there was no activity in {key}")
            return self._rollup(key)

    def rollups(self, span: Span) -> list[Rollup]:
        """The final months or years, oldest first."""
        with self._db.read() as tx:
            return list(map(self._rollup, self._final(_keys(active_dates(tx, self._view), span))))

    def patterns(self, state: PatternState | None = None) -> list[Pattern]:
        with self._db.read() as tx:
            found = patterns_in(tx, self._view, self.today)
        return [pattern for pattern in found if state in (None, pattern.state)]

    def pattern(self, pattern_id: str) -> Pattern:
        check_text(pattern_id, "the pattern's id", NAME_BYTES)
        named = patterns.c.id == pattern_id.strip().lower()
        with self._db.read() as tx:
            found = patterns_in(tx, self._view, self.today, named)
        if not found:
            raise NotFound(f"no pattern {quoted(pattern_id)}; 'activity patterns' lists their ids")
        own = [one for one in found if one.source_id == (self._caller.source_id or "")]
        if len(found := own or found) > 1:
            raise InvalidInput(f"several sources have the pattern {found[0].id}; name the source")
        return found[0]

    def evidence(self, pattern: Pattern) -> list[PatternEvidence]:
        """The days on which a pattern was seen, the newest first."""
        seen = select(*sightings.c[PatternEvidence._fields]).where(visible(sightings, self._view))
        seen = seen.filter_by(source_id=pattern.source_id, rule=pattern.rule)
        seen = seen.filter_by(subject=pattern.subject).order_by(sightings.c.date.desc())
        with self._db.read() as tx:
            return [PatternEvidence(*row) for row in tx.rows(seen)]

    def status(self, failure: str | None) -> DigestStatus:
        marked = select(*digest_marks.c["refreshed_at", "error"])
        marked = marked.where(visible(digest_marks, self._view)).order_by(digest_marks.c.source_id)
        with self._db.read() as tx:
            dates, marks = active_dates(tx, self._view), tx.rows(marked)
            states = Counter(pattern.state for pattern in self.patterns())
        error = "; ".join(filter(None, (failure, *(problem for _, problem in marks)))) or None
        if error and self._caller.bound:
            error = "the last refresh was incomplete; the server's operator can see why"
        return DigestStatus(
            len(dates),
            len(self._final(_keys(dates, "month"))),
            len(self._final(_keys(dates, "year"))),
            {state: states[state] for state in PatternState},
            max(filter(None, (at for at, _ in marks)), default=None),
            error,
        )

    def _window(self, since: str | None, until: str | None) -> tuple[date | None, date | None]:
        first = self._calendar.parse_day(since, "since", self._now) if since else None
        last = self._calendar.parse_day(until, "until", self._now) if until else None
        if first and last and first > last:
            raise InvalidInput(f"since ({first}) is after until ({last})")
        return first, last

    def _final(self, keys: list[str]) -> list[str]:
        return [key for key in keys if is_final(key, self.today)]

    def _rollup(self, key: str) -> Rollup:
        """Sum a month or a year when it is asked for, so it can never disagree with its days."""
        first, last = (f"{key}{rest[len(key) - 4 :]}" for rest in ("-01-01", "-12-31"))
        with self._db.read() as tx:
            found = digests_between(tx, self._view, first, last)
        return Rollup(rolled_up(key, found), len(found), is_final(key, self.today))


def _keys(dates: list[str], span: Span) -> list[str]:
    return list(dict.fromkeys(one[: KEY_LENGTHS[span]] for one in dates))

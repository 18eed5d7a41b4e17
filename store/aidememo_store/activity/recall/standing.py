"""Loads the part of an agent's context that does not depend on a topic."""

import re
from contextlib import suppress
from itertools import chain
from math import nextafter

from aidememo_store.activity.calls.service import CallLog
from aidememo_store.activity.digests.service import Digests
from aidememo_store.activity.recall.client_files import files_loaded_by
from aidememo_store.activity.recall.corrections import corrections_for
from aidememo_store.activity.recall.in_files import InFiles
from aidememo_store.activity.recall.open_work import LISTED, open_work
from aidememo_store.activity.recall.values import AgentContext, Client, PerType
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import NotFound
from aidememo_store.db.database import Database
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import DISCREDITED, Fact, FactFilter, last_days
from aidememo_store.memory.facts.written_first import written, written_first
from aidememo_store.repo.code.service import CitedCode
from aidememo_store.work.handoffs.service import Handoffs

TRUSTED = FactFilter(min_effectiveness=nextafter(DISCREDITED, 0))
"""For the lists that an agent gets unasked."""
_BY_TYPE = {
    "rules": (FactType.CONVENTION, FactType.DECISION),
    "personalisation": (FactType.PREFERENCE, FactType.LESSON, FactType.ERROR),
}
_MOST_PER_TYPE, _HAVING_HELPED = 500, 20
_LEARNED_FILE = re.compile(r"\[learned\] \[file\] (.+) \(")
_COMMANDS = re.compile(r"\b(?:always|never|must|do not|don['’]t)\b", re.IGNORECASE)
_PINNED = FactFilter(pinned=True)


class Standing:
    def __init__(
        self,
        db: Database,
        facts: Facts,
        handoffs: Handoffs,
        calls: CallLog,
        digests: Digests,
        code: CitedCode,
    ) -> None:
        self._db, self._facts, self._handoffs = db, facts, handoffs
        self._calls, self._digests, self._code = calls, digests, code

    def in_files_of(self, caller: Caller, client: Client | None) -> InFiles:
        """What a client loads anyway."""
        files = files_loaded_by(client) if client else []
        with self._db.read() as tx:
            return InFiles(tx, caller.view, files)

    def _page_rules(self, caller: Caller, where: FactFilter, most: int) -> list[Fact]:
        """Of more rules than there is room for, those that command, then those at a page's top."""
        asked = where._replace(types=(FactType.CONVENTION,)), _MOST_PER_TYPE
        [found] = self._facts.newest_of_each(caller, [asked]) if most else [[]]
        rules = (fact for fact in found if fact.is_from_page)
        return sorted(rules, key=lambda one: (not _COMMANDS.search(one.content), one.num))[:most]

    def load(
        self,
        caller: Caller,
        pinned_limit: int,
        recent_limit: int,
        days: int,
        per_type: PerType,
        held: InFiles,
    ) -> AgentContext:
        limits = {
            one: min(most, _MOST_PER_TYPE)
            for types, most in zip(_BY_TYPE.values(), per_type, strict=True)
            for one in types
        }
        unheld = tuple(sorted(held.nums))
        pins, trusted = (one._replace(except_nums=unheld) for one in (_PINNED, TRUSTED))
        lately = trusted._replace(since=last_days(days))
        asked = [
            (pins, pinned_limit),
            (lately, recent_limit),
            (lately._replace(types=(FactType.QUESTION,), no_pages=True), LISTED),
            *((trusted._replace(types=(one,)), most) for one, most in limits.items()),
        ]
        found = zip(asked, self._facts.newest_of_each(caller, asked), strict=True)
        pinned, recent, questions, *by_type = (
            written_first(self._facts, caller, *ask, newest) for ask, newest in found
        )
        helped = self._facts.most_helpful(caller, tuple(limits), _HAVING_HELPED)
        newest = dict(zip(limits, by_type, strict=True))
        if (most := limits[FactType.CONVENTION]) == len(conventions := newest[FactType.CONVENTION]):
            own = written(conventions)
            newest[FactType.CONVENTION] = own + self._page_rules(caller, trusted, most - len(own))
        lists: dict[str, list[Fact]] = {}
        unsaved = self._calls.unsaved()
        with self._db.read() as tx:
            more = self._facts.count(caller, pins) if len(pinned) == pinned_limit else 0
            unlisted = {"pinned": more and more - pinned_limit}
            for name, types in _BY_TYPE.items():
                # What has helped is told however old it is.
                each = (newest[t] + [f for f in helped if f.fact_type is t] for t in types)
                lists[name] = list({fact.num: fact for fact in chain(*each)}.values())
                if any(0 < len(newest[one]) == limits[one] for one in types):
                    there = self._facts.count(caller, FactFilter(types, except_nums=unheld))
                    unlisted[name] = there - sum(f.num not in held.nums for f in lists[name])
            corrections = corrections_for(tx, caller, unsaved)
            work = open_work(tx, caller, self._handoffs, questions)
        learned = [
            line
            for line in self._digests.learned(caller)
            if not ((file := _LEARNED_FILE.match(line)) and self._code.is_gone(caller, file[1]))
        ]
        unlisted = {name: count for name, count in unlisted.items() if count}
        rules, personal = lists.values()
        # What has overtaken a rule is told with the rules, whatever its type.
        if newer := {f.newer.id for f in rules if f.newer}.difference(f.id for f in rules):
            with suppress(NotFound):
                rules += self._facts.get_many(caller, sorted(newer))
        pinned, rules, personal, recent = map(held.others, (pinned, rules, personal, recent))
        return AgentContext(corrections, work, pinned, rules, personal, recent, learned, unlisted)

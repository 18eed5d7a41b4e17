"""`store.activity.recall`."""

from dataclasses import replace
from itertools import chain, zip_longest
from pathlib import Path

from aidememo_store.activity.recall import profile
from aidememo_store.activity.recall.in_files import InFiles
from aidememo_store.activity.recall.standing import TRUSTED, Standing
from aidememo_store.activity.recall.values import (
    CONTRACT,
    IN_YOUR_FILES,
    PINNED_FACTS,
    PROFILE_FACTS,
    AgentContext,
    Client,
    ExportedRules,
    PerType,
    ProjectProfile,
    QueryMode,
    Topic,
    Workflow,
)
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.limits import QUERY_BYTES, check_counts, check_text
from aidememo_store.base.redaction import Redactor
from aidememo_store.base.times import When
from aidememo_store.db.database import Database
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import CURRENT, Fact, FactFilter
from aidememo_store.memory.facts.written_first import written_first
from aidememo_store.memory.graph.service import Graph
from aidememo_store.memory.sessions.reading import names_a_session
from aidememo_store.memory.sessions.values import is_ticket
from aidememo_store.search.service import Search, lead
from aidememo_store.search.values import SearchResult, strong_hits
from aidememo_store.work.sessions.service import Sessions

_PRIOR_TYPES = (FactType.LESSON, FactType.ERROR, FactType.DECISION)
_PRIOR_PER_TYPE = 5
_TURNS = 2
_GLOBAL_DEPTH, _GLOBAL_RECENT = 4, 200
_RELATED = 200
_RECENT_DAYS = 7


class Recall:
    def __init__(
        self,
        db: Database,
        facts: Facts,
        graph: Graph,
        search: Search,
        sessions: Sessions,
        standing: Standing,
    ) -> None:
        self._db = db
        self._standing = standing
        self._facts = facts
        self._graph = graph
        self._search = search
        self._sessions = sessions

    def query(
        self,
        caller: Caller,
        topic: str,
        where: FactFilter = CURRENT,
        *,
        limit: int = 10,
        depth: int = 2,
        recent_limit: int = 10,
        recent_since: When | None = None,
        mode: QueryMode = QueryMode.HYBRID,
        keywords_only: bool = False,
    ) -> Topic:
        check_text(topic, "topic", QUERY_BYTES)
        check_counts(limit=limit, depth=depth, recent_limit=recent_limit)
        found = SearchResult()
        if mode is QueryMode.LOCAL:
            depth = max(depth, 1)
        else:
            found = self._search.find(
                caller, topic, where, limit=limit, keywords_only=keywords_only, most_turns=_TURNS
            )
        if mode is QueryMode.GLOBAL:
            depth, recent_limit = max(depth, _GLOBAL_DEPTH), max(recent_limit, _GLOBAL_RECENT)
        if mode is QueryMode.NAIVE:
            return Topic(topic, found.hits, found.notices, None, [], [])
        recent = where._replace(since=recent_since)
        return self._around(caller, topic, found, recent, depth, recent_limit)

    def context(
        self,
        caller: Caller,
        topic: str | None = None,
        *,
        limit: int = 10,
        pinned_limit: int = PINNED_FACTS,
        recent_limit: int = 10,
        recent_days: int = 7,
        depth: int = 2,
        keywords_only: bool = False,
        per_type: PerType = CONTRACT,
        client: Client | None = None,
    ) -> AgentContext:
        """What an agent should know at the start of a turn, less what its `client` loads anyway."""
        check_counts(pinned_limit=pinned_limit, recent_limit=recent_limit, recent_days=recent_days)
        held = self._standing.in_files_of(caller, client)
        known = self._standing.load(caller, pinned_limit, recent_limit, recent_days, per_type, held)
        if not topic or topic.isspace():
            return known
        about = self.query(
            caller, topic, limit=limit, depth=depth, recent_limit=5, keywords_only=keywords_only
        )
        about = self._for_briefing(caller, about, held, limit, keywords_only)
        names = list(dict.fromkeys(name for hit in about.hits for name in hit.fact.entities))
        prior = held.others(self._about(caller, names))
        lessons, errors = ([f for f in prior if f.fact_type is kind] for kind in _PRIOR_TYPES[:2])
        return replace(known, topic=about, topic_lessons=lessons, topic_errors=errors)

    def start_workflow(
        self,
        caller: Caller,
        title: str,
        body: str | None = None,
        *,
        source: str | None = None,
        parent_id: str | None = None,
        limit: int = 8,
        depth: int = 2,
        recent_limit: int = 5,
        keywords_only: bool = False,
        new: bool = False,
        per_type: PerType = CONTRACT,
        client: Client | None = None,
    ) -> Workflow:
        """Open a session from a ticket, or resume the open one of that title unless a `new` one is
        wanted, with what is already known about it."""
        if not title or title.isspace():
            raise InvalidInput("title is blank")
        check_counts(limit=limit, depth=depth, recent_limit=recent_limit)
        text = Redactor().text(lead(f"{title}\n\n{body or ''}".strip()), "ticket", 1 << 20)
        # Recall comes before the write, or the ticket would be its own best match.
        wanted = {CURRENT: limit} | {FactFilter((kind,)): _PRIOR_PER_TYPE for kind in _PRIOR_TYPES}
        found, *by_type = self._search.related(caller, text, wanted, keywords_only)
        context = self._around(caller, text, found, CURRENT, depth, recent_limit)
        held = self._standing.in_files_of(caller, client)
        context = self._for_briefing(caller, context, held, limit, keywords_only)
        lessons, errors, decisions = (prior.hits for prior in by_type)
        known = self._standing.load(
            caller, PINNED_FACTS, recent_limit, _RECENT_DAYS, per_type, held
        )
        started = self._sessions.start_from_ticket(caller, title, body, source, parent_id, not new)
        session, ticket_id, notices, resumed = started
        hits = [
            h for h in context.hits if not (is_ticket(h.fact) and session.id in h.fact.sessions)
        ]
        context = replace(context, hits=hits)
        # Other tickets say what was asked, and nothing of what was found.
        findings = [hit for hit in hits if not is_ticket(hit.fact)]
        strong = {hit.fact.id for hit in strong_hits(findings + lessons + errors)}
        known = replace(
            known,
            open_work=sorted(known.open_work, key=lambda work: work.id != session.id),
            topic=replace(context, topic=session.title, hits=findings),
            topic_lessons=[hit.fact for hit in lessons if hit.fact.id in strong],
            topic_errors=[hit.fact for hit in errors if hit.fact.id in strong],
        )
        return Workflow(
            session=session,
            ticket_id=ticket_id,
            context=context,
            lessons=lessons,
            errors=errors,
            decisions=decisions,
            notices=notices,
            resumed=resumed,
            known=known,
        )

    def profile(
        self, caller: Caller, limit: int = PROFILE_FACTS, include_sessions: bool = False
    ) -> ProjectProfile:
        """The newest facts of each type, taken in turns so that no type crowds out another."""
        check_counts(limit=limit)
        most = profile.FACTS_PER_SECTION * 4
        columns = [
            written_first(self._facts, caller, where, most, self._facts.newest(caller, where, most))
            for where in (FactFilter(types=(kind,)) for kind in profile.SECTIONS)
        ]
        if not include_sessions:
            columns = [list(filter(profile.outlasts_its_session, column)) for column in columns]
        turns = zip_longest(*(column[: profile.FACTS_PER_SECTION] for column in columns))
        facts = list(filter(None, chain.from_iterable(turns)))[:limit]
        entities = [e for e in self._graph.busiest(caller, profile.TOP_ENTITIES) if e.fact_count]
        omitted = self._facts.count(caller) - len(facts)
        return profile.render_profile(facts, entities, omitted, include_sessions)

    def export_rules(self, caller: Caller, file: Path) -> ExportedRules:
        """Write the pinned facts, and the rules kept in Review, into a file's marked block."""
        from aidememo_store.activity.recall.kept_rules import export_rules

        caller.refuse_bound("write this machine's files")
        with self._db.read() as tx:
            return export_rules(tx, replace(caller, all_sources=False).view, file)

    def _for_briefing(
        self, caller: Caller, about: Topic, held: InFiles, limit: int, keywords_only: bool
    ) -> Topic:
        """The topic without what the client has loaded, and with good hits that people and agents
        wrote before those of pages."""
        hits = about.hits
        if any(hit.fact.is_from_page for hit in hits):
            wanted = {FactFilter(no_pages=True): limit}
            [own] = self._search.related(caller, about.topic, wanted, keywords_only)
            first = [hit for hit in strong_hits(own.hits + hits) if not hit.fact.is_from_page]
            hits = list({hit.fact.num: hit for hit in first + hits}.values())
        news = [hit for hit in hits if not held.holds(hit.fact)]
        notices = [IN_YOUR_FILES] * (len(news) < len(hits))
        return replace(about, hits=news[:limit], notices=about.notices + notices)

    def _around(
        self,
        caller: Caller,
        topic: str,
        found: SearchResult,
        where: FactFilter,
        depth: int,
        recent_limit: int,
    ) -> Topic:
        """The hits and, if the topic names an entity or a session, what surrounds that."""
        result = Topic(topic, found.hits, found.notices, None, [], [])
        is_session = names_a_session(topic.strip())
        if not (is_session or self._graph.knows(caller, topic)):
            return result
        try:
            recent = self._facts.newest(caller, where._replace(entity=topic), recent_limit)
        except NotFound:
            return result
        if is_session:
            return replace(result, recent=recent)
        around = self._graph.traverse(caller, topic, depth, "both", _RELATED)
        notices = list(found.notices)
        if around.omitted:
            shown = f"These are the nearest {_RELATED} related entities"
            notices.append(f"{shown}; traverse finds {around.omitted:,} more.")
        return Topic(topic, found.hits, notices, around.entities[0], around.entities, recent)

    def _about(self, caller: Caller, entities: list[str]) -> list[Fact]:
        """The newest lessons and errors of each entity."""
        asked = [
            (TRUSTED._replace(types=(kind,), entity=name), _PRIOR_PER_TYPE)
            for kind in _PRIOR_TYPES[:2]
            for name in entities
        ]
        found = chain.from_iterable(self._facts.newest_of_each(caller, asked))
        return list({fact.id: fact for fact in found}.values())

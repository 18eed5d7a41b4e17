"""Takes a session's facts out of one store, and puts them on its counterpart in another."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import chain

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.base import limits
from aidememo_store.base.caller import Caller, View
from aidememo_store.base.redaction import is_redacted
from aidememo_store.db.statements import prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.adding import add_facts
from aidememo_store.memory.facts.columns import digest_of, titled
from aidememo_store.memory.facts.drafts import TextChecker
from aidememo_store.memory.facts.editors import set_editors
from aidememo_store.memory.facts.optional import STORED_AS_JSON
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import revisions_of
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.facts.successors import supersede
from aidememo_store.memory.facts.tables import facts as fact_rows
from aidememo_store.memory.facts.tables import occurrences
from aidememo_store.memory.facts.values import Added, Draft, Fact, FactFilter
from aidememo_store.memory.sessions.thread import load_thread
from aidememo_store.memory.sessions.values import TICKET_PREFIX, Session
from aidememo_store.team.remote import given_ids
from aidememo_store.team.remote.values import SHARED_FACTS, SharedFact, SharedSession, digest
from aidememo_store.team.remote.withdrawing import restore_withdrawn, withdraw, withdrawn_from
from aidememo_store.work.handoffs.packet import without_packets

# JSON may take six bytes for one of these, and all of it must fit in one request.
_SHARED_BYTES = limits.REQUEST_BYTES // 8


def share(
    tx: Transaction, facts: Facts, session: Session, limit: int = SHARED_FACTS
) -> SharedSession:
    """Pack a session with its latest current facts, oldest first."""
    thread = without_packets(load_thread(tx, View(session.source_id), session, limit, False))
    on_session = _on_session(facts, session)
    replaced = _replaced_by(on_session, _earlier_texts(tx, on_session))
    shared: list[SharedFact] = []
    size = 0
    for fact, written in reversed(thread.entries):
        documents = [getattr(fact, name) for name in STORED_AS_JSON]
        size += len(fact.content.encode()) + len(json.dumps(documents))
        if size > _SHARED_BYTES:
            break
        shared.append(
            SharedFact.of(fact, written.person or written.actor_id, replaced.get(fact.id, ()))
        )
    withdrawn = withdrawn_from(tx, session)
    return SharedSession(session.id, session.title, session.source, shared[::-1], withdrawn)


def take_in(
    tx: Transaction,
    facts: Facts,
    writer: Caller,
    session: Session,
    arriving: Sequence[SharedFact],
    withdrawn: Sequence[str],
    credit: Callable[[SharedFact, Draft], Draft],
) -> list[str]:
    """Adds what the session lacks, however often it has travelled, and bins what its sender has
    withdrawn. A text that has been corrected or removed here does not come back. Returns the
    notices."""
    limits.check_batch(len(arriving))
    for given_id in filter(None, (shared.fact_id for shared in arriving)):
        restore_withdrawn(tx, writer, given_id)
    on_session = _on_session(facts, session)
    present = {_key(fact.title, fact.content): fact for fact in on_session}
    edited_away = set(chain.from_iterable(_earlier_texts(tx, on_session).values()))
    removed = set(tx.column(_removed(), session=session.num))
    checker = TextChecker(tx, writer)
    held = Counter(_key(fact.title, fact.content) for fact in on_session)
    for shared in arriving:
        content, title = checker.content(shared.content), checker.title(shared.title or "")
        held[key := _key(title, content)] -= 1
        # Equal texts that were redacted are different facts, so they are told apart by counting.
        if key not in present or (held[key] < 0 and is_redacted(content, title)):
            if key in edited_away or digest_of(session.source_id, content, title) in removed:
                continue
            draft = credit(shared, shared.draft(session.id))
            is_ticket = draft.content.startswith(TICKET_PREFIX)
            added = add_facts(tx, writer, [draft], batch=False, dedupe=not is_ticket)
            [present[key]] = facts.get_added(added)
            keep_editors(tx, writer, shared, added, present[key])
            if shared.fact_id and not added.receipts[0].repeated:
                given_ids.remember(tx, writer, "fact", shared.fact_id, present[key].id)
        for old_key in filter(present.__contains__, shared.replaces):
            old, new = present[old_key], present[key]
            if old.current and new.current and old.id != new.id:
                # The successor came with the labels that it is to have.
                present[old_key] = supersede(tx, writer, *load_facts(tx, [old.num, new.num]))
    withdraw(tx, writer, on_session, withdrawn)
    return checker.notices


def keep_editors(
    tx: Transaction, writer: Caller, shared: SharedFact, added: Added, fact: Fact
) -> None:
    """Credit a fact that is new here to those who edited it where it comes from."""
    if shared.editors and not added.receipts[0].repeated:
        set_editors(tx, fact.num, TextChecker(tx, writer).labels(shared.editors, "editor"))


def _key(title: str | None, content: str) -> str:
    return digest(titled(title, content))


def _on_session(facts: Facts, session: Session) -> list[Fact]:
    """A session's facts, the current ones last, so that they win where a text was stated anew."""
    where = FactFilter(session=session.id, current_only=False, include_archived=True)
    return sorted(facts.newest(Caller(session.source_id), where), key=lambda fact: fact.current)


@prepared
def _removed() -> ClauseElement:
    """The digests of a session's binned and purged facts."""
    held = select(occurrences.c.fact_num).where(occurrences.c.session_num == bindparam("session"))
    stored = fact_rows.c
    return select(stored.digest).where(stored.num.in_(held), stored.deleted_at.is_not(None))


def _earlier_texts(tx: Transaction, on_session: list[Fact]) -> dict[str, list[str]]:
    """For each fact, the digests of what it said before it was edited."""
    past = revisions_of(tx, [fact.num for fact in on_session if fact.revision > 1])
    return {
        fact.id: [
            _key(one.before["title"], one.before["content"])
            for one in past[fact.num]
            if one.after.keys() & {"title", "content"}
        ]
        for fact in on_session
    }


def _replaced_by(on_session: list[Fact], edits: dict[str, list[str]]) -> dict[str, list[str]]:
    """For each current fact, the digests of all that it descends from."""
    earlier: defaultdict[str | None, list[Fact]] = defaultdict(list)
    for fact in on_session:
        earlier[fact.superseded_by].append(fact)
    replaced = {fact.id: [*edits[fact.id]] for fact in earlier[None]}
    for fact in earlier[None]:
        waiting = earlier.pop(fact.id, [])
        while waiting:
            old = waiting.pop()
            replaced[fact.id] += [_key(old.title, old.content), *edits[old.id]]
            waiting += earlier.pop(old.id, [])
    return replaced

"""`store.work.people`: the aliases that a person covers, and the handoffs on their desk."""

from dataclasses import replace

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.base.caller import Caller, View
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import clean_name
from aidememo_store.db.changes import FactFollower
from aidememo_store.db.database import Database
from aidememo_store.db.statements import prepared
from aidememo_store.db.tables import actors, changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.facts.values import Fact, FactFilter
from aidememo_store.work.handoffs.desk import lay_out
from aidememo_store.work.handoffs.evidence import objection
from aidememo_store.work.handoffs.reading import load_handoffs, select_handoffs
from aidememo_store.work.handoffs.recipients import known_recipients
from aidememo_store.work.handoffs.remarks import WORKER_TAG, words_of
from aidememo_store.work.handoffs.service import Handoffs
from aidememo_store.work.handoffs.tables import covers, handoff_events, handoffs
from aidememo_store.work.handoffs.values import Desk, Handoff, HandoffStatus

_COMPLETED_ON_DESK = 200
_EVIDENCE_CONSIDERED = 200


@prepared
def _on_desk(view: View) -> ClauseElement:
    """Every open handoff, however old, and the latest completed ones."""
    completed = handoffs.c.status == HandoffStatus.COMPLETED.value
    latest = (
        select(handoffs.c.num)
        .where(completed, visible(handoffs, view))
        .order_by(handoffs.c.completed_at.desc(), handoffs.c.num.desc())
        .limit(_COMPLETED_ON_DESK)
    )
    return select_handoffs().where(visible(handoffs, view), ~completed | handoffs.c.num.in_(latest))


@prepared
def _covered() -> ClauseElement:
    return (
        select(covers.c.alias)
        .where(covers.c.person == bindparam("person"))
        .order_by(covers.c.alias)
    )


@prepared
def _actors(view: View) -> ClauseElement:
    return select(actors.c.actor_id, actors.c.source_id).where(visible(actors, view))


@prepared
def _accepted_as() -> ClauseElement:
    return (
        select(changes.c.actor_id)
        .join_from(handoff_events, changes, changes.c.seq == handoff_events.c.num)
        .where(
            handoff_events.c.handoff_num == bindparam("num"),
            changes.c.action == ChangeAction.ACCEPT,
        )
        .where(changes.c.person == bindparam("person"))
        .order_by(changes.c.seq.desc())
    )


def lost_alias(tx: Transaction, caller: Caller, handoff: Handoff) -> str | None:
    """The alias under which this person held the handoff until it was taken from them."""
    if not caller.operator or (handoff.held_by == caller.actor_id and handoff.state != "cancelled"):
        return None
    alias: str | None = tx.value(_accepted_as(), num=handoff.num, person=caller.actor_id)
    return alias


def set_cover(tx: Transaction, caller: Caller, alias: str, covering: bool) -> None:
    person = _person(caller)
    if alias == person or tx.has(covers, person=person, alias=alias) == covering:
        return
    role = replace(caller, actor_id=alias, person=person)
    tx.log(role, ChangeKind.COVER, ChangeAction.START if covering else ChangeAction.STOP)
    if covering:
        tx.insert(covers, person=person, alias=alias)
    else:
        tx.delete(covers, person=person, alias=alias)


def _person(caller: Caller) -> str:
    if not caller.operator:
        raise InvalidInput("only a person at the workbench can act for an alias")
    return caller.require_actor("acting for an alias")


class People:
    def __init__(self, db: Database, facts: Facts, handoffs: Handoffs) -> None:
        self._db = db
        self._facts = facts
        self._handoffs = handoffs
        self._last_listed: tuple[View | None, FactFollower, list[Handoff]] = (
            None,
            FactFollower(),
            [],
        )

    def covered(self, caller: Caller) -> list[str]:
        with self._db.read() as tx:
            return tx.column(_covered(), person=_person(caller))

    def cover(self, caller: Caller, alias: str, covering: bool = True) -> None:
        """Start or stop answering for an alias. The store remembers it."""
        if (name := clean_name(alias, "alias")) is None:
            raise InvalidInput("alias is blank")
        with self._db.write() as tx:
            set_cover(tx, caller, name, covering)

    def recipients(self, caller: Caller) -> list[str]:
        with self._db.read() as tx:
            return known_recipients(tx, caller)

    def desk(self, caller: Caller) -> Desk:
        person = _person(caller)
        with self._db.read() as tx:
            covered = self.covered(caller)
            in_use = set(map(tuple, tx.rows(_actors(caller.view))))
            listed = self._listed(tx, caller.view)
            stuck = self._handoffs.undeliverable(caller, listed)
        return lay_out(listed, person, covered, in_use, tx.now, stuck)

    def watched(self, caller: Caller) -> Desk:
        """For anyone who waits for news: their own handoffs, and those of aliases they cover."""
        if caller.operator:
            return self.desk(caller)
        actor = caller.require_actor("watching")
        with self._db.read() as tx:
            covered = [] if caller.bound else tx.column(_covered(), person=actor)
            listed = self._listed(tx, caller.view)
            stuck = self._handoffs.undeliverable(caller, listed)
        return lay_out(listed, actor, covered, None, tx.now, stuck)

    def evidence(self, caller: Caller, handoff_id: str) -> list[Fact]:
        """The session's facts that could be returned as the result, newest first."""
        with self._db.read() as tx:
            handoff = self._handoffs.get(caller, handoff_id)
            on_session = FactFilter(session=handoff.session_id)
            facts = self._facts.newest(caller, on_session, _EVIDENCE_CONSIDERED)
            findings = (f for f in facts if WORKER_TAG in f.tags or words_of(f) == f.content)
            return [fact for fact in findings if objection(tx, handoff, fact) is None]

    def writer_on(self, caller: Caller, session_id: str) -> Caller:
        """Who a person writes as on a session: the role of the handoff that they hold there."""
        for card in self.desk(caller).inbox:
            held = card.handoff
            is_open = held.status == HandoffStatus.ACCEPTED and held.held_by == caller.actor_id
            if is_open and held.session_id == session_id:
                return replace(caller, actor_id=held.to_actor, person=caller.actor_id)
        return caller

    def _listed(self, tx: Transaction, view: View) -> list[Handoff]:
        """The handoffs for a desk, cached while the only writes are new facts."""
        last_view, follower, listed = self._last_listed
        # A copy, since another thread may be reading an older snapshot.
        follower = follower.copy()
        if not follower.advance_past_new_facts(tx) or view != last_view:
            listed = load_handoffs(tx, _on_desk(view))
        self._last_listed = view, follower, listed
        return listed

"""Tells whether a result has been edited, superseded or removed since it was judged."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import ClauseElement, select

from aidememo_store.base.errors import Conflict
from aidememo_store.base.text import lines_in
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.columns import digest_of
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.facts.values import Fact
from aidememo_store.work.handoffs.values import Handoff, Outcome, ResultChange, Verdict


class _Stored(NamedTuple):
    content: str
    title: str | None
    readers: str | None
    superseded_by: str | None
    deleted_at: int | None


def text_digest(content: str, title: str | None) -> str:
    """A digest of a result's text that is the same in every store and source."""
    return digest_of(None, content, title).to_bytes(8, signed=True).hex()


@prepared
def _stored() -> ClauseElement:
    return select(facts.c.id, *facts.c[_Stored._fields]).where(among(facts.c.id, "ids"))


def with_result_changes(tx: Transaction, loaded: list[tuple[Handoff, str | None]]) -> list[Handoff]:
    """Mark the handoffs whose result no longer matches the `result_digest` given with each.
    An approval of a text that has been edited since no longer counts."""
    returned = {h.num: digest for h, digest in loaded if digest and h.outcome == Outcome.SUCCEEDED}
    wanted = {h.result_fact_id for h, _ in loaded if h.num in returned and h.result_fact_id}
    stored: dict[str, _Stored] = {}
    while wanted:
        rows = tx.rows(_stored(), ids=listed(wanted))
        stored |= {fact_id: _Stored(*parts) for fact_id, *parts in rows}
        wanted = {stored[one].superseded_by or one for one, *_ in rows} - stored.keys()

    def marked(handoff: Handoff) -> Handoff:
        if handoff.num not in returned:
            return handoff
        change = _change(stored, handoff, returned[handoff.num])
        if change == ResultChange.EDITED and handoff.verdict == Verdict.APPROVED:
            handoff = replace(handoff, verdict=None, verdict_fact_id=None)
        return replace(handoff, result_change=change.value) if change else handoff

    return [marked(handoff) for handoff, _ in loaded]


def _change(stored: Mapping[str, _Stored], handoff: Handoff, digest: str) -> ResultChange | None:
    chain: dict[str, _Stored] = {}
    fact_id = handoff.result_fact_id or ""
    while fact_id in stored and fact_id not in chain:
        chain[fact_id] = fact = stored[fact_id]
        fact_id = fact.superseded_by or ""
    if not chain:
        # A replica has no bin.
        return ResultChange.REMOVED
    # As in `load_attached`, a private result stands for the successor that its sender can read.
    versions = [*chain.values()]
    readable = (not f.readers or handoff.from_actor in lines_in(f.readers) for f in versions)
    first = next((place for place, is_readable in enumerate(readable) if is_readable), 0)
    # Sharing a fact supersedes it with the same text, which changes nothing.
    for place, fact in enumerate(versions[first:]):
        is_same = text_digest(fact.content, fact.title) == digest
        if place and not is_same:
            return ResultChange.SUPERSEDED
        if fact.deleted_at is not None:
            return ResultChange.REMOVED
        if not is_same:
            return ResultChange.EDITED
    return None


def require_read(
    handoff: Handoff, result: Fact | None, verdict: Verdict, revision: int | None
) -> None:
    """Refuses a verdict on a text that its judge may not have read. Without a `revision`, that is
    the text which was returned, or judged last."""
    change, approving = handoff.result_change, verdict == Verdict.APPROVED
    if result is None:
        if change == ResultChange.EDITED and approving:
            raise Conflict(f"the result of {handoff.id} has been edited, and you cannot see it")
    elif revision not in (None, result.revision):
        raise Conflict(
            f"the result of {handoff.id} has changed since you read it; "
            f"it is now at revision {result.revision}"
        )
    elif revision is None and (change == ResultChange.EDITED or (change and approving)):
        raise Conflict(
            f"the result of {handoff.id} has been {change}; read it again, then give "
            f"result_revision {result.revision} (--result-revision) with your verdict"
        )

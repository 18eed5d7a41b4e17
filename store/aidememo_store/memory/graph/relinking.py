"""Takes an entity from many facts, or gives it back, as a revision of each."""

import json

from sqlalchemy import delete, func, select, update

from aidememo_store.base.bulk import slices
from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.ids import id_at
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.counts import recounting
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import state_before
from aidememo_store.memory.facts.tables import fact_entities, facts, revisions
from aidememo_store.memory.graph.reindexing import reindex

_AT_A_TIME = 5000


def revise_links(
    tx: Transaction, writer: Caller, action: ChangeAction, num: int, positions: dict[int, int]
) -> None:
    """`UNLINK` an entity from many facts, or `RELINK` it at its position in each. It keeps
    revisions as `revise` does, so that the change travels like any edit."""
    link = fact_entities.c
    for some in slices(list(positions), _AT_A_TIME):
        nums, before = listed(some), load_facts(tx, some)
        with recounting(tx, some):
            links = among(link.fact_num, "nums"), link.entity_num + 0 == num
            tx.run(delete(fact_entities).where(*links), nums=nums)
            if action == ChangeAction.RELINK:
                places, times = [positions[n] for n in some], [fact.time for fact in before]
                tx.insert_many(
                    fact_entities, fact_num=some, entity_num=num, position=places, time=times
                )
        latest = select(revisions.c.fact_num, func.max(revisions.c.id))
        latest = latest.where(among(revisions.c.fact_num, "nums")).group_by(revisions.c.fact_num)
        previous = tx.mapping(latest, nums=nums)
        tx.insert_many(
            revisions,
            num=tx.log_many(writer, ChangeKind.FACT, [action] * len(some), some),
            fact_num=some,
            id=[id_at(tx.now, after=previous.get(one)) for one in some],
            before=[_json(state_before(fact)) for fact in before],
            after=[_json({"entities": list(f.entities)}) for f in load_facts(tx, some)],
        )
        revised = update(facts).where(among(facts.c.num, "nums"))
        tx.run(revised.values(revision=facts.c.revision + 1, updated_at=tx.now), nums=nums)
        reindex(tx, writer, some)


def _json(state: object) -> str:
    return json.dumps(state, ensure_ascii=False)

"""Whatever happens on the server, also in the middle of a pull, the replica ends equal to it."""

import random
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial

import pytest

from aidememo_store.backups.creating import create_backup
from aidememo_store.backups.restoring import restore_backup
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Conflict, InvalidInput, NotFound, Unavailable
from aidememo_store.memory.facts.values import RETIRED_TOO, Edit
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.support import ANYONE, add

ALICE = Caller(actor_id="alice", operator=True)
WORDS = "redis", "timeout", "worker", "deploy", "billing"
NAMES = "Cache", "Queue", "Gateway", "Ledger"
"""Not searched for, since a replica is not told an entity's aliases."""
NEWER = re.compile(r"\(the newer …\w+ differs\) | \*\*Newer:.*")
"""Each store works these marks out for itself, from the facts that it has compared."""


def seen(store, token):
    """All that the workbench reads, without the numbers that belong to one database."""
    facts = store.facts.newest(token, RETIRED_TOO)
    cards = store.handoffs.board(replace(token, actor_id=None), include_completed=True).cards
    handoffs = [card.handoff for card in cards]
    sessions = sorted(store.sessions.recent(token, 100), key=lambda one: one.id)
    found = {word: store.search.find(token, word, limit=500).hits for word in WORDS}
    return {
        "facts": {f.id: replace(f, num=0, entities=list(f.entities)) for f in facts},
        "board": [replace(one, num=0, offer_num=0) for one in handoffs],
        "packets": [NEWER.sub("", store.handoffs.packet(token, h.id).markdown) for h in handoffs],
        "evidence": [[f.id for f in store.work.people.evidence(token, one.id)] for one in handoffs],
        "sessions": [(one.id, one.title, one.closed, one.fact_count) for one in sessions],
        "canvases": [store.sessions.canvas(token, one.id).markdown for one in sessions],
        "found": {word: sorted(hit.fact.id for hit in hits) for word, hits in found.items()},
    }


def act(store, chance):
    """One random write, in either source. Many are refused, as they would be in life."""
    store.clock.now += 1000
    facts, handoffs, word = store.facts, store.handoffs, partial(chance.choice, WORDS)
    name = partial(chance.choice, NAMES)
    source = chance.choice(["shop", "shop", "lab"])
    sender, receiver = Caller(source, "codex"), Caller(source, "oncall")

    def pick(records):
        return chance.choice([one.id for one in records] or ["none"])

    def text():
        return f"{word()} {word()} {chance.randrange(4)}"

    one, other = (pick(facts.newest(ALICE, RETIRED_TOO)) for _ in range(2))
    session = pick(store.sessions.recent(sender))
    handoff = pick(card.handoff for card in handoffs.board(Caller(source), "1h", True).cards)

    def give_back():
        on = steps.accept(store, receiver, handoff).session_id
        result = add(store, receiver, text(), session_id=on)
        steps.give_back(store, receiver, handoff, result, chance.choice(["succeeded", "failed"]))

    weighted = {
        lambda: add(store, sender, text(), entities=[name()], tags=[word()]): 3,
        lambda: add(store, receiver, text(), session_id=session): 4,
        lambda: store.sessions.start_from_ticket(sender, text()): 1,
        lambda: store.sessions.start(sender, text(), parent_id=session): 0.5,
        lambda: store.sessions.close(sender, session, chance.random() < 0.7): 1,
        lambda: facts.edit(ALICE, one, Edit(text(), entities=[name()])): 2,
        lambda: facts.pin(ALICE, one): 0.5,
        lambda: facts.archive(ALICE, one): 0.5,
        lambda: facts.supersede(ALICE, one, other): 1,
        lambda: facts.delete(ALICE, one): 2,
        lambda: facts.restore(ALICE, pick(facts.search_bin(ALICE, ""))): 2,
        lambda: store.upkeep.purge.facts(ALICE, [one]): 0.5,
        lambda: facts.move(ALICE, one, chance.choice(["shop", "lab"])): 3,
        lambda: store.review.undo.revert_last(chance.choice([ALICE, receiver])): 1,
        lambda: store.graph.rename(ALICE, name(), chance.choice([name().upper(), text()[::-1]])): 1,
        lambda: store.graph.merge(ALICE, name(), name()): 0.3,
        lambda: store.graph.delete(sender, name()): 0.3,
        lambda: store.upkeep.sources.merge(ALICE, "lab", "shop"): 0.2,
        lambda: store.upkeep.sources.rename(ALICE, "shop", f"old-{store.clock.now}"): 0.1,
        lambda: handoffs.dispatch(sender, Brief(session, "oncall", text())): 2,
        lambda: steps.accept(store, receiver, handoff): 1,
        lambda: steps.heartbeat(store, receiver, handoff): 0.5,
        lambda: steps.ask(store, receiver, handoff, text()): 0.5,
        lambda: steps.release(store, sender, [handoff], text()): 0.5,
        lambda: steps.judge(store, sender, handoff, False, text(), send_back=True): 1,
        give_back: 2,
    }
    with suppress(InvalidInput, NotFound, Conflict):
        chance.choices(list(weighted), list(weighted.values()))[0]()


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 20))]
)
def test_the_replica_ends_equal_to_the_server(seed, store, mirror, wire, pull, token, tmp_path):
    chance, backups = random.Random(seed), []

    def restore():
        # A database cannot be restored in place.
        if backups and store.location == tmp_path / "memory.sqlite":
            restore_backup(store.location, chance.choice(backups), force=True)

    def disturb():
        roll = chance.random()
        if roll < 0.1:
            raise Unavailable("the connection was lost")
        if roll < 0.12:
            restore()
        elif roll < 0.5:
            act(store, chance)

    for turn in range(8):
        for _ in range(chance.randrange(40)):
            act(store, chance)
        if turn in (1, 4):
            backups.append(create_backup(store.location, tmp_path / "backups").destination)
        elif chance.random() < 0.2:
            restore()
        wire.before_each = disturb
        with suppress(Unavailable):
            pull(limit=chance.randint(1, 9), snapshot_limit=chance.randint(2, 9))
        if turn % 2:
            wire.before_each = lambda: None
            pull()
            assert seen(mirror, token) == seen(store, token)
            assert mirror.sources(ANYONE) in ([], ["shop"])
            assert mirror.facts.search_bin(ALICE, "") == []

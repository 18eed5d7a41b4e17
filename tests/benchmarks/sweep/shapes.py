"""A store with every awkward shape at once, written through the store's own calls over two years.

One source holds 60% of the facts and 499 share the rest. One entity is on half of all facts. There
are 10,000 sessions and 5,000 handoffs, with a session of 2% of the facts and a fact with 2,000
edits; a store of under 100,000 facts has these in proportion. A tenth of the facts are CJK, and
one in a thousand is 2 to 200 KB long.
"""

import random
from dataclasses import replace

import numpy as np

from aidememo_store.base.caller import Caller
from aidememo_store.base.settings import Settings
from aidememo_store.base.times import DAY, system_clock
from aidememo_store.memory.facts.values import Draft, Edit
from aidememo_store.search.meaning import vectors
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from aidememo_store.work.learning.values import Ending
from tests.benchmarks import prose
from tests.benchmarks.measuring import local_model, pieces
from tests.helpers import steps
from tests.helpers.history import record
from tests.helpers.support import Clock

SOURCE, HUB, AGENT, RECEIVER = "shop", "Redis", "codex", "oncall"
LONG_SESSION, EDITED = "The long migration", "Zebrafish: the fact that is always being edited"
_OTHER_SOURCES, _SESSIONS, _DIMENSIONS = 499, 10_000, 384
_TYPES = ["note"] * 12 + ["decision", "lesson", "error", "convention", "preference", "pattern"]
_ACTORS = AGENT, "claude", "gemini", "cursor"


def build(path, size, seed):
    clock = Clock(system_clock()() - 730 * DAY)
    with Store(path, Settings({"search": {"model": ""}}), clock=clock) as store:
        _Years(store, size, seed).write()
        give_vectors(store, seed)


class _Years:
    def __init__(self, store, size, seed):
        self.store, self.size, self.chance = store, size, random.Random(seed)
        self.texts = prose.facts(size, seed)
        self.share = min(size / 100_000, 1)
        self.sessions = int(_SESSIONS * self.share)
        self.agent = Caller(SOURCE, AGENT)
        self.long_session = store.sessions.start_from_ticket(self.agent, LONG_SESSION).session.id
        self.edited = store.facts.add(self.agent, Draft(EDITED, entities=[HUB])).receipts[0].id

    def write(self):
        sittings = list(enumerate(pieces(self.texts, self.size // self.sessions)))
        for some in pieces(sittings, 100):
            with self.store.facts.atomically():
                for number, texts in some:
                    self.store.clock.now += 730 * DAY // len(sittings)
                    self._sitting(number, texts)
        self._ending()

    def _sitting(self, number, texts):
        store, chance = self.store, self.chance
        source = SOURCE if number % 5 < 3 else f"project-{chance.randrange(_OTHER_SOURCES)}"
        writer = Caller(source, chance.choice(_ACTORS))
        session = store.sessions.start_from_ticket(writer, texts[0]).session.id
        drafts = [self._draft(text, source, session) for text in texts[1:]]
        ids = [receipt.id for receipt in store.facts.add_many(writer, drafts).receipts]
        for one, other in zip(drafts[:18:9], drafts[1::9], strict=False):
            if one.entities[0] != other.entities[-1]:
                store.graph.relate(writer, one.entities[0], "uses", other.entities[-1])
        if number % 5 == 0:
            store.facts.edit(self.agent, self.edited, Edit(f"{EDITED}, now {texts[0]}"))
        if number % 4 == 0 and ids[0] != ids[1]:
            store.facts.supersede(writer, *ids[:2])
        if number % 7 == 0:
            store.work.runs.start(writer, f"run-{number}", session_id=session, facts_used=ids[2:5])
            store.work.runs.finish(
                writer, f"run-{number}", Ending(chance.choice(["success", "failure"]))
            )
        if number % 100 == 0:
            store.facts.pin(writer, ids[5])
        if number % 50 == 0:
            store.facts.delete(writer, ids[6])
            store.facts.archive(writer, ids[7])
        if number % 3 == 0:
            record(store, writer, "ship", texts[0], files=[f"src/part{number % 40}/main.py"])
        if number % 2:
            self._hand_off(writer, session, texts[1])

    def _draft(self, text, source, session):
        chance = self.chance
        entities = [
            self._entity(),
            *([HUB] if source == SOURCE and chance.random() < 5 / 6 else []),
        ]
        roll = chance.random()
        if roll < 0.001:
            text = "\n".join(chance.choices(self.texts, k=int(30 * 100 ** chance.random())))
            text = text[:200_000]
        elif roll < 0.1:
            text = "".join(chr(0x4E00 + int(3000 * chance.random() ** 3)) for _ in range(30))
        elif roll < 0.15:
            text += f" Downtime was {chance.randint(2, 90)} minutes, for ${chance.randint(5, 900)}."
        is_long = source == SOURCE and chance.random() < 0.02 / 0.6
        return Draft(
            text,
            chance.choice(_TYPES),
            entities,
            [f"tag-{chance.randrange(50)}"] if chance.random() < 0.3 else [],
            session_id=self.long_session if is_long else session,
            title=f"About {text[:40]}" if chance.random() < 0.005 else None,
        )

    def _entity(self):
        return f"service-{int(self.size / 20 * self.chance.random() ** 3)}"

    def _hand_off(self, writer, session, focus):
        """A tenth stay pending, a tenth are held, and the rest come back."""
        handoffs, receiver = self.store.handoffs, replace(writer, actor_id=RECEIVER)
        sent = handoffs.dispatch(writer, Brief(session, RECEIVER, focus), limit=1).handoff.id
        if (roll := self.chance.random()) > 0.1:
            steps.accept(self.store, receiver, sent)
        if roll > 0.2:
            result = self.store.facts.add(receiver, Draft(f"Checked {sent}", session_id=session))
            outcome = "failed" if roll < 0.3 else "succeeded"
            steps.give_back(self.store, receiver, sent, result.receipts[0].id, outcome)

    def _ending(self):
        store = self.store
        store.facts.add(self.agent, Draft("Only mine: the staging notes", visibility="private"))
        store.work.people.cover(Caller(actor_id="alice", operator=True), RECEIVER)
        store.handoffs.dispatch(self.agent, Brief(self.long_session, RECEIVER, "Finish it"))
        store.activity.digests.refresh(Caller())


def give_vectors(store, seed):
    """Random ones cost a search what real ones do, and a million real ones take an hour."""
    model, chance = local_model()["AIDEMEMO_MODEL"], np.random.default_rng(seed)
    with store._db.read() as tx:
        lacking = vectors.lacking(tx, model, None)
    for nums in pieces(lacking, 20_000):
        with store._db.write() as tx:
            values = chance.standard_normal((len(nums), _DIMENSIONS), np.float32)
            vectors.save(tx, model, vectors.texts(tx, nums), values)

"""Two stores that sync, written to by several actors in several sources.

`world` holds the state, the `*_rules` modules write, and `invariants` checks after each step.
"""

from random import Random
from types import SimpleNamespace
from unittest import mock

from aidememo_store.base import ids
from aidememo_store.base.caller import Caller
from aidememo_store.base.times import HOUR
from tests.helpers.support import add
from tests.store.machine.exchange_rules import ExchangeRules
from tests.store.machine.fact_rules import FactRules
from tests.store.machine.graph_rules import GraphRules
from tests.store.machine.handoff_rules import HandoffRules
from tests.store.machine.invariants import Invariants
from tests.store.machine.oversight_rules import OversightRules
from tests.store.machine.site import ENTITIES, PROJECTS, by_export
from tests.store.machine.world import STEPS

OPENING = "add add add add dispatch dispatch accept accept give_back".split()  # noqa: SIM905


class Machine(FactRules, GraphRules, HandoffRules, OversightRules, ExchangeRules, Invariants):
    def begin(self, seed):
        """Both stores start with the same few records. Their clocks may be an hour apart."""
        first, second = self.sites
        self.dice = Random(seed)
        self._make_ids_repeatable(Random(seed))
        second.clock.now += self.dice.choice((0, 0, HOUR, -HOUR))
        self.log.append(f"B's clock is {second.clock.now - first.clock.now} ms ahead")
        for project in PROJECTS:
            founder = Caller(project, "founder")
            self.anchors[project] = add(first.store, founder, "Begun", entities=ENTITIES[:3])
        for name in OPENING:
            self.attempt(name, first)
        self.send(first, second, by_export)

    def _make_ids_repeatable(self, dice):
        """Ids break ties in a merge, so random ones would make a failure come and go."""
        chance = SimpleNamespace(randbits=dice.getrandbits, token_bytes=dice.randbytes)
        time = SimpleNamespace(time_ns=lambda: self.sites[0].clock.now * 1_000_000)
        self.cleanup.enter_context(mock.patch.multiple(ids, secrets=chance, time=time))

    def run(self, seed, steps):
        """Plays from some of the rules only, so that rare ones meet. The seed decides all."""
        dice = Random(seed)
        rules = dice.sample(sorted(STEPS), dice.randint(len(STEPS) // 4, len(STEPS)))
        self.begin(seed)
        self.all_hold()
        for name in dice.choices(rules, k=steps):
            self.play(name, dice.getrandbits(32))
            self.all_hold()

    def finish(self):
        """However a run ends, the stores must still come to agree."""
        self.play("settle", len(self.played))
        self.all_hold()

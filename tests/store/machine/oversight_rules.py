"""Undo, revert and the settling of conflicts."""

from aidememo_store.review.queues.values import Queue, RevertTarget
from tests.store.machine import snapshots
from tests.store.machine.model import words_in
from tests.store.machine.site import ACTORS, PERSON, by_export, by_sync
from tests.store.machine.world import REFUSALS, World, step

EVER = "2000-01-01"
MISCHIEF = """add repeat edit relabel correct supersede pin vote archive delete restore_version
    describe alias classify relate unrelate""".split()  # noqa: SIM905


class OversightRules(World):
    @step
    def undo(self, site):
        caller = PERSON if self.dice.random() < 0.3 else self.agent(site)[1]
        self.say([id_[-6:] for id_ in site.store.review.undo.revert_last(caller).fact_ids])

    @step
    def resolve(self, site):
        item = self.pick(
            i for i in site.store.review.queues.waiting(PERSON).items[Queue.CONFLICTS] if i.fact
        )
        fact, choice = item.fact, self.dice.choice(("as it is", "other side", "both"))
        self.say(fact.id[-6:], choice)
        before = {one.id for one in site.facts()}
        if choice == "both":
            site.store.review.queues.keep_both(PERSON, fact.id)
        else:
            site.store.review.queues.resolve(
                PERSON, fact.id, item.other_side.seq if choice[0] == "o" else None
            )
        holder = self.holder(site, fact)
        for split in (one for one in site.facts() if one.id not in before | {fact.id}):
            words = holder.words & words_in((split.content, split.entities, split.tags))
            self.model.note_fact(split.id, site.project_of(fact), holder.readers, words)

    @step
    def revert(self, site):
        """Afterwards the actor's words stand only in what the plan says that it keeps."""
        self.say(actor := self.dice.choice(ACTORS))
        plan = site.store.review.queues.revert(PERSON, RevertTarget(actor, since=EVER))
        kept = set(plan.fact_ids("leave"))
        for fact in site.facts():
            is_theirs = fact.actor_id == actor or actor in fact.editors
            if is_theirs and fact.id not in kept:
                theirs = words_in(fact.content) & self.model.written_by[actor]
                assert not theirs, f"{fact.id} still says {theirs}"
            assert actor not in [vote.voter for vote in site.store.work.votes.on(PERSON, fact.id)]

    @step
    def rampage(self, site):
        """A new actor does damage, here or in the other store. A revert puts all back as it was."""
        scene, way = self.dice.choice(self.sites), self.dice.choice((by_sync, by_export))
        if scene is not site:
            self.exchange_all(site, way)
        before, rogue = self.standing(site), f"rogue{len(self.log)}"
        self.acting = rogue
        try:
            names = self.dice.choices(MISCHIEF, k=self.dice.randint(1, 5))
            done = [name for name in names if self.attempt(name, scene)]
        finally:
            self.acting = None
        self.log.append(f"{site.name} reverts {rogue}")
        if scene is not site:
            self.say(way.__name__)
            self.send(scene, site, way)
        self.tick()
        try:
            site.store.review.queues.revert(PERSON, RevertTarget(rogue, since=EVER))
        except REFUSALS as refusal:
            self.say(refusal)
        snapshots.assert_same(before, self.standing(site), f"the revert of {done} left a trace")

    def standing(self, site):
        return snapshots.facts_of(site, private_too=True) | snapshots.graph_of(site)

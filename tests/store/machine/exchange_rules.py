"""Changes pass between the two stores, and leaks are purged."""

from collections import defaultdict

from tests.store.machine import snapshots
from tests.store.machine.model import words_in
from tests.store.machine.site import ENTITIES, PERSON, PROJECTS, by_branch, by_export, by_sync
from tests.store.machine.world import NothingToDo, World, step

ROUNDS = 4
_TO_FACTS = """edit edit relabel correct supersede supersede repeat share publish pin vote archive
    delete restore move undo undo merge_duplicates restore_version resolve resolve purge_fact"""
_TO_HANDOFFS = """accept give_back give_back complete decline ask_or_answer judge send_back
    release release reassign cancel"""
_TO_ENTITIES = """describe alias classify relate unrelate relabel rename_entity merge_entities
    delete_entity"""


class ExchangeRules(World):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.heard = defaultdict(set)
        """For each site, the passwords whose purge has reached it."""

    def send(self, origin, target, way):
        """Returns whether the target has changed."""
        self.tick()
        self.touch(target)
        head = target.store.changes.head()
        report = way(origin, target, self.folder, self.dice)
        target.sources.clear()
        assert not report.errors, report.problems
        target.finished |= origin.finished
        target.purged |= {one for one in origin.purged if way is by_export or not one.readers}
        news = self.heard[origin] - self.heard[target]
        if any("run 'aidememo purge'" in notice for notice in report.notices):
            for password in sorted(news):
                target.store.upkeep.purge.text(PERSON, password)
        self.heard[target] |= news
        # A store that has not heard of a purge may send a record that the purge never knew.
        target.gone -= self.heard[target] - self.heard[origin]
        target.gone |= news
        return target.store.changes.head() != head

    @step
    def sync(self, site):
        self.send(self.other(site), site, by_sync)

    @step
    def merge_branch(self, site):
        self.send(self.other(site), site, by_branch)

    @step
    def import_export(self, site):
        self.send(self.other(site), site, by_export)

    @step
    def settle(self, site):
        """Both stores take each other's changes until there are none, and must then agree."""
        way, other = self.dice.choice((by_sync, by_branch, by_export)), self.other(site)
        self.say(way.__name__)
        self.exchange_all(site, way)
        for one in self.sites:
            one.gone |= self.heard[one]
        private = {id_ for id_, fact in self.model.facts.items() if fact.readers}
        said = [
            snapshots.facts_of(one, way is by_export)
            | snapshots.graph_of(one)
            | snapshots.work_of(one, set() if way is by_export else private)
            for one in (site, other)
        ]
        snapshots.assert_same(*said, "the stores disagree")
        for one in self.sites:
            one.finished = {id_: v for id_, v in one.finished.items() if id_ not in self.reopened}
        self.reopened.clear()

    def clash(self, site, targets, writes):
        """Each store writes to the same records, unaware of the other. Then they settle."""
        self.contested = set(targets)
        for _ in range(self.dice.randint(1, 2)):
            for one in self.sites:
                for name in self.dice.choices(writes.split(), k=self.dice.randint(1, 4)):
                    self.attempt(name, one)
            self.attempt(self.dice.choice(("sync", "import_export")), self.dice.choice(self.sites))
        self.contested = set()
        self.attempt("settle", site)

    @step
    def clash_over_facts(self, site):
        first = self.pick_fact(site, current=True)
        peers = [f.id for f in site.facts() if f.circle == first.circle and f.id != first.id]
        self.clash(site, [first.id, *peers[:1]], _TO_FACTS)

    @step
    def clash_over_a_handoff(self, site):
        unfinished = [one for one in site.handoffs() if one.status != "completed"]
        chosen = unfinished if self.dice.random() < 0.7 else site.handoffs()
        self.clash(site, [self.pick(chosen).id], _TO_HANDOFFS)

    @step
    def clash_over_entities(self, site):
        self.clash(site, self.dice.sample(ENTITIES, 2), _TO_ENTITIES)

    def exchange_all(self, site, way):
        pairs = (self.other(site), site), (site, self.other(site))
        rounds = (sum(self.send(*pair, way) for pair in pairs) for _ in range(ROUNDS))
        assert not all(rounds), "the stores never stop changing each other"

    @step
    def rename_source(self, site):
        project = self.dice.choice(PROJECTS)
        self.say(old := site.source(project), new := f"{project}-{len(self.log)}")
        site.store.upkeep.sources.rename(PERSON, old, new)
        site.sources.clear()

    @step
    def purge_fact(self, site):
        fact = self.pick_fact(site, binned=self.dice.random() < 0.2)
        holder = self.holder(site, fact)
        site.store.upkeep.purge.facts(PERSON, [fact.id])
        site.purged.add(holder)
        holder.purged_words |= words_in(fact.content) - self.passwords()

    def passwords(self):
        return {self.password}.union(*self.heard.values())

    @step
    def purge_text(self, site):
        password = self.password
        if not site.store.upkeep.purge.find_text(PERSON, password).holders:
            raise NothingToDo
        self.say(password)
        leak = site.store.upkeep.purge.text(PERSON, password.title())
        for path in (self.folder / "shared").rglob("*.jsonl"):
            if password in words_in(path.read_text()):
                assert f"the file {path.resolve()}" in leak.out_of_reach
        self.heard[site].add(password)
        site.gone.add(password)
        self.password = self.model.word()

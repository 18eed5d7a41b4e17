"""The machine's state, and the frame in which each of its rules runs."""

from collections import Counter
from contextlib import ExitStack
from random import Random

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Conflict, InvalidInput, NotFound
from aidememo_store.base.times import SECOND
from tests.store.machine.model import EVERYWHERE, Model, words_in
from tests.store.machine.site import ACTORS, PERSON, PROJECTS, Site, close_handles

REFUSALS = Conflict, InvalidInput, NotFound
STEPS = {}


class NothingToDo(Exception):
    """The store has no record that the rule could act on."""


def step(write):
    """Makes a rule of a method that takes one of the two sites. Its choices come from the dice."""
    STEPS[write.__name__] = write
    return write


class World:
    def __init__(self, locations, folder, effects=None):
        self.anchors, self.model, self.folder = {}, Model(), folder
        self.sites = [
            Site(name, at, self.anchors) for name, at in zip("AB", locations, strict=True)
        ]
        self.cleanup = ExitStack()
        self.cleanup.callback(close_handles)
        for site in self.sites:
            self.cleanup.callback(site.store.close)
        self.effects = Counter() if effects is None else effects
        """How often each rule has done its write, rather than been refused."""
        self.played, self.log = [], []
        self.changed = []
        """The sites that the invariants have yet to look at."""
        self.dice, self.acting = Random(0), None
        self.contested = set()
        """The ids and names that rules prefer for now."""
        self.password = self.model.word()
        """It leaks into texts of every kind, until it is purged."""

    def teardown(self):
        self.cleanup.close()

    def play(self, name, seed):
        self.played.append((name, seed))
        self.dice = Random(f"{name} {seed}")
        self.attempt(name, self.dice.choice(self.sites))

    def attempt(self, name, site):
        """Whether the write was done. A refusal must change nothing."""
        self.tick()
        self.touch(site)
        self.log.append(f"{site.name} {name}")
        head = site.store.changes.head()
        try:
            STEPS[name](self, site)
        except (*REFUSALS, NothingToDo) as refusal:
            self.say(f"REFUSED {refusal}")
            assert site.store.changes.head() == head, f"{name} was refused, and yet wrote"
            return False
        self.effects[name] += 1
        return True

    def tick(self):
        for site in self.sites:
            site.clock.now += SECOND

    def touch(self, site):
        if site not in self.changed:
            self.changed.append(site)

    def say(self, *details):
        self.log[-1] += " " + " ".join(map(str, details))

    def other(self, site):
        return self.sites[site is self.sites[0]]

    def pick(self, records):
        """Mostly among the oldest and the newest, so that writes meet."""
        if not (records := list(records)):
            raise NothingToDo
        if contested := [one for one in records if getattr(one, "id", None) in self.contested]:
            return self.dice.choice(contested)
        return self.dice.choice(self.dice.choice((records[:2], records[-2:], records)))

    def pick_fact(self, site, current=False, binned=False):
        fact = self.pick(f for f in site.facts(binned) if not (current and f.retired))
        self.say(fact.id[-6:], repr(fact.content))
        return fact

    def agent(self, site, project=None, actor=None):
        """Its project, and an agent in it."""
        project = project if project in PROJECTS else self.dice.choice(PROJECTS)
        actor = self.acting or actor or self.dice.choice(ACTORS)
        self.say(f"as {actor}@{project}")
        return project, Caller(site.source(project), actor, bound=self.dice.random() < 0.2)

    def someone_for(self, site, fact):
        """Mostly an agent that may read the fact; else the person, or any agent."""
        chance = self.dice.random()
        if not self.acting and chance < 0.2:
            self.say("as alice")
            return PERSON
        if chance > 0.9:
            project, caller = self.agent(site)
        else:
            reader = self.dice.choice(fact.readers) if fact.readers else None
            project, caller = self.agent(site, site.project_of(fact), reader)
        if not self.holder(site, fact).admits(project, caller.actor_id):
            self.expect_not_found(site, caller, fact)
        return caller

    def expect_not_found(self, site, caller, fact):
        try:
            site.store.facts.get(caller, fact.id)
        except NotFound:
            return
        raise AssertionError(f"{caller} reaches {fact.id}")

    def holder(self, site, fact):
        """A fact that no rule added is a handoff's remark or a ticket, which a project reads."""
        if fact.id not in self.model.facts:
            assert site.project_of(fact) != EVERYWHERE, f"nobody published {fact.id}"
            self.model.note_fact(fact.id, site.project_of(fact), None, set())
        return self.model.facts[fact.id]

    def text(self, caller):
        """A sentence with a word of its own, and now and then the password."""
        sentence = f"{self.dice.choice(('Topic', 'The topic is', 'On topic'))} "
        sentence += self.model.word(caller.actor_id)
        if self.dice.random() < 0.15 and not self.acting:
            sentence += f" with {self.dice.choice((str.lower, str.upper))(self.password)}"
        self.say(repr(sentence))
        return sentence

    def project_text(self, caller, project):
        """One that everyone in the project may read."""
        self.model.note_in_project(project, text := self.text(caller))
        return text

    def wrote(self, site, fact, *texts):
        self.holder(site, fact).words |= words_in(texts)

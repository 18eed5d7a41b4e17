"""What the cases act on. A case names a thing as `{fact}`, and gets one that is ready for it."""

import itertools
import random
import re
from dataclasses import replace
from functools import cached_property

from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.values import Draft, Edit, FactFilter
from aidememo_store.repo.workspaces.values import Where
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from aidememo_store.work.tracking.values import FeatureChange
from tests.benchmarks import prose
from tests.benchmarks.sweep.commands import command
from tests.benchmarks.sweep.shapes import AGENT, EDITED, HUB, RECEIVER, SOURCE
from tests.helpers import maps, steps
from tests.helpers.servers import Server
from tests.helpers.support import add, exported, imported

NOTE = """Goal: Finish the migration
Decisions: none
Approvals: none
State: {}
Remaining:
- The rest
Files: none
Verify: make test"""


class World:
    """Each method makes or finds one thing. That is not timed."""

    def __init__(self, path, team, stack, seed):
        """`team` is another store of the same size, for a server to have."""
        self.path, self.folder, self._team, self._stack = path, path.parent, team, stack
        self.store, folder = stack.enter_context(Store(path)), path.parent
        self.me, self.receiver = Caller(SOURCE, AGENT), Caller(SOURCE, RECEIVER)
        self.operator = replace(self.me, operator=True)
        self.repository = maps.shop_at(folder / "shop")
        self.map = maps.Mapper(self.store, self.repository, self.me)
        self.map.add()
        stored = [fact.content[:200] for fact in self.store.facts.newest(self.me, limit=600)]
        self._queries = itertools.cycle(prose.queries(stored, 300, seed))
        self._chance, self._count, self._made = random.Random(seed), itertools.count(), {}

    def fill(self, template):
        """Text, or lists and dictionaries of it. A name means one thing throughout a case."""
        self._made = {}
        return self._filled(template)

    def _filled(self, value):
        if isinstance(value, dict):
            return {key: self._filled(one) for key, one in value.items()}
        if isinstance(value, list):
            return [self._filled(one) for one in value]
        if callable(value):
            return value(self)
        if isinstance(value, str):
            return re.sub(r"\{(\w+)\}", lambda found: self[found[1]], value)
        return value

    def __getitem__(self, name):
        if name not in self._made:
            thing = getattr(self, name.removesuffix("2"))
            self._made[name] = str(thing() if callable(thing) else thing)
        return self._made[name]

    def name(self):
        return f"n{self._chance.getrandbits(40):x}"

    def text(self):
        return f"{self._chance.choice(prose.bullets())} ({self.name()})"

    def query(self):
        return next(self._queries)

    def fact(self):
        return add(self.store, self.me, self.text(), entities=[HUB])

    @cached_property
    def edited(self):
        return self.store.search.find(self.me, EDITED, keywords_only=True).hits[0].fact.id

    def old_version(self):
        return self._chance.choice(self.store.facts.history(self.me, self.edited)[:20]).seq

    def archived(self):
        return self.store.facts.archive(self.me, self.fact()).id

    def binned(self):
        return self.store.facts.delete(self.me, self.fact()).fact.id

    def private(self):
        return add(self.store, self.me, self.text(), visibility="private")

    def voted(self):
        self.store.work.votes.cast(self.me, fact := self.fact(), True)
        return fact

    def capsule(self):
        return self.store.facts.newest(self.me, FactFilter(capsules=True), 1)[0].id

    def entity(self):
        add(self.store, self.me, self.text(), entities=[name := self.name()])
        return name

    def lone_entity(self):
        self.store.graph.add(self.me, name := self.name())
        return name

    def deleted_entity(self):
        self.store.graph.delete(self.me, name := self.lone_entity())
        return name

    def related(self):
        self.store.graph.relate(self.me, HUB, "uses", name := self.entity())
        return name

    def source(self):
        self.store.facts.add(Caller(name := self.name()), Draft(self.text()))
        return name

    @cached_property
    def long_session(self):
        sent = self.store.handoffs.outbox(self.me, limit=1000)
        return next(one.session_id for one in sent if one.brief.focus == "Finish it")

    def session(self):
        return self.store.sessions.start_from_ticket(self.me, self.text()).session.id

    def _send(self, sender, recipient):
        brief = Brief(self.long_session, recipient.actor_id, self.text())
        return self.store.handoffs.dispatch(sender, brief).handoff.id

    def pending(self):
        return self._send(self.receiver, self.me)

    def held(self):
        return steps.accept(self.store, self.me, self.pending()).id

    def evidence(self):
        """For the handoff that the case has named before it."""
        return add(self.store, self.me, self.text(), session_id=self.long_session)

    def sent(self):
        return self._send(self.me, self.receiver)

    def taken(self):
        return steps.accept(self.store, self.receiver, self.sent()).id

    def asked(self):
        return steps.ask(self.store, self.receiver, self.taken(), self.text()).id

    def returned(self):
        taken = self.taken()
        result = add(self.store, self.receiver, self.text(), session_id=self.long_session)
        return steps.give_back(self.store, self.receiver, taken, result, "succeeded").id

    def rejected(self):
        return steps.judge(self.store, self.me, self.returned(), False, "Not yet").id

    def feature(self):
        change = FeatureChange(
            description=self.text(), test_steps=["It works"], results=[("1", "pass")]
        )
        self.store.work.features.create(self.me, name := self.name(), change, self.long_session)
        return name

    def leaked(self):
        add(self.store, self.me, f"The password is {self['name']}")
        return self["name"]

    def mistyped(self):
        return add(self.store, self.me, f"We decided on {self.name()}", fact_type="note")

    def change(self):
        self.fact()
        return self.store.changes.head()

    def curated(self):
        return self.store.review.curation.merge(self.operator, self.fact(), self.fact()).num

    def in_conflict(self):
        writer = Caller(self.name(), AGENT)
        fact = add(self.store, writer, self.text())
        with Store(self.place()) as other:
            imported(other, exported(self.store, writer))
            for store in (self.store, other):
                store.facts.edit(writer, fact, Edit(self.text()))
            imported(self.store, exported(other))
        return fact

    def pattern(self):
        for _ in range(3):
            command("activity", "record", "approval", "--tool", self["name"])
        return command("activity", "patterns").split()[0]

    def workspace(self):
        command("activity", "workspace", "add", str(self.repository))
        return self.repository

    def saved(self):
        self.store.search.saved.save(self.me, name := self.name(), self.query())
        return name

    def agent(self):
        command("agent", "add", name := self.name(), "--type", "codex")
        return name

    def project(self):
        command("project", "create", name := self.name(), "--path", str(self.path))
        return name

    def run(self):
        self.store.work.runs.start(self.me, name := self.name(), facts_used=[self.fact()])
        return name

    def topic(self):
        for _ in range(2):
            self.store.repo.notes.save(self.me, Where(self.repository), self["name"], self.note())
        return self["name"]

    def removed_topic(self):
        command("handoff", "note", "remove", topic := self.topic())
        return topic

    def note(self):
        return NOTE.format(self.name())

    def entry(self):
        self.map.add(name := f"cart/{self.name()}")
        return name

    def entry_text(self):
        return maps.entry(f"cart/{self['name']}")

    def branch(self):
        self.map.git("branch", name := self.name())
        self.map.add(f"cart/{name}", branch=name)
        return name

    def conflicted(self):
        """A branch whose `cart/total` differs from one that the base has changed since."""
        self.map.git("branch", name := self.name())
        self.map.edit("Expect: ", f"Expect: {name}. ", branch=name)
        self.map.edit("Expect: ", f"Expect: {self.name()}. ")
        self.map.promote(name, force=True, offline=True)
        return name

    def resolution(self):
        return self.map.get("cart/total").document

    def revision(self):
        return self.map.history("cart/total")[-1].id

    def place(self):
        """A path that nothing has yet."""
        return self.folder / self.name()

    def _file(self, text):
        (path := self.place()).write_text(text, encoding="utf-8")
        return path

    def note_file(self):
        return self._file(self.note())

    def entry_file(self):
        return self._file(self.entry_text())

    def wiki(self):
        pages = {f"{self.name()}.md": f"## Decision\n\n{self.text()} [[{HUB}]]" for _ in range(20)}
        maps.write(folder := self.place(), pages)
        return folder

    def _elsewhere(self):
        """A store with a hundred facts that this one lacks."""
        other = self._stack.enter_context(Store(self.place()))
        other.facts.add_many(self.me, [Draft(self.text(), entities=[HUB]) for _ in range(100)])
        return other

    def exported(self):
        return self._file(exported(self._elsewhere()).decode())

    def pushed(self):
        self._elsewhere().transfer.branches.push(self.me, folder := self.place(), self.name())
        return folder

    def backup(self):
        command("backup", "create", str(folder := self.place()))
        return next(folder.iterdir())

    @cached_property
    def small_source(self):
        with Store(self._team) as team:
            return max(team.sources(Caller()), key=lambda name: name.startswith("project"))

    @cached_property
    def url(self):
        bindings = {self.token: (self.small_source, RECEIVER)}
        return self._stack.enter_context(Server(self._team, bindings)).url

    @cached_property
    def admin_url(self):
        flags = "--auth-token", self.token
        return self._stack.enter_context(Server(self._elsewhere().location, flags=flags)).url

    token = "token"

    def profile(self):
        login = "--token", self.token, "--project-id", self.small_source
        command("auth", "login", self.url, "--profile", name := self.name(), *login)
        return name

    def replica(self):
        where = "--remote-profile", self.profile(), "--replica-path", str(path := self.place())
        command("replica", "pull", *where)
        return path

    def team_fact(self):
        with Store(self._team) as team:
            return team.facts.newest(Caller(self.small_source), limit=1)[0].id

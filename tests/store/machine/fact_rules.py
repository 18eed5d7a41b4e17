"""Writes to facts."""

from aidememo_store.memory.facts.values import Draft, Edit
from tests.store.machine.model import EVERYWHERE, words_in
from tests.store.machine.site import ACTORS, ENTITIES, PERSON, PROJECTS
from tests.store.machine.world import World, step


class FactRules(World):
    @step
    def add(self, site):
        project, caller = self.agent(site)
        friend = self.dice.choice([actor for actor in ACTORS if actor != caller.actor_id])
        audience, readers = self.dice.choice(
            [
                *[({}, None)] * 3,
                ({"visibility": "global"}, None),
                ({"visibility": "private"}, frozenset([caller.actor_id])),
                ({"shared_with": [friend]}, frozenset([caller.actor_id, friend])),
            ]
        )
        own_entity = [self.model.word()] * (self.dice.random() < 0.3)
        sessions = [one.id for one in site.store.sessions.recent(caller)]
        draft = Draft(
            self.text(caller),
            self.dice.choice(("decision", "lesson", "note")),
            [*self.dice.sample(ENTITIES, self.dice.randint(0, 2)), *own_entity],
            [self.model.word()] * (self.dice.random() < 0.3),
            session_id=self.dice.choice([None, *sorted(sessions)]),
            **audience,
        )
        [receipt] = site.store.remember(caller, draft).receipts
        self.say(receipt.id[-6:], audience, draft.entities)
        self.model.note_fact(receipt.id, project, readers, words_in(draft))

    @step
    def repeat(self, site):
        fact = self.pick_fact(site, current=True)
        holder, project = self.holder(site, fact), site.project_of(fact)
        if holder.readers or project == EVERYWHERE:
            return self.add_again_as_author(site, fact)
        _, caller = self.agent(site, project)
        [receipt] = site.store.remember(caller, Draft(fact.content)).receipts
        return self.model.note_fact(receipt.id, project, None, words_in(fact.content))

    def add_again_as_author(self, site, fact):
        """The same text, for its writer alone."""
        reader = fact.readers[0] if fact.readers else None
        project, caller = self.agent(site, site.project_of(fact), reader)
        [receipt] = site.store.remember(caller, Draft(fact.content, visibility="private")).receipts
        readers = frozenset([caller.actor_id])
        self.model.note_fact(receipt.id, project, readers, words_in(fact.content))

    @step
    def edit(self, site):
        caller = self.someone_for(site, fact := self.pick_fact(site))
        site.store.facts.edit(caller, fact.id, Edit(text := self.text(caller)))
        self.wrote(site, fact, text)

    @step
    def relabel(self, site):
        caller = self.someone_for(site, fact := self.pick_fact(site))
        edit = self.dice.choice(
            (
                Edit(fact_type=self.dice.choice(("decision", "pattern", "error"))),
                Edit(tags=[*fact.tags[1:], self.model.word(caller.actor_id)]),
                Edit(entities=[*list(fact.entities)[1:], self.dice.choice(ENTITIES)]),
            )
        )
        self.say(edit.fact_type or edit.tags or edit.entities)
        site.store.facts.edit(caller, fact.id, edit)
        self.wrote(site, fact, edit.tags)

    @step
    def restore_version(self, site):
        caller = self.someone_for(site, fact := self.pick_fact(site))
        version = self.pick(site.store.facts.history(caller, fact.id))
        site.store.facts.restore_version(caller, fact.id, version.seq)

    @step
    def merge_duplicates(self, site):
        loser = self.pick_fact(site, current=True)
        keeper = self.pick(f for f in site.facts() if f.circle == loser.circle and f != loser)
        self.say("into", keeper.id[-6:])
        site.store.review.curation.merge(PERSON, keeper.id, loser.id)
        self.wrote(site, keeper, self.holder(site, loser).words - words_in(loser.content))

    @step
    def correct(self, site):
        """The correction says nothing of its readers, so it has those of the old fact."""
        caller = self.someone_for(site, old := self.pick_fact(site, current=True))
        added = site.store.remember(caller, Draft(text := self.text(caller)), supersedes=old.id)
        self.say(added.receipts[0].id[-6:])
        words = words_in((text, old.entities, old.tags))
        readers = self.holder(site, old).readers
        self.model.note_fact(added.receipts[0].id, site.project_of(old), readers, words)

    @step
    def supersede(self, site):
        caller = self.someone_for(site, old := self.pick_fact(site, current=True))
        peers = (f for f in site.facts() if f.source_id == old.source_id and not f.retired)
        new = self.pick(fact for fact in peers if fact.id != old.id)
        self.say("by", new.id[-6:])
        site.store.facts.supersede(caller, old.id, new.id)
        if self.holder(site, old).readers == self.holder(site, new).readers:
            self.wrote(site, new, old.entities, old.tags)

    @step
    def share(self, site):
        old = self.pick(fact for fact in site.facts() if fact.readers and not fact.retired)
        caller, friend = self.someone_for(site, old), self.dice.choice((None, *ACTORS))
        wanted = {"shared_with": [friend]} if friend else {"visibility": "source"}
        self.say(old.id[-6:], wanted)
        new = site.store.review.publishing.share(caller, old.id, **wanted).fact
        self.say(new.id[-6:])
        readers = self.holder(site, old).readers | {friend} if friend else None
        words = words_in((old.content, old.entities, old.tags))
        self.model.note_fact(new.id, site.project_of(old), readers, words)

    @step
    def publish(self, site):
        old = self.pick_fact(site, current=True)
        if site.project_of(old) == EVERYWHERE:
            site.store.review.publishing.share(PERSON, old.id, "source")
        else:
            new = site.store.review.publishing.approve(PERSON, old.id)
            self.say(new.id[-6:])
            self.model.note_fact(new.id, EVERYWHERE, None, words_in((old.content, old.tags)))

    @step
    def pin(self, site):
        fact = self.pick_fact(site)
        site.store.facts.pin(self.someone_for(site, fact), fact.id, not fact.pinned)

    @step
    def vote(self, site):
        caller = self.someone_for(site, fact := self.pick_fact(site, current=True))
        helpful, reason = self.dice.random() < 0.5, self.text(caller)
        site.store.work.votes.cast(caller, fact.id, helpful, reason=reason)
        if site.project_of(fact) == EVERYWHERE and not caller.operator:
            self.model.note_in_project(site.project_of(caller), reason)
        else:
            self.wrote(site, fact, reason)

    @step
    def archive(self, site):
        fact = self.pick_fact(site)
        site.store.facts.archive(self.someone_for(site, fact), fact.id, not fact.archived_at)

    @step
    def delete(self, site):
        fact = self.pick_fact(site)
        site.store.facts.delete(self.someone_for(site, fact), fact.id)

    @step
    def restore(self, site):
        site.store.facts.restore(PERSON, self.pick_fact(site, binned=True).id)

    @step
    def move(self, site):
        fact = self.pick_fact(site)
        project = self.dice.choice([one for one in PROJECTS if one != site.project_of(fact)])
        holder = self.holder(site, fact)
        site.store.facts.move(PERSON, fact.id, site.source(project))
        holder.projects.add(project)

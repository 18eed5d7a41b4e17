"""Writes to entities, relations, notes and progress."""

from aidememo_store.activity.digests.values import EventReport
from aidememo_store.repo.workspaces.values import Where
from aidememo_store.work.tracking.values import ProgressChange
from tests.store.machine.site import ENTITIES, PERSON
from tests.store.machine.world import World, step


class GraphRules(World):
    def entity(self):
        self.say(name := self.dice.choice(sorted(self.contested & {*ENTITIES}) or ENTITIES))
        return name

    @step
    def describe(self, site):
        project, caller = self.agent(site)
        site.store.graph.describe(caller, self.entity(), summary=self.project_text(caller, project))

    @step
    def alias(self, site):
        project, caller = self.agent(site)
        self.model.note_in_project(project, alias := self.model.word(caller.actor_id))
        self.say(alias)
        site.store.graph.alias(caller, self.entity(), alias)

    @step
    def classify(self, site):
        project, caller = self.agent(site)
        self.model.note_in_project(project, tag := self.model.word(caller.actor_id))
        kind = self.dice.choice(("service", "tool"))
        site.store.graph.describe(caller, self.entity(), entity_type=kind, tags=[tag])

    @step
    def relate(self, site):
        project, caller = self.agent(site)
        ends = self.entity(), "uses", self.entity()
        site.store.graph.relate(caller, *ends, [self.project_text(caller, project)])

    @step
    def unrelate(self, site):
        edges = site.store.graph.whole(PERSON, 100).edges
        edge = self.pick(sorted(edges, key=lambda one: (one.relation, one.source_id)))
        self.say(*edge.relation)
        site.store.graph.unrelate(self.agent(site, site.project_of(edge))[1], *edge.relation)

    @step
    def rename_entity(self, site):
        site.store.graph.rename(PERSON, name := self.entity(), f"{name} {len(self.log)}")

    @step
    def merge_entities(self, site):
        site.store.graph.merge(PERSON, self.entity(), self.entity())

    @step
    def delete_entity(self, site):
        if site.store.graph.knows(PERSON, name := self.entity()):
            site.store.graph.delete(PERSON, name)
        else:
            site.store.graph.restore(PERSON, name)

    @step
    def save_note(self, site):
        project, caller = self.agent(site)
        site.store.repo.notes.save(
            caller, Where(repo="repo"), "topic", self.project_text(caller, project)
        )

    @step
    def track(self, site):
        project, caller = self.agent(site)
        change = ProgressChange(summary=self.project_text(caller, project))
        site.store.work.checkpoints.create(caller, f"work {len(self.log)}", change)

    @step
    def ship(self, site):
        project, caller = self.agent(site)
        site.store.activity.digests.record(
            caller, EventReport("ship", message=self.project_text(caller, project))
        )
        site.store.activity.digests.refresh(caller)

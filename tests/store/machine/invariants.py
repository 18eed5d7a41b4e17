"""What must hold after every step."""

from itertools import cycle, product

from aidememo_store.base.caller import Caller
from tests.store.machine.model import EVERYWHERE, words_in
from tests.store.machine.reading import reads
from tests.store.machine.site import ACTORS, EVERY_FACT, PERSON, PROJECTS
from tests.store.machine.world import REFUSALS, World

READERS = [
    *product(PROJECTS, ACTORS, [False]),
    *product(PROJECTS, ACTORS[:2], [True]),
    (PROJECTS[0], None, False),
    (None, ACTORS[2], False),
]
"""A project, an actor, and whether a token binds them."""


class Invariants(World):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._turns = cycle(READERS)

    def all_hold(self):
        """Every reader lists the facts. One of them, in turn, reads in every other way too."""
        sites, self.changed = self.changed, []
        try:
            for site in sites:
                self.each_reader_lists_what_it_may(site)
                self.nobody_reads_what_they_may_not(site, *next(self._turns))
                self.a_purged_text_is_in_no_file(site)
                self.every_chain_ends_in_a_current_fact(site)
                self.finished_work_stays_finished(site)
                self.the_store_is_sound(site)
        except AssertionError as error:
            error.add_note(f"in store {site.name}")
            raise

    def each_reader_lists_what_it_may(self, site):
        facts = [(fact, site.project_of(fact), self.holder(site, fact)) for fact in site.facts()]
        for project, actor in product(PROJECTS, ACTORS):
            listed = site.store.facts.newest(Caller(site.source(project), actor), EVERY_FACT)
            allowed = {
                fact.id
                for fact, home, holder in facts
                if home in (project, EVERYWHERE) and holder.admits(project, actor)
            }
            seen = {fact.id for fact in listed} - {*self.anchors.values()}
            assert seen == allowed, f"{actor}@{project} lists wrongly: {seen ^ allowed}"

    def nobody_reads_what_they_may_not(self, site, project, actor, bound):
        caller = Caller(project and site.source(project), actor, bound=bound)
        allowed = self.model.readable(project, actor)
        hidden = sorted(set().union(*self.model.written_by.values()) - allowed)[-2:]
        fact_ids = [fact.id for fact in (*site.facts(), *site.facts(binned=True))]
        for read in reads(site.store, caller, fact_ids, site.handoffs()[-3:], hidden):
            try:
                reply = read()
            except REFUSALS as refusal:
                reply = str(refusal)
            leaked = words_in(reply) - allowed
            name = getattr(read, "func", read).__qualname__
            assert not leaked, f"{actor}@{project} (bound: {bound}) reads {leaked} by {name}"

    def a_purged_text_is_in_no_file(self, site):
        said = (word for fact in site.purged for word in fact.purged_words)
        gone = site.gone | {word for word in said if len(self.model.holders_of(word)) == 1}
        left = gone and gone & site.words_in_files()
        assert not left, f"{left} is purged, but still in a file"

    def every_chain_ends_in_a_current_fact(self, site):
        links = site.links()
        for first in site.facts():
            chain = [first.id]
            while successor := links[chain[-1]].superseded_by:
                assert successor not in chain, f"a cycle of successors: {chain}"
                assert successor in links, f"a successor is missing: {chain}"
                chain.append(successor)
            assert not links[chain[-1]].is_removed, f"a dead end: {chain}"

    def finished_work_stays_finished(self, site):
        for handoff in site.handoffs():
            is_done = handoff.status == "completed" and not handoff.ended_as
            if handoff.id in site.finished and handoff.id not in self.reopened:
                assert is_done, f"{handoff.id} is {handoff.state} again"
                has_result = handoff.outcome == "succeeded" and handoff.result_fact_id
                assert has_result or not site.finished[handoff.id], f"{handoff.id} lost its result"
            if is_done:
                site.finished[handoff.id] = handoff.outcome == "succeeded"

    def the_store_is_sound(self, site):
        damage = site.store.upkeep.integrity.verify(PERSON)
        assert not damage, f"damage: {damage}"

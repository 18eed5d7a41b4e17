"""Each step of a handoff."""

from dataclasses import replace

from aidememo_store.memory.facts.values import Draft
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.store.machine.model import words_in
from tests.store.machine.site import ACTORS, PERSON
from tests.store.machine.world import World, step

OPEN = "pending", "accepted", "failed"
HELD = "accepted", "failed"


class HandoffRules(World):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.reopened = set()
        """The finished handoffs that someone has offered again since the stores last agreed."""

    def handoff(self, site, side, *states):
        """A handoff in one of these states, its project, and the agent at one end of it."""
        handoff = self.pick(one for one in site.handoffs() if one.state in states)
        self.say(handoff.id[-6:], handoff.state)
        if side == "from_actor" and self.dice.random() < 0.3:
            return handoff, site.project_of(handoff), PERSON
        return handoff, *self.agent(site, site.project_of(handoff), getattr(handoff, side))

    def reopen(self, handoff):
        if handoff.status == "completed":
            self.reopened.add(handoff.id)

    @step
    def dispatch(self, site):
        project, caller = self.agent(site)
        session = site.store.sessions.start(caller, self.project_text(caller, project)).session
        brief = Brief(session.id, self.dice.choice(ACTORS), self.project_text(caller, project))
        self.say(site.store.handoffs.dispatch(caller, brief).handoff.id[-6:])

    @step
    def accept(self, site):
        handoff, _, caller = self.handoff(site, "to_actor", "pending", "failed")
        steps.accept(site.store, caller, handoff.id, f"claim-{len(self.log)}")

    @step
    def heartbeat(self, site):
        handoff, _, caller = self.handoff(site, "to_actor", *HELD)
        steps.heartbeat(site.store, caller, handoff.id, handoff.claim_id)

    @step
    def give_back(self, site):
        handoff, project, caller = self.handoff(site, "to_actor", *HELD)
        is_private = self.dice.random() < 0.2
        draft = Draft(self.text(caller), session_id=handoff.session_id)
        draft.visibility = "private" if is_private else None
        outcome = self.dice.choice(("succeeded", "succeeded", "failed"))
        with site.store.facts.atomically():
            [result] = site.store.remember(caller, draft).receipts
            steps.give_back(site.store, caller, handoff.id, result.id, outcome, handoff.claim_id)
        self.say(outcome, result.id[-6:], draft.visibility)
        readers = frozenset([caller.actor_id]) if is_private else None
        self.model.note_fact(result.id, project, readers, words_in(draft))

    @step
    def complete(self, site):
        handoff, _, caller = self.handoff(site, "to_actor", *HELD)
        steps.complete(site.store, caller, handoff.id, handoff.claim_id)

    @step
    def decline(self, site):
        handoff, project, caller = self.handoff(site, "to_actor", *OPEN)
        reason = self.project_text(caller, project)
        steps.decline(site.store, caller, handoff.id, reason, handoff.claim_id)
        self.note_remarks(site, reason)

    @step
    def ask_or_answer(self, site):
        handoff, project, caller = self.handoff(site, "to_actor", *OPEN)
        text = self.project_text(caller, project)
        if handoff.has_question:
            steps.answer(site.store, PERSON, handoff.id, text)
        else:
            steps.ask(site.store, caller, handoff.id, text)
        self.note_remarks(site, text)

    @step
    def judge(self, site):
        handoff, project, caller = self.handoff(site, "from_actor", "returned", "approved")
        self.say(approved := self.dice.random() < 0.6)
        reason = self.project_text(caller, project)
        steps.judge(site.store, caller, handoff.id, approved, reason)
        self.note_remarks(site, reason)

    @step
    def send_back(self, site):
        handoff, _, caller = self.handoff(site, "from_actor", "rejected")
        steps.send_back(site.store, caller, handoff.id)
        self.reopen(handoff)

    @step
    def release(self, site):
        handoff, _, caller = self.handoff(site, "from_actor", *HELD)
        steps.release(site.store, caller, [handoff.id])

    @step
    def reassign(self, site):
        handoff, _, caller = self.handoff(site, "from_actor", *OPEN, "declined", "rejected")
        steps.reassign(site.store, caller, [handoff.id], self.dice.choice(ACTORS))
        self.reopen(handoff)

    @step
    def cancel(self, site):
        handoff, _, caller = self.handoff(site, "from_actor", *OPEN, "declined")
        steps.cancel(site.store, caller, [handoff.id])

    @step
    def prioritize(self, site):
        side = self.dice.choice(("from_actor", "to_actor"))
        handoff, _, caller = self.handoff(site, side, *OPEN)
        priority = self.dice.choice(("urgent", "high", "low"))
        steps.take(site.store, caller, handoff.id, "prioritize", priority=priority)

    @step
    def take_a_step_and_undo_it(self, site):
        before, *_ = self.handoff(site, "from_actor", *OPEN)
        action = self.dice.choice(("cancel", "accept" if before.state == "pending" else "release"))
        taken = steps.take(site.store, PERSON, before.id, action).taken
        site.store.review.undo.revert_step(PERSON, taken)
        after = site.store.handoffs.get(PERSON, before.id)
        assert replace(after, revision=before.revision, changed_by=before.changed_by) == before

    @step
    def close_session(self, site):
        _, caller = self.agent(site)
        session_id = self.pick(sorted(one.id for one in site.store.sessions.recent(caller)))
        self.say(session_id[-6:], closed := self.dice.random() < 0.6)
        site.store.sessions.close(caller, session_id, closed)

    def note_remarks(self, site, text):
        """A remark is a fact of its project, and takes its words along when it is moved."""
        for fact in site.facts():
            if text in fact.content:
                self.wrote(site, fact, text)

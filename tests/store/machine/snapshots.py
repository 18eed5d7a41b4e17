"""What a store says, in a form that can be compared with another store or another moment."""

from aidememo_store.base.caller import Caller
from tests.store.machine.site import EVERY_FACT, PERSON, PROJECTS

_HANDOFF = "id", "source_id", "status", "ended_as", "to_actor", "focus", "claim_id", "outcome"
_VERDICT = "verdict", "judged_by"


def facts_of(site, private_too):
    """By their texts, since an import makes one fact of two that say the same."""
    facts = {fact.id: fact for fact in site.facts()}

    def said(fact):
        successor = facts.get(fact.superseded_by)
        labels = tuple(sorted(fact.entities)), tuple(sorted(fact.tags)), fact.fact_type.value
        fate = fact.current, successor and successor.content, bool(fact.archived_at), fact.pinned
        votes = fact.helpful, fact.harmful
        return "fact", fact.content, fact.source_id, fact.readers, labels, fate, votes

    return {said(fact) for fact in facts.values() if private_too or not fact.readers}


def graph_of(site):
    """As each project sees it. An entity of which nothing is said or known is left out."""
    said = set()
    for project in PROJECTS:
        caller = Caller(site.source(project))
        graph = site.store.graph.whole(caller, 1000)
        said.update(("relation", project, *relation) for relation in graph.relations)
        for name in (one.name for one in graph.entities):
            one = site.store.graph.get(caller, name)
            details = one.summary, tuple(sorted(one.aliases)), tuple(sorted(one.tags))
            if any(details) or site.store.facts.count(caller, EVERY_FACT._replace(entity=name)):
                said.add(("entity", project, name, one.entity_type, *details))
    return said


def work_of(site, unknown):
    """A verdict lapses when its result changes, so it is left out where the result is `unknown`."""

    def said(handoff):
        judged = () if handoff.result_fact_id in unknown else _VERDICT
        return "handoff", *(getattr(handoff, name) for name in (*_HANDOFF, *judged))

    sessions = site.store.sessions.recent(PERSON, 1000)
    return {
        *(("session", one.id, one.source_id, one.title, one.closed) for one in sessions),
        *map(said, site.handoffs()),
    }


def assert_same(first, second, what):
    only = sorted(map(str, first - second)), sorted(map(str, second - first))
    assert first == second, "\n".join([what, *only[0], "  against", *only[1]])

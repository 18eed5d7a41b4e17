"""Who reads a fact, and the votes and the decay behind its rank."""

from textual.content import Content

from aidememo_store.base.ids import HANDOFF_PREFIX, short_id
from aidememo_store.memory.facts.audience import Visibility
from aidememo_store.memory.facts.values import Fact
from aidememo_store.work.learning.values import CARRIED, Vote
from aidememo_tui import look
from aidememo_tui.seat import Seat

_VOTES_SHOWN = 20


def audience(fact: Fact) -> str:
    if fact.readers:
        return f"only {', '.join(fact.readers)}"
    if fact.visibility is Visibility.GLOBAL:
        return "every source"
    return f"everyone in {fact.source_id or 'its source'}"


def run_name(run_id: str) -> str:
    handoff_id, _, attempt = run_id.rpartition("/")
    if run_id.startswith(HANDOFF_PREFIX) and handoff_id:
        return f"try {attempt} of handoff …{short_id(handoff_id)}"
    return run_id


def votes(seat: Seat, fact: Fact) -> list[tuple[Content, Content]]:
    """Nothing for a fact that has neither votes nor decay."""
    entries = []
    if fact.helpful or fact.harmful:
        effect = (
            "higher" if fact.effectiveness > 0 else "lower" if fact.effectiveness else "as it did"
        )
        entries.append(
            (look.muted("Votes"), Content(f"{look.standing(fact)}, so it ranks {effect}"))
        )
    if fact.decay:
        text = (
            f"{fact.decay_score:.1f} from going unused, so it ranks lower until an agent is told it"
        )
        entries.append((look.muted("Decay"), Content(text)))
    if fact.helpful or fact.harmful:
        cast = seat.store.work.votes.on(seat.caller, fact.id, _VOTES_SHOWN + 1)
        entries += [
            (look.muted(look.moment(v.at, seat.zone)), _vote(v)) for v in cast[:_VOTES_SHOWN]
        ]
        if len(cast) > _VOTES_SHOWN:
            entries.append((Content(), look.muted(f"Only the latest {_VOTES_SHOWN} are listed.")))
    return entries


def _vote(vote: Vote) -> Content:
    if vote.voter == CARRIED:
        return look.muted(f"{vote.helpful:,} helpful and {vote.harmful:,} harmful, carried over")
    line = Content.assemble(
        ("▲ helpful", "$text-success") if vote.helpful else ("▼ harmful", "$text-error"),
        (" by ", look.MUTED),
        look.line(vote.voter),
        Content.assemble((" in ", look.MUTED), look.line(run_name(vote.run_id)))
        if vote.run_id
        else "",
    )
    return look.stack([line, look.passage(vote.reason, "italic")]) if vote.reason else line

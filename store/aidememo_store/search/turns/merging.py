"""Places turns among the facts that a search has found. The facts keep their order."""

from collections.abc import Callable, Sequence

from aidememo_store.memory.facts.columns import searched
from aidememo_store.search.values import Hit, Match

FACTS_COMPARED = 20
_AS_WELL, _FAR_WORSE = 0.8, 0.5


def merged(
    facts: Sequence[Hit], turns: Sequence[Hit], share_in: Callable[[str], float]
) -> list[Hit]:
    """A turn follows every fact that holds about as much of the query as its excerpt does.

    Words cannot tell how well a fact matches by meaning. So while there are facts, turns take at
    most every other place, and the first only from a fact with far fewer of the words.
    """
    shares = [
        1.0 if hit.match in (Match.EXACT, Match.NEWER) else share_in(_all_of(hit)) for hit in facts
    ]
    hits: list[Hit] = []
    placed = 0
    for turn in turns:
        own = share_in(turn.fact.content)
        as_good = [place + 1 for place, share in enumerate(shares) if share >= own * _AS_WELL]
        may_lead = not hits and facts and facts[0].match is not Match.MEANING
        first = 0 if may_lead and shares[0] < own * _FAR_WORSE else placed + 1
        end = min(max([first, *as_good]), len(facts))
        # A newer value stays next to the one that it outdates.
        end += 0 < end < len(facts) and facts[end - 1].match is Match.NEWER
        hits += facts[placed:end]
        placed = end
        # The two kinds of score have no common scale, and a client may sort by them.
        score = min(turn.score, hits[-1].score) if hits else turn.score
        score = max(score, facts[placed].score) if placed < len(facts) else score
        fitted = {"its place among the facts": score - turn.score} if score != turn.score else {}
        hits.append(turn._replace(score=score, reasons=turn.reasons and turn.reasons | fitted))
    return [hit._replace(rank=rank) for rank, hit in enumerate([*hits, *facts[placed:]], 1)]


def _all_of(hit: Hit) -> str:
    return " ".join((searched(hit.fact), *hit.fact.entities, *hit.fact.tags))

"""The JSON of reports, passes and capsules, for the tool, the CLI and the SDK."""

from aidememo_mcp.tool import Json
from aidememo_store.base.text import one_line, shorten
from aidememo_store.memory.facts.values import Fact
from aidememo_store.review.curation.values import (
    CurationItem,
    CurationPass,
    CurationReport,
    Finding,
    Undone,
)
from aidememo_store.search.values import Hit

_PREVIEW = 200


def standing(fact: Fact) -> Json:
    score = round(fact.effectiveness, 3)
    return {"helpful": fact.helpful, "harmful": fact.harmful, "effectiveness": score}


def _listed(fact: Fact) -> Json:
    # With a `content` it would count as retrieved, and listing unused facts would revive them.
    preview = {"preview": shorten(fact.content, _PREVIEW)}
    titled = {"title": fact.title} if fact.title else {}
    return {"id": fact.id, "type": fact.fact_type.value, **titled, **preview}


def _item(item: CurationItem) -> Json:
    if item.other is None:
        return _listed(item.fact) | standing(item.fact) | {"decay": item.fact.decay_score}
    pair = {
        "facts": list(map(_listed, item.facts)),
        "difference": str(item.difference),
        "cosine": item.cosine,
    }
    merging = {"mergeable": item.mergeable, "obstacle": item.obstacle}
    return pair | merging if item.finding is Finding.DUPLICATES else pair


def report(report: CurationReport) -> Json:
    lists = {finding.value: list(map(_item, items)) for finding, items in report.items.items()}
    return {"counts": {finding.value: n for finding, n in report.counts.items()}, **lists}


def curation_pass(done: CurationPass) -> Json:
    merges = [{"keeper": _listed(keeper), "loser": _listed(loser)} for keeper, loser in done.merges]
    return {"pass": done.num, "merges": merges, "decayed": done.decayed}


def undone(undone: Undone) -> Json:
    return {"pass": undone.num, "restored": undone.restored, "refreshed": undone.refreshed}


def capsule(fact: Fact) -> Json:
    parts = fact.capsule or {}
    return {
        "id": fact.id,
        "title": fact.title,
        "body": fact.content,
        "source": fact.source,
        "tags": fact.tags,
        "kind": fact.kind,
        "scope": parts.get("scope"),
        "workspace_path": parts.get("workspace"),
        "project_id": parts.get("project"),
        "domain_tags": parts.get("domains", []),
        "refs": parts.get("refs", []),
        "verified_by": parts.get("verified_by"),
        "confidence": fact.confidence,
        "effectiveness": round(fact.effectiveness, 3),
        "decay_score": fact.decay_score,
        "visibility": fact.visibility.value,
        "superseded_by": fact.superseded_by,
        "created_at": fact.created_at,
        "updated_at": fact.updated_at,
        **({"edited_by": list(fact.editors)} if fact.editors else {}),
    }


def capsule_hit(hit: Hit) -> Json:
    found = {"rank": hit.rank, "score": round(hit.score, 4), "match": hit.match.value}
    return capsule(hit.fact) | {"snippet": one_line(hit.fact.content, _PREVIEW), **found}

"""Finds what AideMemo's own ingest made of a page, of which we have no record."""

import re
from collections.abc import Iterator, Sequence

from sqlalchemy import select

from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.columns import digest_of
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.graph.entities import find_entities
from aidememo_store.memory.graph.lists import unpacked
from aidememo_store.memory.graph.tables import entities, relations
from aidememo_store.repo.wiki.matching import StoredSection, row_for
from aidememo_store.repo.wiki.run import IngestRun
from aidememo_store.repo.wiki.tables import sections
from aidememo_store.repo.wiki.values import Page

_LINE_OF_PAGE = re.compile(r"(.+\.md):(?:[0-9]+|line [0-9]+: .+)", re.DOTALL)


def inherited(
    tx: Transaction, run: IngestRun, new_pages: Sequence[Page]
) -> Iterator[StoredSection]:
    """Section rows for AideMemo's facts, newest first; not for one that only cites a section."""
    if not (by_path := {page.path: page for page in new_pages}):
        return
    citing = select(*facts.c["num", "source"]).where(
        facts.c.source_id == (run.caller.source_id or ""),
        # Spelled as the partial index is, so that the planner may use it.
        facts.c.source.is_not(None),
        facts.c.source.like("%#%"),
        facts.c.session_num.is_(None),
        facts.c.superseded_at.is_(None),
        facts.c.num.not_in(select(sections.c.fact_num)),
    )
    cited = {num: _split(source) for num, source in tx.rows(citing.order_by(facts.c.num.desc()))}
    wanted = {num: place for num, place in cited.items() if place[0] in by_path}
    pages = [by_path[path] for path in {path for path, _ in wanted.values()}]
    by_text = {(p.path, (one.whole or one).digest): one for p in pages for one in p.sections}
    by_anchor = {(p.path, _letters(one.anchor)): one for p in pages for one in p.sections}
    known = find_entities(tx, run.caller.view, [page.entity for page in pages])
    for fact in load_facts(tx, list(wanted)):
        page, digest = by_path[wanted[fact.num][0]], digest_of(None, fact.content)
        entity = known.get(page.entity.casefold())
        section = by_text.get((page.path, digest))
        if not section and fact.actor_id is None and entity and entity.name in fact.entities:
            section = by_anchor.get(wanted[fact.num])
        if section:
            row = row_for(run.folder_num, page, section.whole or section)
            yield row._replace(digest=digest, fact_num=fact.num, heading=None)


def outdated_relations(
    tx: Transaction, run: IngestRun, new_pages: Sequence[Page]
) -> Iterator[tuple[str, int]]:
    """The page and number of each relation to something that the page no longer links to."""
    linked = {
        page.path: {name.casefold() for link in page.links for name in (link.origin, link.target)}
        for page in new_pages
    }
    cited = select(relations.c.num, relations.c.evidence, entities.c.name).where(
        relations.c.source_id == (run.caller.source_id or ""),
        relations.c.evidence.like("%.md:%"),
        entities.c.num == relations.c.target_num,
    )
    for num, evidence, target in tx.rows(cited) if linked else ():
        place = _LINE_OF_PAGE.fullmatch(unpacked(evidence)[0])
        if place and place[1] in linked and target.casefold() not in linked[place[1]]:
            yield place[1], num


def _split(citation: str) -> tuple[str, str]:
    path, suffix, anchor = citation.replace("\\", "/").partition(".md#")
    return path + suffix.removesuffix("#"), _letters(anchor)


def _letters(anchor: str) -> str:
    return re.sub(r"[\W_]", "", anchor.lower())

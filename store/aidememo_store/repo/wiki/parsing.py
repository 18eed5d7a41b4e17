"""Turns one Markdown file into a checked `Page`."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from unicodedata import normalize

from aidememo_store.base.text import one_line
from aidememo_store.memory.facts.drafts import TextChecker
from aidememo_store.memory.graph.names import required_name
from aidememo_store.memory.graph.values import Relation
from aidememo_store.memory.sessions.reading import names_a_session
from aidememo_store.repo.wiki.blocks import blocks_in, tokens_of
from aidememo_store.repo.wiki.front_matter import at_line, split_front_matter
from aidememo_store.repo.wiki.known_files import is_instructions, is_template
from aidememo_store.repo.wiki.labels import without_labels
from aidememo_store.repo.wiki.marked_block import without_block
from aidememo_store.repo.wiki.outline import Part, parts_of, plain_words
from aidememo_store.repo.wiki.records import Record
from aidememo_store.repo.wiki.sectioning import Sectioning
from aidememo_store.repo.wiki.values import BadPage, Page, Warn
from aidememo_store.repo.wiki.wikilinks import REFERENCES, SUPERSEDES, relations_in, targets_in

_LONGEST_TITLE = 120


def parse_page(
    root: Path, path: str, digest: str, data: bytes, checker: TextChecker, warn: Warn
) -> Page:
    """Parse a file. Raises `BadPage` for anything that the store would refuse."""
    file = root / path
    with at_line(None):
        # macOS may spell a file's name in another way than the links to it.
        entity = required_name(normalize("NFC", file.stem), "the file's name")
    front, body = split_front_matter(decoded(data), checker, warn)
    body = without_block(body)
    env: dict[str, Any] = {}
    tokens = tokens_of(body, env)
    blocks = blocks_in(tokens)
    for block in blocks:
        block.text = checker.redacted(block.text) if block.kind == "heading" else block.text
    wholes = list(parts_of(blocks, body.split("\n")))
    record = Record(file, checker.zone, warn)
    for key, value in front.labels:
        record.take(key, value, 1)
    parts = list(without_labels(wholes, record.take))
    if front.summary and front.summary not in " ".join(body.split()):
        summary = Part(("Summary",), "summary", 2, 1, front.summary)
        wholes, parts = [summary, *wholes], [summary, *parts]
    first = next((part.heading for part in wholes if part.level == 1), "")
    title = one_line(plain_words(checker.redacted(front.title)) or first or entity, _LONGEST_TITLE)
    is_rules = is_instructions(file)
    is_record = not is_rules and record.is_decision(title, wholes)
    if record.lists_statuses and not is_record:
        parts, record.status = wholes, ""
    sectioning = Sectioning(checker, title, record.status, is_record, is_rules, is_template(file))
    sections = sectioning.sections(parts, wholes)
    if front.observed_at is None:
        front = front._replace(observed_at=record.observed_at())
    linked = [one["href"] for one in env.get("references", {}).values()]
    references = targets_in("\n".join([front.source, *linked]), bare=True)
    links = [
        *(Relation(entity, SUPERSEDES, name) for name in record.predecessors),
        *(Relation(name, SUPERSEDES, entity) for name in record.successors),
        *(Relation(entity, REFERENCES, name) for name in references),
        *(
            link
            for token in tokens
            if token.type == "inline" and "[" in token.content
            for link in relations_in(token.content, entity)
        ),
    ]
    status = record.status if is_record else None
    return Page(
        path, digest, entity, front, sections, list(dict.fromkeys(_checked(links))), title, status
    )


def decoded(data: bytes) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadPage(line, "it is not UTF-8 text; save it as UTF-8") from None
    if "\0" in text:
        raise BadPage(text.count("\n", 0, text.index("\0")) + 1, "it holds a NUL; save it as UTF-8")
    return re.sub(r"\r+\n?", lambda found: "\n" * (found[0].count("\n") or len(found[0])), text)


def _checked(links: Iterable[Relation]) -> Iterator[Relation]:
    for origin, kind, target in links:
        if not (names_a_session(origin) or names_a_session(target)):
            with at_line(None):
                ends = [required_name(normalize("NFC", one), "a link") for one in (origin, target)]
            yield Relation(ends[0], kind, ends[1])

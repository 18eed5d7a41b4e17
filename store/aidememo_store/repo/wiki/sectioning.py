"""Makes the texts of a page's facts from its parts, each with its type and headings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from aidememo_store.base.limits import FACT_BYTES
from aidememo_store.memory.facts.columns import digest_of
from aidememo_store.memory.facts.drafts import TextChecker
from aidememo_store.memory.facts.types import FactType
from aidememo_store.repo.wiki.front_matter import at_line
from aidememo_store.repo.wiki.outline import LONGEST_HEADING, Part, short_anchor, trail_text
from aidememo_store.repo.wiki.pieces import pieces_of
from aidememo_store.repo.wiki.records import DECISION
from aidememo_store.repo.wiki.rules import Piece, rules_in
from aidememo_store.repo.wiki.statuses import UNDECIDED
from aidememo_store.repo.wiki.values import Section

# Comments, rules and definitions of links.
_NO_PROSE = re.compile(
    r"(?:<!--.*?-->|^ *\[[^\]^\n]+\]:[^\n]*|[\s\u200b-\u200d\u2060\ufeff*_=-])*+", re.S | re.M
)
_OF_RULES = re.compile(r"\b(?:conventions?|rules|guidelines|style guide)\b", re.IGNORECASE)
_ABOUT = re.compile(
    "consequence|confirmation|validation|rationale|option|alternative|example", re.I
)
_HEADING_TYPES = [
    (kind, re.compile(words, re.IGNORECASE))
    for kind, words in (
        (FactType.DECISION, r"\b(?:decisions?|strateg(?:y|ies))\b"),
        (FactType.CONVENTION, r"\bconventions?\b"),
        (FactType.PATTERN, r"\bpatterns?\b"),
        (FactType.NOTE, r"\bnotes?\b"),
        (FactType.QUESTION, r"\bquestions?\b|[?？]"),
        (FactType.CLAIM, r"\bclaims?\b"),
    )
]
_WORDS_OF_A_STATEMENT = 3


@dataclass(frozen=True)
class Sectioning:
    checker: TextChecker
    title: str
    status: str
    is_record: bool
    is_instructions: bool
    is_template: bool

    @property
    def _is_decided(self) -> bool:
        return self.is_record and self.status not in UNDECIDED

    def sections(self, parts: Sequence[Part], wholes: Sequence[Part]) -> list[Section]:
        """`wholes` are the same parts as they were written, with their status and date."""
        found: list[Section] = []
        for part, whole in zip(parts, wholes, strict=True):
            with at_line(part.line):
                found += self._sections(part, whole)
        if self._is_decided and len(found) == 1 and not any(part.level > 1 for part in parts):
            # A record of one statement needs no heading to say which part is the decision.
            return [found[0]._replace(fact_type=FactType.DECISION)]
        return found

    def _sections(self, part: Part, whole: Part) -> Iterator[Section]:
        text = self.checker.redacted(part.text)
        as_written = text if whole.text == part.text else self.checker.redacted(whole.text)
        trail = part.trail[1:] if part.trail[:1] == (self.title,) else part.trail
        is_alone = not (whole.text or part.has_subheadings) and part.trail == whole.trail
        if len(part.heading) > LONGEST_HEADING or (
            is_alone and len(part.heading.split()) >= _WORDS_OF_A_STATEMENT
        ):
            # It is prose itself, as in a timeline of headings or a paragraph above a rule.
            text, trail = f"{part.heading}\n\n{text}".rstrip(), trail[:-1]
        title = f"{self.title} ({self.status})" if self.status else self.title
        anchor, heading, kind = (
            short_anchor(part.anchor),
            trail_text(title, trail),
            self._type(part),
        )

        def section(content: str, kind: FactType, whole: Section | None = None) -> Section:
            return Section(anchor, content, digest_of(None, content), kind, heading, whole)

        fits = len(as_written.encode()) <= FACT_BYTES
        undivided = section(as_written, kind) if fits and as_written else None
        for content, is_rule in self._pieces(text, part):
            if not _NO_PROSE.fullmatch(content):
                is_whole = content == as_written and fits
                content = content if is_whole else self.checker.content(content)
                own = FactType.CONVENTION if is_rule and kind is not FactType.DECISION else kind
                yield section(content, own, None if is_whole else undivided)

    def _pieces(self, text: str, part: Part) -> Iterator[Piece]:
        if self.is_instructions or (not self.is_record and _OF_RULES.search(part.heading)):
            return rules_in(text, part.heading)
        return (Piece(piece, False) for piece in pieces_of(text))

    def _type(self, part: Part) -> FactType:
        if self.is_template:
            return FactType.NOTE
        if self.is_record:
            # A record's drivers and options are not what was decided, and nor is a proposal.
            is_part = any(map(DECISION.fullmatch, part.trail[1:-1])) and not _ABOUT.search(
                part.heading
            )
            is_decision = is_part or DECISION.fullmatch(part.heading)
            return FactType.DECISION if is_decision and self._is_decided else FactType.NOTE
        return next((k for k, words in _HEADING_TYPES if words.search(part.heading)), FactType.NOTE)

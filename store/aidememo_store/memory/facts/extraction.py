"""Picks the statements worth keeping out of a transcript or a note, by rules and no model."""

import re
from collections.abc import Iterable, Iterator

from aidememo_store.memory.facts.types import FactType, infer_type, is_type_label
from aidememo_store.memory.facts.values import Candidate

_BYTES, _BEST_BYTES = range(10, 601), range(30, 201)
_SHORTEST_NAME = 3
_WRAPPED_FROM = 60
_MARKERS = re.compile(r"(?:[>\s]|[-*+•]\s|\d{1,3}[.)]\s|\[[ xX]\]\s)*")
_SPEAKER = re.compile(r"\*{0,2}([^\W\d][\w.-]{0,30}(?: [A-Z][\w.-]{0,30})?)\*{0,2}:\*{0,2}\s+")
_NOT_AN_END = "".join(rf"(?<!\b{re.escape(word)})" for word in ("e.g.", "i.e.", "vs.", "cf."))
# A full stop ends a sentence only before a space, so 1.5 and main.py stay whole.
_SENTENCE_END = re.compile(rf"(?<=[.!?]){_NOT_AN_END}\s+|;\s+|(?<=[。！？])")
# Chinese, Japanese and Korean put no space between a name and what follows it.
_TOKEN = re.compile(r"[^\W\u2e80-\ud7ff]+|\S")

Words = tuple[str, ...]


def candidates(text: str, entity_by_name: dict[str, str]) -> list[Candidate]:
    """Find the statements worth keeping, best first. `entity_by_name` covers aliases too."""
    known = _KnownEntities(entity_by_name)
    found = []
    for sentence in dict.fromkeys(_sentences(text, known)):
        if (size := len(sentence.encode())) not in _BYTES:
            continue
        entities, cued = known.named_in(sentence), infer_type(sentence)
        length = 15 if size in _BEST_BYTES else 5 if size < _BEST_BYTES.start else 0
        percent = 40 + 25 * bool(entities) + 20 * bool(cued) + length
        found.append(Candidate(sentence, entities, cued or FactType.NOTE, percent / 100))
    return sorted(found, key=lambda candidate: -candidate.confidence)


def _words(text: str) -> Words:
    return tuple(_TOKEN.findall(text.casefold()))


class _KnownEntities:
    def __init__(self, entity_by_name: dict[str, str]) -> None:
        self.by_words = {
            _words(name): entity
            for name, entity in entity_by_name.items()
            if len(name.encode()) >= _SHORTEST_NAME
        }
        self._lengths = sorted(set(map(len, self.by_words)), reverse=True)

    def named_in(self, sentence: str) -> list[str]:
        """The entities that a sentence names in whole words. The longest name at a place wins."""
        words, named, place = _words(sentence), [], 0
        while place < len(words):
            runs = (words[place : place + length] for length in self._lengths)
            if run := next((run for run in runs if run in self.by_words), ()):
                named.append(self.by_words[run])
            place += len(run) or 1
        return list(dict.fromkeys(named))


def _sentences(text: str, known: _KnownEntities) -> Iterator[str]:
    for line in _prose(text.removeprefix("\ufeff").splitlines()):
        # In "Lesson: ..." and "Redis: ...", the label is part of the statement.
        speaker = _SPEAKER.match(line)
        if speaker and not (is_type_label(speaker[1]) or _words(speaker[1]) in known.by_words):
            line = line[speaker.end() :]
        yield from map(str.strip, _SENTENCE_END.split(line))


def _prose(lines: Iterable[str]) -> Iterator[str]:
    """The paragraphs, without code blocks, headings, and the marks of quotations and lists.
    Hard-wrapped lines are joined."""
    in_code, paragraph, previous = False, "", ""
    for marked in lines:
        line = _MARKERS.sub("", marked, count=1).rstrip()
        if line.startswith(("```", "~~~")):
            in_code, line = not in_code, ""
        elif in_code or re.match(r"#{1,6}\s", line):
            line = ""
        if _is_wrapped(previous, marked, line):
            paragraph += f" {line}"
        else:
            yield paragraph
            paragraph = line
        previous = line
    yield paragraph


def _is_wrapped(previous: str, marked: str, line: str) -> bool:
    """Whether a line goes on with the one before. Short lines, list items, speakers' turns and
    lines that begin with a capital stand alone, since notes often leave out full stops."""
    is_item = marked.lstrip("> \t").rstrip() != line
    starts_anew = is_item or not line or line[0].isupper() or _SPEAKER.match(line)
    return len(previous) >= _WRAPPED_FROM and not starts_anew

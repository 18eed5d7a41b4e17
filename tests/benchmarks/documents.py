"""How much of real documents can be found after an ingest, and how long it takes.

python -m tests.benchmarks.documents FOLDER... [-v]

A word of prose counts as found if a search for it, kept to its page, has a hit. Prose is what a
full Markdown parse shows outside code, with the front matter's title and summary, less the stop
words that no search looks for. Statuses and dates are read here by patterns of their own, and
compared with the facts'. -v lists the misses.
"""

import re
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from markdown_it import MarkdownIt

from aidememo_store.base.caller import Caller
from aidememo_store.base.times import to_datetime
from aidememo_store.memory.facts.values import RETIRED_TOO
from aidememo_store.memory.keywords.index import terms_of
from aidememo_store.store import Store

READER = Caller("documents", "reader")
FRONT_MATTER = re.compile(r"\A---\n(.*?)\n---\n", re.DOTALL)
FENCE = re.compile(r"^ *(`{3,}).*?^ *\1", re.DOTALL | re.MULTILINE)
STATUS = re.compile(r"^(?:(?:\* )?status: *|## Status\s+)([a-z ]+)$", re.IGNORECASE | re.MULTILINE)
DATE = re.compile(r"^(?:\* )?date: *(\d{4}-\d\d-\d\d)", re.IGNORECASE | re.MULTILINE)


def words_of_prose(text):
    front = found[1] if (found := FRONT_MATTER.match(text)) else ""
    said = re.findall(r"^(?:title|summary|description):(.*)", front, re.MULTILINE)
    tokens = (
        MarkdownIt("commonmark")
        .enable("table")
        .parse("\n\n".join([*said, FRONT_MATTER.sub("", text)]))
    )
    shown = (one.content for token in tokens for one in token.children or () if one.type == "text")
    words = re.findall(r"\b[^\W\d_]{2,}(?:['’][a-z]+)?\b", " ".join(shown).lower())
    return Counter(word for word in words if terms_of(word, (), ()))


def is_found(store, word, page):
    where = RETIRED_TOO._replace(entity=page.stem)
    found = store.search.find(READER, word, where, limit=1, keywords_only=True)
    return bool(found.hits) and not found.corrections


def check_records(store, pages):
    """Counts of what the records state, and of what all of their facts have."""
    by_page, counts = defaultdict(list), Counter()
    for fact in store.facts.newest(READER, RETIRED_TOO):
        by_page[Path(fact.source.partition("#")[0]).name].append(fact)
    for page in (one for one in pages if re.match(r"\d{4}-[a-zA-Z]", one.name)):
        text, facts = FENCE.sub("", page.read_text()), by_page[page.name]
        if not re.search(r"^## Decision", text, re.MULTILINE):
            continue
        status, date = STATUS.search(text), DATE.search(text)
        days = {
            f.observed_at and str(to_datetime(f.observed_at).astimezone(store.zone()).date())
            for f in facts
        }
        shown = {
            found and found[1]
            for f in facts
            for found in [re.search(r"\(([a-z ]+)\)(?: ›|$)", f.heading.split(" › ")[0])]
        }
        counts.update(records=1, state_a_status=bool(status), state_a_date=bool(date))
        counts["status_right"] += shown == {status and status[1].lower()}
        counts["date_right"] += days == {date and date[1]}
    return dict(counts)


def measure(folder, verbose):
    pages = sorted(folder.rglob("*.md"))
    with tempfile.TemporaryDirectory() as scratch, Store(Path(scratch, "store.sqlite")) as store:
        for turn in "first ingest", "nothing changed":
            started = time.perf_counter()
            report = store.repo.wiki.ingest(READER, folder)
            print(f"{turn}: {time.perf_counter() - started:.2f} s, {report.facts_added:,} facts")
        total = lost = 0
        for page in pages:
            words = words_of_prose(page.read_text())
            missing = {word: n for word, n in words.items() if not is_found(store, word, page)}
            total, lost = total + words.total(), lost + sum(missing.values())
            if verbose and missing:
                print(page.name, missing)
        print(f"{len(pages)} pages: {1 - lost / total:.2%} of {total:,} words of prose are found")
        print(check_records(store, pages))


if __name__ == "__main__":
    for name in (one for one in sys.argv[1:] if one != "-v"):
        print(name)
        measure(Path(name), "-v" in sys.argv)

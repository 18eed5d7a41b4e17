"""Renders every Markdown file in a folder: lost words, and the share of diagrams that is drawn.

python -m tests.benchmarks.rendering FOLDER [WIDTH]
"""

import re
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

from aidememo_tui.rendering import mermaid
from aidememo_tui.rendering.markdown import render

MARKUP = re.compile(r"<br\s*/?>|&#?\w+;|^[ >]*(?:[-*+]|\d+[.)]) +\[[ xX]\]", re.I | re.M)
HEADER = re.compile(r"\A\s*---\n.*?\n\s*---\n|%%\{.*?\}%%|%%[^\n]*", re.DOTALL)


def lost_words(markdown):
    """The words that the rendering lacks, with diagrams as their source. No line is wrapped."""
    rendered = render(markdown, 100_000, lambda *_: mermaid.Drawing([], "as source"))
    shown = Counter(re.findall(r"[^\W_]+", "\n".join(map(str, rendered.lines)).replace("`", "")))
    # A link whose text is its address shows that once.
    markdown = re.sub(r"\[([^]]+)\]\(\1\)", r"\1", MARKUP.sub(" ", markdown.replace("`", "")))
    return Counter(re.findall(r"[^\W_]+", markdown)) - shown


def kind_of(source):
    word = next(iter(HEADER.sub("", source).split()), "").rstrip(":;")
    return {"graph": "flowchart"}.get(word, word.removesuffix("-v2"))


def main(folder, width=100):
    pages = [path.read_text("utf-8") for path in sorted(Path(folder).rglob("*.md"))]
    lost = sum(map(lost_words, pages), Counter())
    started = time.process_time()
    rendered = [render(page, int(width), lambda *_: None) for page in pages]
    took, size = time.process_time() - started, sum(map(len, pages))
    print(f"{len(pages)} pages, {size / 1000 / took:,.0f} KB a second; lost words: {dict(lost)}")
    outcomes = defaultdict(Counter)
    for source, room in {one[:2] for page in rendered for one in page.diagrams}:
        drawing = mermaid.draw(source, room)
        fate = "fits" if drawing.width <= room else "scrolls"
        outcomes[kind_of(source)][drawing.problem or fate] += 1
    for kind, fates in sorted(outcomes.items(), key=lambda pair: -pair[1].total()):
        print(f"{kind}: {fates['fits'] + fates['scrolls']} of {fates.total()} drawn, {dict(fates)}")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Help, tool descriptions, skills and the manual keep to the glossary."""

import re

import pytest

from tests.manual.pages import CHECKOUT, PAGES, name_of

GLOSSARY = CHECKOUT / "docs/glossary.md"
# What to write: what not to. The generated pages hold every help text, tool description and key.
RETIRED = {
    "--citation or --page": r"(?<!`, `)--source(?![\w-])",
    "--relevant": r"(?<!`, `)--helpful",
    "--comment": r"(?<!`, `)--notes",
    "activity verdict": r"activity feedback|pattern feedback",
    "succeeded or failed": r"`(success|failure)`|outcome[ =](success|failure)\b",
    "notice": r"^Note: |`Note: |(with|adds) a note\b",
    "page, or Markdown view": r"(?i:source (page|view))",
    "helpful or relevant": r"\b(useful|unhelpful|upvote|downvote)|hit helped",
}


def retired_in(text):
    return [
        f"{found[0]!r}: write {word}"
        for word, pattern in RETIRED.items()
        for found in re.finditer(pattern, text, re.MULTILINE)
    ]


def test_the_glossary_has_at_most_fifteen_words():
    table = GLOSSARY.read_text(encoding="utf-8").partition("\n## ")[0]
    words = re.findall(r"^\| ([a-z ]+) \|", table, re.MULTILINE)
    assert 0 < len(set(words)) == len(words) <= 15


@pytest.mark.parametrize("page", [page for page in PAGES if page != GLOSSARY], ids=name_of)
def test_a_page_uses_no_retired_word(page):
    assert retired_in(page.read_text(encoding="utf-8")) == []


def test_a_retired_word_would_be_noticed_unless_it_is_a_second_spelling():
    assert len(retired_in("run complete --outcome success; fact add x --source OPS-7")) == 2
    assert retired_in("| `--citation`, `--source` | like `--source-id` |") == []

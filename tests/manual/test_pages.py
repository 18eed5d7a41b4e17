"""Every page's links lead somewhere, and its commands are ones that the program takes."""

import re
import shlex
from contextlib import suppress
from functools import cache

import pytest

from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_tui.cli.parsing import parse
from tests.manual.pages import CHECKOUT, GUIDES, PAGES, Page, name_of

read = cache(Page)
# A mention in a sentence need not be a whole command.
INCOMPLETE = re.compile("requires an argument|needs a command")


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_and_anchors_resolve(page):
    for link in read(page).links():
        file, _, anchor = link.partition("#")
        target = (page.parent / file).resolve() if file else page
        assert target.exists(), link
        assert not anchor or anchor in read(target).anchors(), link


def test_the_readme_links_every_page():
    linked = {CHECKOUT / link for link in read(GUIDES[0]).links()}
    assert {page for page in PAGES if page.is_relative_to(CHECKOUT / "docs")} <= linked


def commands_in(source):
    """The arguments of each `aidememo` in a line of shell. `get|show` stands for both."""
    source = re.sub(r'eval "\$\((.*)\)"', r"\1", source.replace("\\\n", ""))
    for line in re.findall(r"(?:^|\| |&& )aidememo\b(?!-)(.*)", source):
        # Brackets mark what is optional; of alternatives inside them, the first is tried.
        words = shlex.split(re.sub(r" \[([^|\]]*)[^\]]*]", r" \1", line), comments=True)
        end = next((n for n, word in enumerate(words) if re.fullmatch(r"2?[<>|&]+", word)), None)
        variants = [[]]
        for word in words[:end]:
            variants = [[*before, one] for before in variants for one in word.split("|")]
        yield from (words for words in variants if "…" not in words)


def refusals(sources):
    for words in (words for source in sources for words in commands_in(source)):
        try:
            # The store that an example names need not exist.
            with suppress(NotFound):
                parse(words)
        except InvalidInput as error:
            yield f"{shlex.join(words)}: {error}"


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_commands_parse(page):
    typed = [step.source for step in read(page).steps() if step.language == "sh"]
    mentioned = [one for one in refusals(read(page).code_spans()) if not INCOMPLETE.search(one)]
    assert [*refusals(typed), *mentioned] == []


def test_a_wrong_command_would_be_noticed():
    sources = "aidememo search x --limt 2 > out", 'eval "$(aidememo session knew X)"'
    assert len([*refusals(sources)]) == 2
    assert len([*refusals(["aidememo entity get|grab NAME [--json]"])]) == 1

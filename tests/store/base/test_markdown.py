"""Stored text stays text: it adds no Markdown structure, links or HTML, and no Mermaid nodes."""

import pytest
import termaid
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from aidememo_store.base import markdown
from aidememo_store.base.text import one_line, printable
from aidememo_store.work.sessions import story

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *"`*_[]()<>!#\\|~-+=:&;\"'% \n\t\r\x1b\u2028a1.",
    *["```", "~~~", "---", "    ", "<b>", "](x)", "]: x", "&amp;", "<!--", "-->", ":::", "%%"],
    *["<br/>", '"]', "N9[x]", "end", "#quot;", "<http://a.example>", "\\n", "@{"],
]
hostile = st.lists(st.sampled_from(PIECES), min_size=1, max_size=10).map("".join).filter(str.strip)


def structure(text):
    """Every kind of token that the parser finds, but for plain text and code spans."""
    found = [t for token in PARSER.parse(text) for t in (token, *(token.children or ()))]
    return [t.type for t in found if t.type not in ("text", "code_inline", "inline")]


@settings(max_examples=400)
@given(hostile)
def test_inline_text_adds_nothing_to_its_bullet(text):
    assert structure(f"- a: {markdown.inline(text)}") == structure("- a: b")


@settings(max_examples=400)
@given(hostile)
@example("[`]: x`")
def test_a_block_is_one_paragraph_or_one_fence(text):
    found = structure(f"- a\n\n{markdown.block(text)}\n\n# b")
    assert found in (structure("- a\n\nx\n\n# b"), structure("- a\n\n```\n```\n\n# b"))


def test_a_name_with_a_unicode_line_separator_stays_in_its_bullet():
    name = markdown.paragraph("a\u2028# b")
    assert structure(f"- {name}") == structure("- a")


@settings(max_examples=300)
@given(hostile)
def test_a_label_adds_no_nodes_or_edges(text):
    nodes = {
        name: story.StoryNode(role, [text, text]) for name, role in [("A", "work"), ("B", "failed")]
    }
    graph = termaid.parse(story.mermaid(nodes, 48))
    assert (list(graph.nodes), len(graph.edges)) == (["A", "B"], 1)
    assert [node.style_class for node in graph.nodes.values()] == ["work", "failed"]


@pytest.mark.parametrize(
    "text", ["max_pool_size is 16 (was 8), so a < b", "Run `make *` in C:\\src"]
)
def test_ordinary_prose_and_code_read_unchanged(text):
    assert markdown.inline(text) == text


def test_control_codes_become_visible_symbols():
    assert printable("a\x1b[1A\x07\r\u202eb\r\nc") == "a␛[1A␇␍\ufffdb\nc"
    assert one_line(" a\n\tb c", 3) == "a b…"

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aidememo_store.base.text import printable
from aidememo_tui.rendering import mermaid
from aidememo_tui.rendering.markdown import as_source, render
from tests.benchmarks.rendering import lost_words

CHAIN = "flowchart LR\n  A[Accept] --> B[Verify] --> C[Return with evidence] --> D[Approve]"
STAR = "flowchart TD\n" + "\n".join(f"  Hub --> Worker{n}" for n in range(12))


def shown(text, width=60, **options):
    return [line.plain.rstrip() for line in render(text, width, **options).lines]


def styled(text, style):
    lines = render(text, 60).lines
    return [line.plain[s.start : s.end] for line in lines for s in line.spans if s.style == style]


def fenced(source):
    return f"```mermaid\n{source}\n```"


def test_structure_is_drawn():
    text = (
        "# Plan\n- [x] one\n- [ ] two\n  3. three\n\n> said\n\n| a | b |\n|--|--:|\n| x | 1,000 |"
    )
    assert shown(text.replace("  3.", "\n  3.")) == [
        *("Plan", "☑ one", "☐ two", "  3. three", "", "▎ said", ""),
        *("a │     b", "──┼──────", "x │ 1,000"),
    ]
    assert styled("It is **very** *slow*: `get()`", "text.strong") == ["very"]
    assert styled("```diff\n-old\n+new\n```", "code.added") == ["+new"]
    assert styled("```python\ndef f(): pass\n```", "code.keyword") == ["def", "pass"]


@pytest.mark.parametrize(
    "text",
    [
        "__init__.py",
        "call __enter__ first",
        "__private_",
        "*.py,*.js",
        "src/*/test/*.py",
        "**/*.py and **/*.md",
        "2*3*4",
        "f(*args, **kwargs)",
        "snake_case_name",
        r"\d+\.\d+ in C:\Users\me or \\server",
        "Vec<String> and <b>bold</b>",
        "[red]DNS[/] [@click=app.quit]x[/]",
    ],
)
def test_identifiers_globs_and_markup_keep_their_characters(text):
    assert shown(text) == [text]


def test_a_link_shows_its_address_and_is_never_live():
    [line] = render("[https://bank.example](https://evil.example) ![a](x.png)", 80).lines
    assert line.plain == "https://bank.example (https://evil.example) image: a (x.png)"
    assert all(isinstance(span.style, str) for span in line.spans)


def test_an_entity_cannot_spell_an_invisible_character():
    assert "\u202e" not in "".join(shown("a&#x202e;b [c](d&#x202e;)"))


def test_a_log_keeps_its_lines_and_a_wrapped_paragraph_flows():
    assert shown("ERROR one\nERROR two") == ["ERROR one", "ERROR two"]
    assert len(shown("word " * 15 + "\nand more", 200)) == 1


def test_a_table_loses_no_cell():
    table = "| command | effect |\n|--|--|\n| ps | grep worker | finds it |"
    assert not lost_words(table)
    wide = "|" + "heading|" * 9 + "\n" + "|--" * 9 + "|\n|" + "value|" * 9
    assert "".join(shown(wide, 30)).count("heading: value") == 9


def test_a_file_as_it_is_saved_on_windows_looks_the_same():
    text = "---\nstatus: accepted\n---\n# Title\n\n```sh\nls\n```\n"
    assert shown("\ufeff" + text.replace("\n", "\r\n")) == shown(text)
    assert "│ status: accepted" in shown(text)


def test_our_documents_frame_the_stored_text_in_them():
    assert shown("## Focus\n\n ```text\n # Ours?\n - no\n ```", ours=True) == [
        *("Focus", "│ Ours?", "│ • no")
    ]


def test_a_sideways_diagram_is_turned_to_fit():
    lines = shown(fenced(CHAIN), 30)
    assert max(map(len, lines)) <= 30 and "-->" not in "".join(lines)
    assert [word for word in ("Accept", "Verify", "Approve") if word in "".join(lines)] == [
        *("Accept", "Verify", "Approve")
    ]


def test_a_wide_diagram_is_cut_over_a_hint_or_else_shown_as_source():
    assert shown(fenced(STAR), 40, too_wide="Press I.")[-1].endswith("wide. Press I.")
    assert "│   Hub --> Worker11" in shown(fenced(STAR), 40)


def test_a_diagram_that_cannot_be_drawn_shows_its_source_and_why(monkeypatch):
    assert shown(fenced("sankey\na,b,3")) == [
        *("╭ mermaid, not drawn: termaid does not draw sankey diagrams", "│ sankey", "│ a,b,3")
    ]
    monkeypatch.setattr(mermaid, "PATIENCE_SECONDS", 0.001)
    assert "took more than" in shown(fenced("graph TD\n  Slow --> One"))[0]


def test_a_repository_cannot_bring_its_own_termaid(tmp_path):
    (tmp_path / "termaid.py").write_text("open('ran', 'w')")
    assert mermaid.draw("graph TD\n  In --> Repository", 40).lines
    assert not (tmp_path / "ran").exists()


def test_it_loads_no_textual():
    code = "import sys, aidememo_tui.rendering.markdown; sys.exit('textual' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


PIECES = [
    *("# ", "- ", "1. ", "> ", "[ ] ", "```", "|", "|--|", "---", "**", "*", "_", "`", "~~", "\\"),
    *("[", "](", ")", "\n", "\n", "\n\n", "    ", "\t", " word ", " 日本語 ", "\x1b[2J", "<br>"),
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.integers(40, 90))
def test_any_text_fits_is_printable_and_loses_no_word(text, width):
    for rendered in (render(text, width), as_source(text, width)):
        assert all(line.cell_len <= width for line in rendered.lines)
        assert all(
            printable(line.plain) == line.plain and "\n" not in line for line in rendered.lines
        )
    assert "".join(shown(text, 10_000)).count("word") >= text.count("word")


def test_deep_nesting_is_shown_as_it_is_written():
    assert "bottom" in "".join(shown("> " * 300 + "bottom", 10_000))

from markdown_it import MarkdownIt

from aidememo_store.base.caller import Caller
from aidememo_store.base.times import HOUR
from aidememo_store.work.handoffs.values import Brief
from tests.helpers.support import add

GITHUB = MarkdownIt("commonmark").enable("table")


def test_chapters_follow_authors_pauses_and_handoffs(store, agent, clock):
    session = store.sessions.start(agent, "Timeouts").session
    for text, pause in (("One", 0), ("Two", 1000), ("Three", HOUR)):
        clock.now += pause
        add(store, agent, text, session_id=session.id)
    store.handoffs.dispatch(agent, Brief(session.id, "oncall", "Watch p99"))
    add(store, Caller("shop", "oncall"), "Four", session_id=session.id)
    chapters = store.sessions.timeline(agent, session.id, 100).chapters
    assert [(one.heading, [e.fact.content for e in one.entries]) for one in chapters] == [
        ("codex", ["One", "Two"]),
        ("codex", ["Three"]),
        ("Handoff codex → oncall · pending", []),
        ("oncall", ["Four"]),
    ]
    assert chapters[2].remarks == ("Watch p99",)


def test_a_report_renders_each_fact_inside_its_own_quotation(store, agent):
    session = store.sessions.start(agent, "Timeouts <b>").session
    texts = (
        "# Cause\n| a | b |\n|--|--|\n| 1 | 2 |\n\n```mermaid\ngraph TD\nA-->B\n```",
        "```python\nnever closed",
        "</blockquote><!-- ![x](https://example.com/x.png) `<T>`\n\nBig\n===",
        "See __init__.py and src/*/a/*.py\nline two",
    )
    for text in texts:
        add(store, agent, text, session_id=session.id, fact_type="lesson")
    add(store, Caller("shop", "bob"), "A hunch", session_id=session.id, visibility="private")
    html = GITHUB.render(store.sessions.report(agent, session.id))
    assert html.count("<blockquote>") == html.count("</blockquote>") == len(texts)
    assert html.count("language-mermaid") == 2 and html.count("<table>") == html.count("<h1>") == 1
    assert not [tag for tag in ("<img", "<!--", "<b>", "hunch") if tag in html]
    assert "<h4>Cause</h4>" in html and "<code>&lt;T&gt;</code>" in html
    assert "<p>See __init__.py and src/*/a/*.py<br />\nline two</p>" in html

"""A format 1 store had one description of an entity for all sources. In this one:

- shop described Database, and then blog wrote over the summary. Each gave it a tag and an alias;
- the operator described shop's Wroker and merged it into Worker, which shop renamed Runner;
- blog described, related and deleted Disqus, and wiki described and deleted Cache.
"""

import gzip

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.store import Store
from tests.formats.files import FIXTURES

SHOP, BLOG, WIKI = Caller("shop"), Caller("blog"), Caller("wiki")


@pytest.fixture
def store(tmp_path):
    packed = FIXTURES / "entities-in-format-1.sqlite.gz"
    (path := tmp_path / "old.sqlite").write_bytes(gzip.decompress(packed.read_bytes()))
    with Store(path) as opened:
        yield opened
        assert opened.upkeep.integrity.verify(Caller(operator=True)) == []


def said(store, caller, name):
    entity = store.graph.get(caller, name)
    return entity.entity_type, entity.summary, entity.tags, entity.aliases


def test_each_source_gets_what_it_wrote(store):
    assert [said(store, caller, "Database") for caller in (SHOP, BLOG, WIKI)] == [
        ("service", "Orders, on Postgres", ["pci"], ["ordersdb"]),
        ("unknown", "Posts, in SQLite", ["small"], ["postsdb"]),
        ("unknown", None, [], []),
    ]
    assert "Orders" not in repr(store.graph.history(BLOG, "Database"))
    assert said(store, SHOP, "Cache")[1] is None


def test_what_the_operator_wrote_stays_with_the_sources_that_had_the_entity(store):
    assert said(store, SHOP, "Wroker") == ("unknown", "Runs refunds", [], ["Worker", "Wroker"])
    assert store.graph.add(BLOG, "Runner").summary is None


def test_a_deletion_can_still_be_taken_back(store):
    assert not store.graph.knows(Caller(operator=True), "Disqus")
    assert store.graph.restore(BLOG, "Disqus") == ("Disqus", 1, 1)
    assert said(store, BLOG, "Disqus") == ("vendor", "Hosts comments", [], ["comments"])
    assert store.graph.restore(WIKI, "Cache") == ("Cache", 1, 0)
    assert said(store, WIKI, "Cache")[1] == "Rendered pages"

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.repo.wiki.wikilinks import relations_in


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[[A]] depends on [[B]]", ["A depends_on B"]),
        ("[[A|it]] is Part Of the [[x/B.md#top]]", ["A part_of B"]),
        ("[[A]] is owned by\n[[B]]", ["B owns A"]),
        ("[[A]] uses [[C#]] which extends [[B\\|b]]", ["A uses C#", "C# extends B"]),
        ("[[A]] no longer uses [[B]]", ["P references A", "P references B"]),
        ("See [[A]]. It uses [[B]]", ["P references A", "P references B"]),
        (f"[[A]] uses {'very ' * 20}[[B]]", ["P references A", "P references B"]),
        ("`[[ -f x ]]` and ``a ` [[A]]`` and \\[[A]] and [[#top]]", []),
    ],
)
def test_wording(text, expected):
    assert [" ".join(relation) for relation in relations_in(text, "P")] == expected


def test_a_reference_waits_for_its_target(wiki):
    wiki.ingest(A="[[A]], [[B]], [[C]]\n\n[[D]] uses [[E]]\n```\n[[F]] uses [[G]]\n```")
    assert wiki.relations == {"D uses E"}
    wiki.ingest(B="")
    wiki.store.graph.add(wiki.caller, "C")
    wiki.ingest()
    assert wiki.relations == {"D uses E", "A references B", "A references C"}


def test_a_relation_goes_with_its_last_link(wiki):
    wiki.ingest(A="[[X]] uses [[Y]]\n\n[[B]]", B="[[X]] uses [[Y]]")
    wiki.ingest(A="")
    [edge] = wiki.store.graph.whole(wiki.caller, 10).edges
    assert (edge.relation, edge.evidence) == (("X", "uses", "Y"), ["B.md"])
    assert wiki.ingest(B=None).relations_removed == 1
    assert wiki.relations == set()


def test_what_people_related_or_unrelated_stands(wiki):
    graph, caller = wiki.store.graph, wiki.caller
    wiki.ingest(A="[[A]] uses [[B]]\n\n[[A]] owns [[B]]")
    graph.relate(caller, "A", "blocks", "B")
    graph.relate(caller, "A", "owns", "B", ["ticket 7"])
    graph.unrelate(caller, "A", "uses", "B")
    wiki.ingest(A="[[A]] uses [[B]]\n\n[[A]] blocks [[B]]")
    assert wiki.relations == {"A blocks B", "A owns B"}
    wiki.ingest(A=None)
    assert wiki.relations == {"A blocks B", "A owns B"}


def test_relations_of_aidememos_ingest_are_taken_over(wiki):
    graph, caller = wiki.store.graph, wiki.caller
    for name in "ABCD":
        graph.add(caller, name)
    graph.relate(caller, "A", "uses", "B", ["A.md:line 8: uses"])
    graph.relate(caller, "A", "references", "C", ["A.md:3"])
    graph.relate(caller, "A", "references", "D", ["Elsewhere.md:3"])
    wiki.ingest(A="[[A]] uses [[B]]")
    assert wiki.relations == {"A uses B", "A references D"}
    wiki.ingest(A="")
    assert wiki.relations == {"A references D"}


def test_an_ingest_without_a_source_leaves_the_sources_alone(wiki):
    sourceless = wiki.beside(wiki.root)
    sourceless.caller = Caller()
    wiki.ingest(A="## X\n[[A]] uses [[B]]")
    sourceless.ingest()
    sourceless.ingest(A="")
    assert (wiki.relations, len(wiki.facts)) == ({"A uses B"}, 1)


@pytest.mark.parametrize(
    "page",
    [
        "See [it](sub/pool%20size.md#top).",
        'See [it](<sub/pool size.md> "Pools").',
        "See [it][1].\n\n[1]: ./sub/pool%20size.md",
        "See [[The Pool's Size]].",
        "See [[pool-size]].",
        '---\nrelated: "[[pool size]]"\n---\n',
        "---\nsee:\n  - sub/pool%20size.md\n---\n",
    ],
)
def test_each_kind_of_link_is_a_relation(wiki, page):
    elsewhere = "\n\n[B](https://example.org/B.md) ![B](B.md) `[B](B.md)`"
    wiki.ingest(A=page + elsewhere, B="", **{"sub__pool size": "# The Pool's Size"})
    assert wiki.relations == {"A references pool size"}


def test_a_link_by_title_makes_no_second_entity(wiki):
    wiki.ingest(A="[The shop](A.md) uses [[Our Cache]]", Redis="# Our Cache")
    assert wiki.relations == {"A uses Redis"}
    assert not wiki.store.graph.knows(wiki.caller, "Our Cache")

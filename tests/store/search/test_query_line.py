from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings

from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.memory.facts.values import FactFilter
from aidememo_store.search import query_line
from aidememo_store.search.query_line import parse_query_line
from tests.helpers.damage import made_of


def test_filters_are_taken_out_of_the_words():
    line = parse_query_line('redis Type:lesson,error entity:"Order Worker" since:7d tim')
    assert line.words.split() == ["redis", "tim"]
    assert line.where == FactFilter(("lesson", "error"), "Order Worker", since="7d")
    assert line.ends_in_a_word


@pytest.mark.parametrize("text", ['"a type:lesson b"', "http://host:80", "mytype:x"])
def test_what_only_looks_like_a_filter_stays_text(text):
    assert parse_query_line(text)[:2] == (text, FactFilter())


def test_a_filter_without_a_value_is_ignored():
    assert parse_query_line("redis type:")[:3] == ("redis", FactFilter(), False)


@pytest.mark.parametrize("line", ["is:blue", "tag:a tag:b"])
def test_a_filter_that_cannot_be_honoured_is_refused(line):
    with pytest.raises(InvalidInput):
        parse_query_line(line)


NAMES = [f" {name}:" for name in (*query_line.FIELDS, "is")]
VALUES = ["redis", "lesson", "today", "7d", "999999999y", "0001-01-01", "9999-12-31", "2026-W01"]


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(made_of(*NAMES * 4, *VALUES * 3, *query_line.STATES))
def test_any_line_is_searched_or_refused(store, person, line):
    with suppress(InvalidInput, NotFound):
        words, where, typing, *_ = parse_query_line(line)
        assert store.search.find(person, words, where, typing=typing).total == 0


def test_a_type_can_be_left_out_and_a_source_or_a_writer_named():
    line = parse_query_line("pool -type:error,note source:project:api from:codex")
    assert (line.words, line.source_id, line.where.actors) == ("pool", "project:api", ("codex",))
    assert "lesson" in line.where.types and not {"error", "note"} & set(line.where.types)
    with pytest.raises(InvalidInput, match="only type: can be negated"):
        parse_query_line("-tag:ops")


def test_an_unknown_filter_is_named_and_an_address_is_not():
    assert parse_query_line("typ:lesson").notices == ("typ: is not a filter. Did you mean type:?",)
    assert parse_query_line("https://host std::vector").notices == ()

"""A line that is read by its shape gives the arguments that Cyclopts gives."""

from functools import partial

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from aidememo_store.base.errors import InvalidInput
from aidememo_tui.cli import line_shapes
from aidememo_tui.cli.app import build_app
from aidememo_tui.cli.line_shapes import LineShapes
from aidememo_tui.cli.parsing import bind

ODD = "None", "null ", "", " a", "5", "1e3", "-5 °C", "--force it", "[1]", '{"a": 1}', "a,b", "~/x"
WORDS = st.one_of(
    st.sampled_from([*ODD, "text", "TRUE", "help", "--", "failed"]), st.text(max_size=6)
)
LINES = [
    (("search",), "_ --limit _ --type _"),
    (("search",), "--store _ _ --json"),
    (("context",), "_ --format _"),
    (("fact", "add"), "_ -e _ --share-with _ --visibility _ --actor-id _"),
    (("fact", "delete"), "_ _ _"),
    (("handoff", "return"), "_ --outcome _ --backend _"),
]


@pytest.fixture
def app():
    return build_app()


def outcome(read, path, rest):
    try:
        return read(path, rest)
    except InvalidInput as error:
        return str(error)


@pytest.mark.parametrize(("path", "line"), LINES)
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_any_words_are_read_alike(app, path, line, data):
    rest = tuple(data.draw(WORDS) if word == "_" else word for word in line.split())
    assert outcome(LineShapes(app).bind, path, rest) == outcome(partial(bind, app), path, rest)


def test_a_shape_is_parsed_once(app, monkeypatch):
    (shapes := LineShapes(app)).bind(("context",), ("first topic", "--format", "text"))
    monkeypatch.setattr(line_shapes, "bind", None)
    bound = shapes.bind(("context",), ("second", "--format", "text"))
    assert (bound.arguments["topic"], bound.arguments["form"]) == ("second", "text")

from hypothesis import given
from hypothesis import strategies as st

from aidememo_store.memory.facts.diffs import word_diff

TEXTS = st.text("ab .\n", max_size=30)


def test_a_rewritten_phrase_is_one_change():
    assert word_diff("The pool is too small now", "The pool is big enough now") == [
        ("same", "The pool is "),
        ("removed", "too small"),
        ("added", "big enough"),
        ("same", " now"),
    ]


@given(TEXTS, TEXTS)
def test_both_texts_can_be_read_from_the_diff(old, new):
    spans = word_diff(old, new)
    assert "".join(text for kind, text in spans if kind != "added") == old
    assert "".join(text for kind, text in spans if kind != "removed") == new

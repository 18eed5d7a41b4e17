import pytest

from aidememo_store.memory.facts.extraction import candidates

LONG = "We decided to keep the pool at 32 connections, because the larger one"


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        (f"{LONG}\nonly moved the queue.", [f"{LONG} only moved the queue."]),
        (f"> - {LONG}\n>   only moved the queue.", [f"{LONG} only moved the queue."]),
        (f"- {LONG}\n- restart the workers", [LONG, "restart the workers"]),
        (f"{LONG}\nRestart the workers", [LONG, "Restart the workers"]),
        (f"{LONG}\nbob: restart the workers", [LONG, "restart the workers"]),
        (f"{LONG}\n\nrestart the workers", [LONG, "restart the workers"]),
        ("drain the queue\nrestart the workers", ["drain the queue", "restart the workers"]),
    ],
)
def test_only_a_hard_wrapped_sentence_goes_on_past_a_line_break(text, sentences):
    assert {one.content for one in candidates(text, {})} == set(sentences)

"""A transcript that is read while it grows gives the same turns as one that is read at its end."""

import random

import pytest

from tests.store.activity.history import test_readers_claude as claude
from tests.store.activity.history import test_readers_codex as codex
from tests.store.activity.history import test_readers_codex_older as older_codex
from tests.store.activity.history import test_readers_gemini as gemini
from tests.store.activity.history.readings import as_lines, read

WRITERS = {"claude": claude, "codex": codex, "older codex": older_codex, "gemini": gemini}
ODD_LINES = b'{"type": "fr', b"\xff\x00", b"[1]", b"", b'{"type": "unknown"}'


def made_up(writer, chance):
    """Records, and the prompts in them."""
    records, prompts, turn_id = [] if writer is claude else writer.header(), [], None
    for number in range(chance.randint(3, 6)):
        prompts.append(chance.choice(["Go on", f"Tâche {number} 日本"]))
        # Codex lets a person steer a turn, which keeps its id.
        steers = writer is codex and number and chance.random() < 0.5
        turn_id = turn_id if steers else codex.later_id()
        records += writer.prompt(prompts[-1], *[turn_id] * (writer is codex))
        records += writer.said(f"Réponse {number}")
        for _ in range(chance.randint(0, 4)):
            steps = [writer.ran("make", chance.randint(0, 1)), writer.edited("/shop/a.py")]
            steps.append([chance.choice(ODD_LINES)])
            steps += [gemini.compressed(*prompts[-2:])] if writer is gemini else []
            records += chance.choice(steps)
    return records, prompts


def turns_of(reading):
    return [turn for draft in reading.conversations for turn in draft.turns]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kind", WRITERS)
def test_cut_at_any_byte_and_read_on(tmp_path, kind, seed):
    chance, client, path = random.Random(seed), kind.split()[-1], tmp_path / "one.jsonl"
    records, prompts = made_up(WRITERS[kind], chance)
    path.write_bytes(data := as_lines(records))
    whole = {turn.key: turn for turn in turns_of(read(client, path))}
    assert [turn.prompt for turn in whole.values()] == prompts

    ends = [place for place, byte in enumerate(data) if byte == ord("\n")]
    for cut in [*ends, *chance.sample(range(len(data)), 40)]:
        path.write_bytes(data[:cut])
        early = read(client, path)
        for turn in turns_of(early):
            assert turn.steps == whole[turn.key].steps[: len(turn.steps)]
        path.write_bytes(data)
        later = read(client, path, early.resume_at)
        joined = {turn.key: turn for turn in turns_of(early) + turns_of(later)}
        assert list(joined.items()) == list(whole.items())

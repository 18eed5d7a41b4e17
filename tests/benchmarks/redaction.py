"""How many secrets redaction catches, and how many look-alikes it changes.

python -m tests.benchmarks.redaction [--show]

The sets are in tests/fixtures/redaction, one text a line. `⏎` is a line break and `␛` an escape
code. `«…»` is a value that is made from a seed, so that no file holds anything like a token. Its
parts are joined by `+`: a letter of `ALPHABETS` with a length, `UUID`, `P` (a password that a
person chose), `W` (one of plain words), `S` (a generated one with symbols), or literal text.
`«=text»` is that text.
"""

import argparse
import re
import uuid
from pathlib import Path
from random import Random
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits

from aidememo_store.base.limits import FACT_BYTES
from aidememo_store.base.redaction import Redactor

FOLDER = Path(__file__).parents[1] / "fixtures" / "redaction"
SEEDS = 10
ALPHABETS = {
    "R": ascii_letters + digits,
    "U": ascii_letters + digits + "-_",
    "B": ascii_letters + digits + "+/",
    "L": ascii_lowercase + digits,
    "C": ascii_uppercase + digits,
    "H": digits + "abcdef",
    "X": digits + "ABCDEF",
    "D": digits,
}
WORDS = "otter maple rocket winter purple falcon harbor pickle dragon velvet".split()  # noqa: SIM905
# So much of a secret, left in the text, counts as a miss.
TELLING = 6


def _part(name, random):
    word, other = random.sample(WORDS, 2)
    if sized := re.fullmatch(r"([A-Z])(\d+)", name):
        return "".join(random.choices(ALPHABETS[sized[1]], k=int(sized[2])))
    number = random.randrange(10, 2030)
    made = {
        "UUID": str(uuid.UUID(int=random.getrandbits(128), version=4)),
        "W": word + other,
        "S": "".join(random.choices(ALPHABETS["R"] + "!#$%&()*+,-.:;<=>?@[]^_{|}~", k=20)),
        "P": random.choice(
            [
                f"{word}{number}",
                f"{word.title()}{number}!",
                f"{word.title()}{other.title()}{number}",
                f"{word.title()}#{number}{other}",
                f"{word}-{other}-{number}",
                word.title().translate(str.maketrans("aeio", "4310")) + other,
                "".join(random.choices(ALPHABETS["R"], k=14)),
            ]
        ),
    }
    return made.get(name, name)


def filled(template, seed=0):
    """The text, and the values that were made for it."""
    random, values = Random(f"{seed} {template}"), []

    def value(found):
        parts = (_part(name, random) for name in found[1].split("+"))
        values.append(found[1][1:] if found[1][0] == "=" else "".join(parts))
        return values[-1]

    return re.sub("«(.+?)»", value, template).replace("⏎", "\n").replace("␛", "\x1b"), values


def redacted(text):
    return Redactor().text(text, "content", FACT_BYTES)


def templates(name):
    lines = (FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("# ")]


def is_missed(template, seed=0):
    text, values = filled(template, seed)
    left, secret, around = redacted(text), values[-1], text.replace(values[-1], " ")
    pieces = (secret[start : start + TELLING] for start in range(max(len(secret) - TELLING, 0) + 1))
    return any(piece in left and piece not in around for piece in pieces)


def is_changed(template, seed=0):
    text, _ = filled(template, seed)
    return redacted(text) != text


def faults(name, seeds=SEEDS):
    """The share of texts that go wrong, and those texts."""
    is_wrong, all_of = is_missed if name.endswith("secrets") else is_changed, templates(name)
    wrong = [filled(t, seed)[0] for t in all_of for seed in range(seeds) if is_wrong(t, seed)]
    return len(wrong) / (len(all_of) * seeds), wrong


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", action="store_true", help="list the texts that go wrong")
    show = parser.parse_args().show
    for name in sorted(file.stem for file in FOLDER.glob("*.txt")):
        share, wrong = faults(name)
        result = f"{1 - share:.1%} caught" if name.endswith("secrets") else f"{share:.1%} changed"
        print(f"{name}: {len(templates(name))} texts, {SEEDS} seeds, {result}")
        for text in dict.fromkeys(wrong if show else ()):
            print(f"    {text!r} -> {redacted(text)!r}")


if __name__ == "__main__":
    main()

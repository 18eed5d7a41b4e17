"""Real engineering prose: the bullet lines of this Debian system's package changelogs."""

import gzip
import random
import re
from functools import cache
from pathlib import Path

_BULLET = re.compile(r"^\s+[*+-] (.{20,})$", re.MULTILINE)


@cache
def bullets():
    """Distinct lines, in their changelogs' order."""
    lines = {}
    for path in sorted(Path("/usr/share/doc").glob("*/changelog*.gz")):
        if path.is_file():
            text = gzip.decompress(path.read_bytes()).decode(errors="replace")
            lines.update(dict.fromkeys(line.strip() for line in _BULLET.findall(text)))
    if len(lines) < 20_000:
        raise SystemExit("the benchmarks need a Debian system's /usr/share/doc/*/changelog*.gz")
    return [line for line in lines if "\0" not in line]


def facts(count, seed):
    """Distinct texts. Past the supply of real lines, each is the halves of two lines."""
    chance, lines = random.Random(seed), bullets()
    texts = dict.fromkeys(chance.sample(lines, min(count, len(lines))))
    while len(texts) < count:
        first, second = (line.split() for line in chance.sample(lines, 2))
        texts[" ".join(first[: len(first) // 2 + 1] + second[len(second) // 2 :])] = None
    return list(texts)


def words_of(text):
    return re.findall(r"(?<!\S)[A-Za-z]{3,}(?=[.,:;]?(?!\S))", text)


def queries(texts, count, seed):
    """Two to four words of a stored text. No query comes twice."""
    chance, found = random.Random(seed), {}
    while len(found) < count:
        if len(words := words_of(chance.choice(texts))) >= 4:
            found[" ".join(chance.sample(words, chance.randint(2, 4)))] = None
    return list(found)

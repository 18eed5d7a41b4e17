"""Valid samples, each with something wrong in it."""

import json
from copy import deepcopy

from hypothesis import strategies as st

VALUES = [
    *[None, True, 0, -1, 2**63, 2**70, 1.5, 1e308, float("nan"), float("inf"), 253402300800000],
    *["", " ", "x", "\0", "\ud800", "a\nb", "../x", "²", "x" * 2000, "9" * 5000, "[" * 5000],
    *["0000-01-01", "0001-01-01", "9999-12-31", "99999-01-01", "9999-12-31T23:59:59-23:00"],
    *[[], [[]], [None], ["x"], [{}], {}, {"a": 1}, {"\0": "\ud800"}],
]
PIECES = [
    *"\n\r\t\0 \"'`[]{}:,#&*!|>-=\\%@?.²\x1b\x85\u2028\ufeff",
    *["", "---\n", "&a ", "*a", "!!set ", "!!binary ", "? ", "<<: ", "[[", "]]", "## ", "```\n"],
    *["nan", "1e999", "0000-00-00", "9999-12-31T23:59:59-23:00", "9" * 5000, "[" * 120, "\udcff"],
    *["\\ud800", "\\u0000", '"\\U99999999"'],
]


def _places(value):
    """Each container in a JSON value, with each of its keys."""
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from _places(value[key])


def damaged(sample, chance):
    """A text with pieces put in or cut out, or a JSON value with one part replaced or gone."""
    if isinstance(sample, str):
        for _ in range(chance.randint(1, 3)):
            start = chance.randint(0, len(sample))
            # After a separator, the piece takes the place of a whole value.
            if chance.random() < 0.5 and (at := sample.find(chance.choice(":="), start)) > 0:
                start, end = at + 2, sample.find("\n", at) % (len(sample) + 1)
            else:
                end = start + chance.choice([0, 0, 1, 8, len(sample)])
            sample = sample[:start] + chance.choice(PIECES) + sample[end:]
        return sample
    holder, key = chance.choice(list(_places(copy := deepcopy(sample))))
    holder[key] = chance.choice(VALUES)
    if chance.random() < 0.1:
        del holder[key]
    return copy


def as_bytes(sample):
    """A list is JSON lines. A text's lone surrogates become bytes that are not UTF-8."""
    if isinstance(sample, str):
        return sample.encode(errors="surrogateescape")
    return "\n".join(map(json.dumps, sample if isinstance(sample, list) else [sample])).encode()


def made_of(*pieces):
    """Texts in the words of some syntax, or any texts at all."""
    return st.lists(st.sampled_from([*pieces, *PIECES]), max_size=10).map("".join) | st.text()

"""The English that comparing texts relies on. A word that is not here counts as a difference."""


def _standing_for(groups: str) -> dict[str, str]:
    """Each word of a group, and the group's first."""
    return {word: group.split()[0] for group in groups.split(",") for word in group.split()}


_COUNTING = "zero one two three four five six seven eight nine ten eleven twelve"
NUMBER_WORDS = {word: str(number) for number, word in enumerate(_COUNTING.split())}

# After a number. Case matters, as in Mb and MB, and "m" could be anything.
UNIT_SPELLINGS = _standing_for(
    """seconds second secs sec s, milliseconds millisecond ms, minutes minute mins min,
    hours hour hrs hr h, days day, weeks week, months month, years year, % percent"""
)
UNITS = frozenset(
    """seconds milliseconds minutes hours days weeks months years % second minute hour day week
    month year hourly daily nightly weekly monthly yearly us ns m k b kb mb gb tb kib mib gib tib
    hz khz mhz ghz px em rem °c °f $ € £ ¥""".split()  # noqa: SIM905
)

SPELLED_OUT = {
    "can't": "can not",
    "cannot": "can not",
    "won't": "will not",
    "it's": "it is",
    "the": "",
}

# In English, and the commonest in other European languages.
NEGATIONS = frozenset(
    """not no never none nor neither without unless avoid nothing
    nicht kein keine keinen nie niemals ohne niet geen nooit pas jamais aucun aucune nunca não
    ikke inte aldrig не нет нельзя никогда без""".split()  # noqa: SIM905
)
NEGATING_PREFIXES = "un", "in", "im", "non-", "non", "dis", "a"

OPPOSITES = [
    pair.split()
    for pair in """enable disable, before after, increase decrease, raise lower, pass fail,
    succeed fail, public private, ascending descending, allow block, allow deny, allow forbid,
    required optional, faster slower, fast slow, on off, true false, minimum maximum, min max,
    include exclude, inclusive exclusive, accept reject, above below, open closed, oldest newest,
    first last, add remove, more less, higher lower, start stop, up down""".split(",")  # noqa: SIM905
]

# A number after one of these says which thing is meant, not how much.
LABELS = frozenset(
    """# build run job issue ticket pr invoice order step shard node migration incident sprint
    release version commit case item phase day week january february march april may june july
    august september october november december""".split()  # noqa: SIM905
)

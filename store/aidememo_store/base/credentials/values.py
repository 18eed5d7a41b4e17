"""Judges how much a value looks like a secret, whatever it is called."""

import re
from enum import IntEnum

from aidememo_store.base.credentials import vocabulary


class SecretLikeness(IntEnum):
    HARMLESS = 0
    """A reference, a placeholder, a path, a dotted name, a number, a date or a sentence."""
    WORDS = 1
    """A weak password, or just a name: `swordfish`, `registry-creds`."""
    MIXED = 2
    """Letters with digits or symbols, as people make up passwords."""
    RANDOM = 3


JUDGED = 200
"""A value is judged by so much of its start, so that a text full of names takes linear time."""
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_HEXADECIMAL = re.compile(r"(?:0x)?[0-9a-f-]++", re.IGNORECASE)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_CHUNK = re.compile(r"[A-Za-z0-9]+")
_UNSPEAKABLE = re.compile(r"^[^aeiouy]*+$|[^aeiouy]{5}|q[^ul]|j[^aeious]", re.IGNORECASE)
_STAND_IN = re.compile(
    r"""\[REDACTED | \.\.\. | … | \*\*\* | •• | (?i:^x{4}|x{6})  # masked
      | ^\$[{(] | ^\{\{ | ^<[%?=] | ^\\?[$%#]?\{[\w.]++[}\[(:] | \$\{\w++\} | \{[a-z_.]{3,40}\}
      | ^%[\w():]++%$ | ^%[(s] | ^\$\d$ | ^@[\w.]++\(  # filled in by a shell or a template
      | ^<[\w .:|/-]++>?$ | ^\[[\w .-]++\]$ | ^\([\w .-]++\)$  # or by the reader
      | ^[a-z][a-z0-9+]{1,20}:// | ^(?:arn|vault|secrets?|env|file|ref|ssm|unix|keyring):
      | ^ENC[(\[] | ^\$(?:2[aby]|argon2\w{1,2}|[156y])\$  # encrypted or hashed
      | ^(?:pbkdf2|argon2|bcrypt|scrypt|md5|sha1)\w*+\$ | ^(?i:sha(?:1|256|384|512))[:-]
      | \\[wdsb][+*{] | ^\(\?  # a regular expression""",
    re.VERBOSE,
)
_PATH = re.compile(
    r"""(?:~|\.{1,2}|\$\w++)/ | /(?:[a-z][a-z0-9_.-]++|Users)(?:/|$) | [A-Za-z]:[\\/] | \.\\
      | [\w./@-]{1,200}\.(?:pem|key|crt|pub|p12|jks|json|ya?ml|toml|txt|md|env|py|[jt]s|go|csv|html?
        |png|jpe?g|svg|pdf|zip|gz|log|sql|parquet|sock)
        (?:$|[:#])""",
    re.VERBOSE,
)
_FIGURE = re.compile(
    r"""[-+~^<>=$€£\#v]{0,2}\d[\d.,:/_+x-]*+
        (?:e-?\d++|(?i:[mnµ]?s|[hdwykmx%]|[kmgt]i?b|min|px|bits?|th|st|[nr]d)|(?<=-)[a-z-]++)?\+?
      | \d{4}-\d\d-\d\d[T_ ][\d:.+Z-]++
      | [A-Z][A-Z0-9]{1,9}(?:[-#]\d{1,7}){1,2}  # a ticket
      | v?\d++\.\d++[\w.+-]*+
      | [\w.+-]++@[a-z0-9-]++(?:\.[a-z]{2,20})++ | [a-z][\w.-]*+:\d{2,5}""",
    re.VERBOSE,
)
_DOTTED = re.compile(r"[$@]?[A-Za-z_][\w-]*+(?:(?:\??\.|::|->)[A-Za-z_][\w-]*+)++!?")
_ODD_DIGITS = re.compile(r"\d[A-Za-z]{1,3}\d|\d{4}$")
_VARIABLE = re.compile(r"(?:\\?\$|[@:*&!]|--?|\*\*|\$env:)[A-Za-z_][\w-]*+")
_NAME = re.compile(r"[^\W\d]++(?:[-/+' ][^\W\d]++)*+")
_KEY_LIKE = re.compile(r"[\w+/=.:~%|-]++", re.ASCII)
_EXCLAIMED = re.compile(r"(?<=^[a-z]{4})([a-z]*)!$")
_SHORTEST, _SHORTEST_RANDOM = 4, 16


def words_in(name: str) -> list[str]:
    """The parts of an identifier, in lower case."""
    return [piece.lower() for piece in _PIECE.findall(name)]


def look_of(value: str) -> SecretLikeness:
    if len(value) < _SHORTEST or _STAND_IN.search(value) or _PATH.match(value):
        return SecretLikeness.HARMLESS
    if is_random(value):
        return SecretLikeness.RANDOM
    # As a sentence may have it: "(50/50", "successfully!".
    value = value.lstrip("(") if value[-1].isalnum() else _EXCLAIMED.sub(r"\1", value)
    if _FIGURE.fullmatch(value) or not _CHUNK.search(value):
        return SecretLikeness.HARMLESS
    if _DOTTED.fullmatch(value) and not _ODD_DIGITS.search(value):
        return SecretLikeness.HARMLESS
    words = words_in(value)
    if vocabulary.PLACEHOLDERS.intersection(words) or value.lower() in vocabulary.ORDINARY:
        return SecretLikeness.HARMLESS
    if _VARIABLE.fullmatch(value) and (
        _NAME.fullmatch(value[1:].strip("-*")) or _is_compound(value)
    ):
        return SecretLikeness.HARMLESS
    if " " in value:
        is_phrase = value.islower() and _NAME.fullmatch(value)
        is_sentence = not vocabulary.ORDINARY.isdisjoint(words) or "pass" in value
        return SecretLikeness.HARMLESS if is_sentence or not is_phrase else SecretLikeness.WORDS
    if not (rest := vocabulary.TECHNICAL.sub("", value).strip("-_/")):
        return SecretLikeness.HARMLESS
    if "/" in value and _KEY_LIKE.fullmatch(value) and _share_of_words(value) > 0.6:
        return SecretLikeness.HARMLESS
    is_jumble = len(words) > 3 and value.isalpha() and _share_of_words(value) < 0.7
    is_plain = _NAME.fullmatch(re.sub(r"[-_/]{2,}", "-", rest))
    return SecretLikeness.WORDS if is_plain and not is_jumble else SecretLikeness.MIXED


def is_random(value: str) -> bool:
    """Whether a value is long, and made neither of words nor of short pieces such as a date's."""
    if len(value) < _SHORTEST_RANDOM or not _KEY_LIKE.fullmatch(value):
        return False
    if UUID.fullmatch(value):
        return True
    chunks = [chunk for chunk in _CHUNK.findall(value) if len(chunk) >= 7 and not chunk.isdigit()]
    if not chunks:
        return False
    # A readable prefix, such as `prod_api_key_`, does not make the rest any less random.
    longest = max(chunks, key=len)
    judged = longest if len(longest) >= 24 else value
    is_one_case = len(longest) >= 16 and longest in (longest.lower(), longest.upper())
    if is_one_case and len(re.findall(r"\d[A-Za-z]", longest)) > 1:
        return True
    changes = len(_PIECE.findall(judged)) - len(_CHUNK.findall(judged))
    return _share_of_words(judged) < (0.7 if changes > len(judged) / 4 else 0.4)


def is_hexadecimal(value: str) -> bool:
    """Whether a value is written as commits, digests and UUIDs are."""
    return _HEXADECIMAL.fullmatch(value) is not None


def _share_of_words(value: str) -> float:
    spoken = total = 0
    for chunk in _CHUNK.findall(value):
        total += len(chunk)
        for piece in _PIECE.findall(chunk):
            # Capitals make a word in `API_KEY`, and hardly ever in `xQAWMi`.
            is_word = len(piece) > 2 and (chunk.isupper() or not piece.isupper())
            spoken += len(piece) * (is_word and not _UNSPEAKABLE.search(piece))
    return spoken / max(total, 1)


def _is_compound(value: str) -> bool:
    return "_" in value or value.isupper() or value.startswith("$env:")

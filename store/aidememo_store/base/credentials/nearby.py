"""Finds values that look like nothing but a secret, shortly after a word that speaks of one.

This covers the languages and turns of phrase that no other rule knows.
"""

import re
from collections.abc import Iterator

from aidememo_store.base.credentials.literals import literal_at
from aidememo_store.base.credentials.names import NameMeaning, lowered, name_around, read_name
from aidememo_store.base.credentials.values import JUDGED, SecretLikeness, is_hexadecimal, look_of

_REACH = 70
_CUE = re.compile(
    r"passw|passphr|pwd|secret|token|key|cred|auth|log ?in|sign.?in|jwt|hmac|fernet|crypt|cipher"
    r"|connect|user"
)
_OF_KEYS = "jwt", "hmac", "fernet", "crypt", "cipher", "login"
_OF_LOGINS = "log", "sign", "connect", "user", "auth", "cred"
# A value starts after a space, a quotation mark or a bracket; not inside a path or a URL.
_START = re.compile(r"""(?<=[\s"'`(\[>])[^\s"'`(\[<]{8}""")
# Whatever has a name of its own, such as `client_id: …` or `commit …`, is judged by that.
_NAMED_OTHERWISE = re.compile(
    r"""(?: (?:id|ids|name|hash|sha\d{0,3}|digest|fingerprint|public|pub|cursor|etag|nonce|state
            |user|version|commit|trace|request|session|class|host|file|branch|for|by|in|of|from)
          (?:[ ]is|[ ]was)?[\\"'`*]{0,3}[ ]?[:=]?[ ]?[\\"'`]{0,3}
        | ssh-\w{3,8}[ ] )\Z""",
    re.VERBOSE,
)
_STRONG_PASSWORD = re.compile(
    r"""(?=.*[a-z])(?=.*\d)(?:
        (?=.*[A-Z])[\w!#$%&*@^?-]*[!#$%&*@^?][\w!#$%&*@^?-]*  # Summer2026!
      | [A-Z][a-z]*+\d[a-z]++\d[a-z\d]*+  # Tr0ub4dor
    )""",
    re.VERBOSE | re.ASCII,
)
_WORDS_AND_A_NUMBER = re.compile(r"(?:[A-Z][a-z]{3,}+){1,3}\d{3,}+")
_NAMED_AFTERWARDS = re.compile(
    r"""["'`]? (?:is|as) (?:the|my|our|your) (?:\w{1,20} ){0,2}?"""
    r"(?:(password)|token|secret|API key)\b"
)


def unnamed_secrets(text: str) -> Iterator[tuple[int, int]]:
    lower, position = lowered(text), 0
    while cue := _CUE.search(lower, position):
        name_start, position = name_around(text, cue, position)
        name = read_name(text[name_start:position])
        holds = name.holds if name and name.is_exact else None
        of_login = holds is NameMeaning.PASSWORD or cue[0].startswith(_OF_LOGINS)
        of_key = holds in (NameMeaning.PASSWORD, NameMeaning.SECRET) or cue[0] in _OF_KEYS
        if not (of_login or of_key):
            continue
        for start in _START.finditer(text, position, position + _REACH + 8):
            value = literal_at(text, start.start())
            if not value or _NAMED_OTHERWISE.search(lower[max(value.start - 24, 0) : value.start]):
                continue
            if (of_key and _is_key(value.text)) or (of_login and _is_password(value.text, holds)):
                position = value.whole_end(text)
                yield value.start, position
                break


def secrets_named_afterwards(text: str) -> Iterator[tuple[int, int]]:
    """Find the secrets that are named after their value, as in "use … as the password"."""
    for found in _NAMED_AFTERWARDS.finditer(text):
        value = re.split(r"""[\s"'`]""", text[max(found.start() - JUDGED, 0) : found.start()])[-1]
        is_password = found[1] and len(value) >= 8 and look_of(value) is SecretLikeness.MIXED
        if is_password or _is_key(value):
            yield found.start() - len(value), found.start()


def _is_key(value: str) -> bool:
    """Whether a value looks like a key. Commits, digests and UUIDs do not count."""
    is_one_value = len(value) >= 24 and not re.search(r"[:%]|=[^=]|^[a-z]{3,8}_", value)
    return is_one_value and look_of(value) is SecretLikeness.RANDOM and not is_hexadecimal(value)


def _is_password(value: str, holds: NameMeaning | None) -> bool:
    if not 8 <= len(value) <= 40:
        return False
    is_likely = holds is NameMeaning.PASSWORD and _WORDS_AND_A_NUMBER.fullmatch(value)
    is_strong = _STRONG_PASSWORD.fullmatch(value) and not re.search(r"[#@]\d+$", value)
    return bool(is_likely or is_strong) and look_of(value) >= SecretLikeness.MIXED

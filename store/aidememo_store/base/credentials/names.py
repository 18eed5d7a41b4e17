"""Judges what a variable, key, flag or header is said to hold."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from aidememo_store.base.credentials import vocabulary
from aidememo_store.base.credentials.values import words_in


class NameMeaning(Enum):
    PASSWORD = auto()
    """Chosen by a person, so it may look like anything."""
    SECRET = auto()
    """A token, or a key that unlocks something."""
    UNSURE = auto()
    """A `key`, `auth` or `sig`: only a random value makes it a secret."""


class JudgedName(NamedTuple):
    holds: NameMeaning
    is_exact: bool
    """No word of unknown meaning follows, as one does in `password_sent`."""
    is_compound: bool
    is_constant: bool
    """In capitals, as an environment variable is."""
    words: tuple[str, ...] = ()


_NAME_START = re.compile(r"[A-Za-z0-9_.-]{0,60}")
_NAME_END = re.compile(r"(?:[A-Za-z0-9_]|[.-](?=\w)){0,60}")
_PASSWORD = re.compile(
    r"(\w*?)(pass(?:word|wd|phrase|code|wort)?|pwd)|(?:root|bind|admin|user|db)?pw|psk|authtok"
)
_UNSURE = {"auth", "authorization", "sig", "signature", "salt", "pepper"}
_CREDENTIALS = {"credential", "credentials", "creds"}


def lowered(text: str) -> str:
    """The text in lower case, with every position kept, which `lower` alone does not promise."""
    return text.encode("ascii", "replace").decode().lower()


def name_around(text: str, word: re.Match[str], earliest: int) -> tuple[int, int]:
    """The span of the name that a word is part of."""
    # Read backwards, since a pattern that began with the name's start would try every letter.
    ahead = _NAME_START.match(text[max(word.start() - 60, earliest) : word.start()][::-1])
    rest = _NAME_END.match(text, word.end())
    assert ahead and rest
    return word.start() - ahead.end(), rest.end()


@lru_cache(maxsize=1024)
def read_name(name: str) -> JudgedName | None:
    """Judge a name by its last word that suggests a credential. None if it has no such word."""
    # In `token.expiry`, only the last part names the value.
    words = words_in(name.rpartition(".")[2] if not name.lower().endswith(".key") else name)
    for place in reversed(range(len(words))):
        before, word = words[place - 1] if place else "", words[place]
        if holds := _held_by(before, word):
            after = {one for one in words[place + 1 :] if not one.isdigit()} - vocabulary.STAGES
            if word == "secret" and after == {"id"}:
                # Vault's is a credential, and AWS's a name.
                holds, after = NameMeaning.SECRET if "vault" in words else NameMeaning.UNSURE, set()
            if after & vocabulary.ATTRIBUTES or before in vocabulary.OPEN:
                return None
            is_compound = len(words) > 1 or "." in name or word not in vocabulary.OF_CREDENTIALS
            return JudgedName(holds, not after, is_compound, name.isupper(), tuple(words))
    return None


def _held_by(before: str, word: str) -> NameMeaning | None:
    if found := _PASSWORD.fullmatch(word):
        is_other = found[2] == "pass" and (found[1] or before) in vocabulary.NOT_PASSWORDS
        return None if is_other else NameMeaning.PASSWORD
    if word.endswith(("secret", "token")) or word in _CREDENTIALS or (before and word == "pat"):
        return NameMeaning.SECRET
    if word.endswith("key"):
        if (word[:-3] or before).endswith(tuple(vocabulary.KEYS_THAT_UNLOCK)):
            return NameMeaning.SECRET
        return NameMeaning.UNSURE if word == "key" else None
    if word == "keys" and before in vocabulary.KEYS_THAT_UNLOCK:
        return NameMeaning.UNSURE
    return NameMeaning.UNSURE if word in _UNSURE else None

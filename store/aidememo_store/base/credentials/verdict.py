"""Weighs a name against its value. The surer the name, the less the value has to look the part."""

import re
from enum import IntEnum

from aidememo_store.base.credentials import vocabulary
from aidememo_store.base.credentials.names import JudgedName, NameMeaning, read_name
from aidememo_store.base.credentials.values import (
    JUDGED,
    SecretLikeness,
    is_hexadecimal,
    look_of,
    words_in,
)


class Attachment(IntEnum):
    """How sure it is that the value is the name's."""

    LOOSE = 1
    """It stands next to it, or a few words on."""
    LIKELY = 2
    """It follows `:` or `=`, but may be prose or code."""
    CERTAIN = 3


_IDENTIFIER = re.compile(r"[A-Za-z_]\w*+")
_SLUG = re.compile(r"(?:(?:[a-z]*+|[A-Z]*+)\d*+[-_./:]){1,20}+(?:[a-z]++|[A-Z]*+)\d*+")
_ASSIGNS = re.compile(r"[A-Za-z_-]++=(?:[^=]|$)")


def is_secret_under(key: str, value: str) -> bool:
    """Whether a value that stands by itself under a key, as in JSON, is a secret."""
    name = read_name(key[-JUDGED:])
    return name is not None and is_secret(name, Attachment.CERTAIN, value[:JUDGED])


def is_secret(name: JudgedName, attachment: Attachment, value: str) -> bool:
    if attachment is Attachment.LOOSE and (not name.is_exact or _ASSIGNS.match(value)):
        return False
    look = look_of(value)
    if look is SecretLikeness.RANDOM:
        # A bare "key" is as often a record's or a cache's.
        is_named = name.is_compound and name.is_exact and attachment is not Attachment.LOOSE
        return name.holds is not NameMeaning.UNSURE or is_named or not is_hexadecimal(value)
    if name.holds is NameMeaning.PASSWORD:
        return _is_password(name, attachment, value, look)
    if not name.is_exact or look is SecretLikeness.HARMLESS or _names_a_secret(value):
        return False
    if name.holds is NameMeaning.UNSURE:
        is_setting = name.is_constant and name.is_compound and attachment is Attachment.CERTAIN
        is_long_mix = look is SecretLikeness.MIXED and len(value) >= 12
        return is_setting and is_long_mix and not _SLUG.fullmatch(value)
    if look is SecretLikeness.MIXED:
        if attachment is Attachment.CERTAIN:
            return len(value) >= 8
        is_long = len(value) >= (8 if name.is_compound else 12)
        return attachment is Attachment.LIKELY and is_long and not _SLUG.fullmatch(value)
    words = words_in(value)
    is_phrase = len(words) != 2 and vocabulary.STAGES.isdisjoint(words) and "_" not in value
    is_phrase = is_phrase and value.islower() and len(value) >= 10
    return attachment is Attachment.CERTAIN and name.is_compound and is_phrase


def is_variable(value: str, is_code: bool, name: JudgedName) -> bool:
    """Whether a value is a variable, as in `login(password=pw1)` or `password: userInput`."""
    if not _IDENTIFIER.fullmatch(value) or (look := look_of(value)) is SecretLikeness.RANDOM:
        return False
    if is_code and _names_a_secret(value):
        return True
    return look is SecretLikeness.WORDS and len(words_in(value)) > 1 and not name.is_constant


def _is_password(
    name: JudgedName, attachment: Attachment, value: str, look: SecretLikeness
) -> bool:
    is_sure = attachment is Attachment.CERTAIN and name.is_exact
    if value.isdigit():
        return is_sure and len(value) >= 6
    if look is SecretLikeness.MIXED:
        return is_sure or (len(value) >= 6 and not _names_a_secret(value))
    if look is SecretLikeness.HARMLESS or not is_sure:
        return False
    if name.is_constant and name.is_compound:
        # In `RESET_PASSWORD = "reset_password"`, a constant spells itself out.
        words = tuple(words_in(value))
        is_its_name = len(words) > 1 and words == name.words[-len(words) :]
        return not (is_its_name or (value.isupper() and _names_a_secret(value)))
    # "Password" and "Contraseña" label a field.
    is_label = value.isupper() or (value.istitle() and not value.isascii())
    is_label = is_label or value.lower() in name.words[:-1]
    return not is_label and (value == "secret" or not _names_a_secret(value))


def _names_a_secret(value: str) -> bool:
    """Whether a value only names a secret: `stripe-key-v2` does, and `Secret2026!` does not."""
    words = words_in(value)
    if vocabulary.OF_CREDENTIALS.isdisjoint(words):
        return False
    is_numbered = words[-1].isdigit() and len(words[-1]) > 1
    return bool(_SLUG.fullmatch(value) or (_IDENTIFIER.fullmatch(value) and not is_numbered))

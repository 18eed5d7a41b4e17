"""Applies every rule to a text."""

import re
from typing import NamedTuple

from aidememo_store.base.credentials import named, nearby, placed, tokens
from aidememo_store.base.credentials.hints import LONG_WORD


class FoundCredential(NamedTuple):
    start: int
    end: int
    kind: str


# Each rule is applied only to a text that holds its hint, in lower case. Where two find the same
# value, the earlier one names it.
_RULES = (
    ("private key", tokens.private_keys, re.compile("-----begin|ls0tls1c")),
    ("token", tokens.prefixed_tokens, LONG_WORD),
    ("password in a URL", placed.url_passwords, re.compile("[@?&]")),
    ("webhook address", placed.webhooks, re.compile("hook")),
    ("authorization header", placed.headers, re.compile("bearer|authorization|cookie")),
    ("password or key assignment", named.named_secrets, None),
    ("password or key assignment", named.secrets_before_their_names, re.compile("value")),
    ("password in a .pgpass line", placed.pgpass_passwords, re.compile(r":(?:\d{4}|\*):")),
    ("password or key assignment", named.passwords_in_other_languages, re.compile("[:：=是为は]")),
    (
        "password in a command",
        placed.command_passwords,
        re.compile(r" -\w| --|pass|masterauth|identified|securestring|add_user|\([\"'u]"),
    ),
    ("password or key", nearby.unnamed_secrets, re.compile(r"\d|[a-z]{24}")),
    ("password or key", nearby.secrets_named_afterwards, re.compile("s (?:the|my|y?our) ")),
)
# Colours, and the line breaks of text that was pasted from JSON or a log.
_ESCAPE = re.compile(r"(?:\x1b|\\(?:e|033|x1[bB]|u001[bB]))\[[\d;]{0,20}[mK]|\\{1,2}[nrt]")


def find_credentials(text: str) -> list[FoundCredential]:
    """Find the credentials in a text, in order and without overlaps."""
    plain = _ESCAPE.sub(_blanked, text)
    lower = plain.lower()
    found = [
        FoundCredential(start, end, kind)
        for kind, rule, hint in _RULES
        if hint is None or hint.search(lower)
        for start, end in rule(plain)
    ]
    joined: list[FoundCredential] = []
    for one in sorted(found, key=lambda one: one.start):
        if joined and one.start <= joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(one.end, joined[-1].end))
        else:
            joined.append(one)
    return joined


def _blanked(escape: re.Match[str]) -> str:
    """White space of the same length, so that positions stay."""
    return ("\n" if escape[0][-1] == "n" else " ").rjust(len(escape[0]))

"""Removes recognisable credentials from text before it is stored."""

import json
import re
from typing import Any

from aidememo_store import limits
from aidememo_store.errors import InvalidInput
from aidememo_store.text import clean_name

MARK = "[REDACTED]"

_PREFIXED_TOKEN = re.compile(
    r"""(?<![\w-])(?P<secret>
        (?:gh[pousr]_|github_pat_|glpat-|[sr]k_(?:live|test)_|whsec_|xox[abeprs]-|xapp-)[\w-]{16,}
      | (?:npm|hf|dop_v1|shpat)_[A-Za-z0-9]{30,}
      | (?:ya29\.|GOCSPX-|SG\.[\w-]{22}\.)[\w-]{24,}
      | pypi-AgE[\w-]{30,}
      | sk-(?=[\w-]{0,200}?[A-Za-z0-9]{16})[\w-]{20,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b
      | AIza[\w-]{35}
      | eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*
    )""",
    re.VERBOSE | re.ASCII,
)
_PRIVATE_KEY = re.compile(
    r"(?P<secret>-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:(?:[^-]|-(?!----))*+-----END [A-Z ]{0,50}-----|(?:\s++[A-Za-z0-9+/=]{16,})+))"
)
_URL_PASSWORD = re.compile(r"://[^\s/:@]*+:(?!\d+[?#])(?P<secret>[^\s/]+)@")
_WEBHOOK = re.compile(r"hooks\.slack\.com/services/\w++/\w++/(?P<secret>[\w-]{16,})")
_AUTH_HEADER = re.compile(
    r"\b(?:(?:bearer|authorization: *token) +(?=[\w.~+/=-]{0,200}\d)|authorization: *basic +)"
    r"(?P<secret>[\w.~+/=-]{12,})",
    re.IGNORECASE,
)
_ASSIGNMENT = re.compile(
    r"""(?P<flag>--(?:[a-z]{1,20}-){0,3})?
        (?:(?P<password>pass(?:word|wd|phrase)|_pass|[_;]pwd)
          |secret|token|(?:api|access|account|secret|private|signing|encryption)[_-]?key(?:_base)?)
        ["']?(?P<sign>[ \t]{0,8}(?::=|=>|[:=])(?![:=])[ \t]{0,8}|(?(flag)[ ]|(?!)))
        (?P<quote>["'])?
        (?P<secret>(?(quote)(?:(?!(?P=quote)).)+
          |(?:(?![,;&]\w{1,32}=)[^\s"'`])+(?<![.,;)])  # up to the next name=value
        ))""",
    re.VERBOSE | re.IGNORECASE,
)
# A value that points at a secret, or says that there is none, is worth keeping.
_REFERENCE = re.compile(
    r"\$[{(]|\$[A-Z_][A-Z0-9_]*$|\$[a-z_]+$|[<{]|%[(s]|\[REDACTED|(?:\*+|x+|\.+|…)$|[A-Za-z_.]+[(\[]"
    r"|(?:os|env|process|self|settings|config|secrets)\.|(?i:true|false|none|null|nil)$"
)
# In `connect(password=db_password)`, the value is a variable.
_ARGUMENT = re.compile(r"[a-z_.]{0,64}(?:password|secret|token|key)[,)]")
# Most text holds none of these, which spares it the patterns above.
_HINT = re.compile(
    r"pass|pwd|secret|token|key|bearer|authorization|://|gh[pousr]_|_pat_|glpat-|k_live|k_test"
    r"|whsec_|xox|xapp-|npm_|hf_|pypi-|sk-|akia|asia|aiza|eyj|dop_v1|shpat_|ya29|gocspx|sg\.|hooks\."
)


def _is_secret(found: re.Match[str]) -> bool:
    value = found["secret"]
    if found.re is not _ASSIGNMENT:
        return not _REFERENCE.match(value)
    if _REFERENCE.match(value) or len(value) < (4 if found["password"] else 8):
        return False
    if _ARGUMENT.match(found.string, found.start("secret")):
        return False
    if found["sign"] == "=" or found["quote"]:
        return True
    # "password: required" and "token: 15-minute expiry" are prose.
    long_enough = len(value) >= (6 if found["password"] else 16)
    return long_enough and any(map(str.isdigit, value))


_PATTERNS = (
    ("private key", _PRIVATE_KEY),
    ("token", _PREFIXED_TOKEN),
    ("password in a URL", _URL_PASSWORD),
    ("webhook address", _WEBHOOK),
    ("authorization header", _AUTH_HEADER),
    ("password or key assignment", _ASSIGNMENT),
)


class Redactor:
    """Checks and redacts the texts of one write, and remembers which kinds it removed."""

    __slots__ = ("kinds",)

    def __init__(self) -> None:
        self.kinds: tuple[str, ...] = ()

    def text(self, text: str, what: str, limit: int) -> str:
        limits.check_text(text, what, limit)
        return self._redacted(text)

    def brief(self, text: str | None, what: str) -> str | None:
        """A trimmed title, citation or focus; None when it is blank."""
        return (text and self.text(text, what, limits.BRIEF_BYTES).strip()) or None

    def name(self, name: str | None, what: str) -> str | None:
        name = clean_name(name, what)
        return name and self._redacted(name)

    def json(self, value: object, what: str, limit: int = limits.JSON_BYTES) -> Any:
        """A copy of any JSON value."""
        try:
            text = json.dumps(value, ensure_ascii=False, allow_nan=False)
        except (TypeError, ValueError, RecursionError):
            raise InvalidInput(f"{what} cannot be written as JSON") from None
        limits.check_text(text, what, limit)

        def walk(part: Any, key: str, depth: int) -> Any:
            if depth > limits.JSON_DEPTH:
                raise InvalidInput(f"{what} is nested more than {limits.JSON_DEPTH} deep")
            if isinstance(part, dict):
                return {self._redacted(k): walk(one, k, depth + 1) for k, one in part.items()}
            if isinstance(part, list):
                return [walk(one, key, depth + 1) for one in part]
            if not isinstance(part, str):
                return part
            # Its key may be all that marks a value as a secret.
            assignment = f'{key}="{(part := self._redacted(part))}"'
            return MARK if self._redacted(assignment).endswith(f'="{MARK}"') else part

        return walk(json.loads(text), "", 0)

    def _redacted(self, text: str) -> str:
        if not _HINT.search(text.lower()):
            return text
        for kind, pattern in _PATTERNS:
            redacted = pattern.sub(_masked, text)
            if redacted != text and kind not in self.kinds:
                self.kinds += (kind,)
            text = redacted
        return text


def _masked(found: re.Match[str]) -> str:
    if not _is_secret(found):
        return found[0]
    start, end = found.span("secret")
    return found.string[found.start() : start] + MARK + found.string[end : found.end()]


def redaction_notices(kinds: tuple[str, ...]) -> list[str]:
    """What a reply says when credentials were removed."""
    return [f"Redacted before storing: {', '.join(kinds)}."] if kinds else []

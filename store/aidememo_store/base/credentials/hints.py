"""A quick test that spares most texts the loading and applying of the rules."""

import re

LONG_WORD = re.compile(r"(?<![a-z0-9_-])[a-z0-9_-]{16}")
_WORDS = re.compile(
    r"pass|pw|psk|secret|token|key|auth|cred|sig|salt|pepper|bearer|log ?in|user|cookie|connect"
    r"|_pat|@| -[-a-z]|identified|securestring|senha|kennwort|contraseña"
    r"|:(?:\d{4}|\*):"
)
_OTHER_SCRIPTS = re.compile("пароль|密[码碼]|口令|パスワード|비밀번호")


def may_hold_credentials(text: str) -> bool:
    lower = text.lower()
    if _WORDS.search(lower) or LONG_WORD.search(lower):
        return True
    return not lower.isascii() and _OTHER_SCRIPTS.search(lower) is not None

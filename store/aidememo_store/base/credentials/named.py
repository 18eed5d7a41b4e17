"""Finds secrets by what they are called: a name, whatever joins it to a value, and that value."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from aidememo_store.base.credentials.literals import ValueLiteral, literal_at
from aidememo_store.base.credentials.names import (
    JudgedName,
    NameMeaning,
    lowered,
    name_around,
    read_name,
)
from aidememo_store.base.credentials.verdict import (
    Attachment,
    is_secret,
    is_secret_under,
    is_variable,
)


class _Joint(NamedTuple):
    sign: str
    """`=`, `:`, or empty for a space, a comma or a few words."""
    end: int
    is_spaced: bool = False


_STEM = re.compile(r"pass|pw|psk|secret|token|key|auth|cred|sig|salt|pepper|_pat\b")
_TRANSLATED = re.compile(
    r"(?:密码|密碼|口令|パスワード|비밀번호|[Пп]ароль|[Cc]ontraseña|[Ss]enha|Kennwort"
    r"|[Mm]ot de passe)[ *]{0,3}[:：=是为は][ *]{0,3}"
)
_CLOSE = r"""(?:\\{0,7}["'`]|&quot;|\*|__|[\])]){0,4}"""
_GAP = r"[ \t]{0,40}+"
_SIGN = re.compile(
    rf"""{_CLOSE}
    (?: (?::[ ]?|[ ]) (?:&(?:'static[ ])?)?  # a declared type
        (?:[Ss]tr(?:ing)?|bytes|SecretStr|Final|Optional\[str\])\?? (?:[ ]\|[ ]None)? (?=[ ]?=)
      | \[\](?=[ ]?=)
    )?
    (?P<before>{_GAP})
    (?: :=|=>|\?=|\|\|=|[=!]==?(?=[ ]?["']\S{{6}})|<-|:-(?=\w)|=(?![=~])|%3[Dd]
      | (?P<colon>[:：])(?!:) ) (?:\*\*|__)?
    (?P<after>{_GAP})
    (?: (?:[|>][-+]?|\n{{1,2}}```\w{{0,9}})[ ]?\r?\n{_GAP}  # a value on the next line
      | [\\(]?\r?\n{_GAP}(?=["'])
      | (?:new[ ])?(?:Secret\w{{0,9}}|String(?:::from)?|Some|Buffer\.from)\((?=b?["'])  # or wrapped
    )?
    """,
    re.VERBOSE,
)
# `name: X` and then `value: Y`, in YAML, JSON, XML or HCL; or an element's text.
_PAIR = re.compile(
    rf"""{_CLOSE}
    (?: [\s,{{]{{1,60}}+ (?:(?:type|description|sensitive)[ :=][^\n]{{1,100}}+\s{{1,40}}+){{0,3}}
        (?:"[Tt]ype":[ ]?"\w{{1,20}}",\s{{0,40}}+)?
        \\?["']?(?:(?:Parameter)?[Vv]alue|default)\\?["']? {_GAP}[:=]{_GAP}
      | (?:</\w{{1,20}}>\s{{0,40}}<(?:value|string))? >(?:<!\[CDATA\[|(?=[^<>\s]{{1,200}}+</))
    )""",
    re.VERBOSE,
)
# The same pair the other way round. In YAML the value then opens its item.
_REVERSED_PAIR = re.compile(
    r"""(?:-[ ]|\{\s{0,40}+)["']?[Vv]alue["']?[ ]?[:=][ ]?["']?(?P<value>[^\s"',]{4,200}+)["']?
        [\s,]{1,40}+["']?(?:[Nn]ame|[Kk]ey)["']?[ ]?[:=][ ]?["']?(?P<name>[\w.-]{1,100}+)""",
    re.VERBOSE,
)
_BESIDE = re.compile(
    rf"""\\?["']\]?\)? {_GAP}(?:,|\|\||\?\?|\?:|or){_GAP} (?:default=)?(?=\\?["'])  # an argument
      | {_GAP}(?:\|\||\?\?){_GAP}(?=["'])  # a fallback
      | {_CLOSE}[ ]{{1,40}}+\|[ ]{{1,40}}+  # the next cell of a table
      | (?:{_CLOSE}\.(?:type|fill|send_keys|sendKeys))?\((?=b?["'])  # a setter
      | ,[ ]it(?:'s|[ ]is)[ ] | {_CLOSE}[ \t]{{1,40}}+(?:--body[ ]|--value[ ])?""",
    re.VERBOSE,
)
_PROSE = re.compile(
    rf"""{_CLOSE}
    (?:[ ](?: (?:for|of|on|to|in|at)(?:[ ][^\s:=]{{1,40}}+){{1,5}}?
      | \d\d? | \([^()\n]{{1,30}}\) ))??
    (?: (?:[ ](?:is|was|to|now|still|set|reset|changed|been|has|currently|->|→|—|-)){{1,4}}:? | : )
    (?:\*\*)?[ ]{{1,4}}""",
    re.VERBOSE,
)
_SCHEME = re.compile(r"(?i:bearer|basic|token|api-?key|key|bot|splunk|ssws|oauth) +|base64:|pass:")
_USER = re.compile(r"[a-z]\w{1,20}[:/](?=\w)")
_MORE_WORDS = re.compile(r" \w++(?![:=])")
_LINE_END = re.compile(r"[ \t]{0,40}+(?:$|[\r\n#])")
# As in "tests pass 50/50", "PASS: TestLogin2" and the command `passwd deploy2`.
_NO_NAMES = {("pass", ""), ("Pass", ""), ("PASS", ""), ("PASS", ":"), ("passwd", "")}
_PASSWORD = JudgedName(NameMeaning.PASSWORD, is_exact=True, is_compound=False, is_constant=False)


def named_secrets(text: str) -> Iterator[tuple[int, int]]:
    lower, position = lowered(text), 0
    while stem := _STEM.search(lower, position):
        start, position = name_around(text, stem, position)
        if (name := read_name(spelled := text[start:position])) is None:
            continue
        for joint in _joints(text, position):
            if (spelled, joint.sign) in _NO_NAMES:
                break
            if value := _secret_after(text, start, name, joint):
                position = value.whole_end(text)
                yield value.start, position
                break


def secrets_before_their_names(text: str) -> Iterator[tuple[int, int]]:
    for found in _REVERSED_PAIR.finditer(text):
        if is_secret_under(found["name"], found["value"]):
            yield found.span("value")


def passwords_in_other_languages(text: str) -> Iterator[tuple[int, int]]:
    for found in _TRANSLATED.finditer(text):
        if value := _secret_after(text, found.start(), _PASSWORD, _Joint("", found.end())):
            yield value.start, value.end


def _joints(text: str, name_end: int) -> Iterator[_Joint]:
    if sign := _SIGN.match(text, name_end):
        is_spaced = bool(sign["before"] or sign["after"])
        yield _Joint(":" if sign["colon"] else "=", sign.end(), is_spaced)
    elif pair := _PAIR.match(text, name_end):
        yield _Joint("=", pair.end())
    else:
        loose = (pattern.match(text, name_end) for pattern in (_BESIDE, _PROSE))
        yield from (_Joint("", found.end()) for found in loose if found)


def _secret_after(
    text: str, name_start: int, name: JudgedName, joint: _Joint
) -> ValueLiteral | None:
    value = literal_at(text, joint.end)
    if value and (scheme := _SCHEME.match(text, value.start)):
        value = literal_at(text, scheme.end())
        if name.holds is NameMeaning.UNSURE:
            name = name._replace(holds=NameMeaning.SECRET)
    if value is None:
        return None
    if name.words[-1:] == ("auth",) and name.is_constant and (user := _USER.match(value.text)):
        name = _PASSWORD
        value = value._replace(start=value.start + user.end(), text=value.text[user.end() :])
    if text.endswith(("?", "&"), 0, name_start):
        name = name._replace(is_compound=True)
    attachment = _attachment(text, name_start, name, joint, value)
    return value if attachment and is_secret(name, attachment, value.text) else None


def _attachment(
    text: str, name_start: int, name: JudgedName, joint: _Joint, value: ValueLiteral
) -> Attachment | None:
    """Judge how surely a value belongs to a name. None if the value is a variable."""
    if not joint.sign:
        is_flag = text.startswith("--", name_start) and name.holds is NameMeaning.PASSWORD
        is_given = is_flag or (name.is_constant and text[joint.end - 1] == " ")
        return Attachment.CERTAIN if is_given and value.quote in ('"', "'") else Attachment.LOOSE
    if value.quote:
        is_prose = value.quote == "`" and joint.sign == ":" and not name.is_constant
        return Attachment.LIKELY if is_prose else Attachment.CERTAIN
    is_tight = joint.sign == "=" and not joint.is_spaced
    if is_tight and name.is_constant:
        return Attachment.CERTAIN
    is_argument = text.startswith((",", ")") if is_tight else (",", ")", ";"), value.end)
    # A dictionary's last entry. In YAML, whose values need no quotes, the key has none either.
    is_entry = joint.sign == ":" and text.endswith(("'", '"'), 0, name_start)
    is_argument |= is_entry and text.startswith("}", value.end)
    if is_variable(value.text, is_argument or (joint.sign == "=" and joint.is_spaced), name):
        return None
    if is_tight:
        return Attachment.LIKELY if is_argument else Attachment.CERTAIN
    # In YAML or an INI file, unlike in prose, a setting has its line to itself.
    before = text[max(name_start - 40, 0) : name_start].rpartition("\n")[2]
    is_setting = not before.strip(" \t-+0123456789→") and (
        name.is_compound or text[name_start].islower()
    )
    is_given = is_setting and _LINE_END.match(text, value.end) is not None
    if name.is_constant:
        # Unlike "DB_PASSWORD: protects the database".
        is_given = not _MORE_WORDS.match(text, value.end) or _STEM.search(value.text) is not None
    return Attachment.CERTAIN if is_given else Attachment.LIKELY

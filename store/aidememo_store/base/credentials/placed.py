"""Finds secrets by where they stand: in a URL, a header, a command line, SQL or a login call."""

import re
from collections.abc import Iterator

from aidememo_store.base.credentials import vocabulary
from aidememo_store.base.credentials.literals import literal_at
from aidememo_store.base.credentials.values import (
    JUDGED,
    UUID,
    SecretLikeness,
    is_random,
    look_of,
    words_in,
)

Spans = Iterator[tuple[int, int]]

_URL_PASSWORD = re.compile(
    r"""://[^\s/:]{0,200}+:(?!\d++[?#/])(?P<secret>[^\s/"'`]{1,2000})@(?=[\w\[$<{/%])
      | :(?P<dsn>[^\s:"'`]{1,200})@(?:tcp|unix)\(
      | (?:sqlplus|expdp|impdp|jdbc:oracle:thin)[ :](?:-\w[ ])?\w{1,40}/
        (?P<oracle>[^\s@]{1,100})@""",
    re.VERBOSE,
)
_URL_TOKEN = re.compile(
    r"://(?P<user>[\w.~%-]{16,200}+)(?::(?:x-oauth-basic|[xX])?)?@"
    r"|[?&](?:code|hmac|jwt|sas|appid)=(?P<parameter>[\w.~%=+/-]{24,}+)"
)
_WEBHOOK = re.compile(
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)/\w++/\w++"
    r"|discord(?:app)?\.com/api/webhooks/\d++|/IncomingWebhook)/(?P<secret>[\w-]{16,}+)"
)
_HEADER = re.compile(
    r"""\b(?:bearer[ ]++|authorization\\?["']?[:=,][ ]*+\\?["']?(?P<basic>basic[ ]++))
        (?P<secret>[\w.~+/=|-]{8,}+)""",
    re.IGNORECASE | re.VERBOSE,
)
_PGPASS = re.compile(
    r"""(?<![^\s"'`(])[\w.*-]{1,100}+:(?:[56]\d{3}|\*):(?:[A-Za-z][\w-]{0,62}+|\*)
        :[A-Za-z][\w.@-]{0,62}+:""",
    re.VERBOSE,
)
_COOKIES = re.compile(r"(?:[Cc]ookie[\"']?:|--cookie)[^\n]++")
_COOKIE = re.compile(
    r"(?i:sess|sid|auth|jwt|remember|login)[\w.-]{0,20}+=(?P<secret>[\w.%+/=:-]{16,}+)"
)

# The rest of one command, which may go on over several lines.
_ARGUMENTS = r"(?:[ ](?:[^\n|;&]|(?<=\\)\n){0,300}?)??[ ]"
_STRING = r"""(?:"[^"\n]{1,100}"|'[^'\n]{1,100}')"""
_BEFORE_A_PASSWORD = re.compile(
    rf"""\b(?:
        (?:mysql\w{{0,10}}|mariadb(?:-\w{{1,10}})?|7za?|unrar){_ARGUMENTS}-p(?=\S)
      | (?:sshpass|mongo(?:sh|dump|restore|export|import)?|cqlsh|cypher-shell
          |(?:docker|podman|az|oc|cf|registry|skopeo|crane)[ ]login|twine[ ]upload
          |security[ ]\w{{1,9}}-keychain){_ARGUMENTS}-p[ ]?
      | (?:redis|valkey)-cli{_ARGUMENTS}-a[ ] | ldap[a-z]{{3,8}}{_ARGUMENTS}-w[ ]
      | (?:sqlcmd|bcp|mosquitto_[ps]ub|ipmitool|zip|unzip){_ARGUMENTS}-P[ ]
      | (?:curl|https?|xh|etcdctl){_ARGUMENTS}(?:-[a-zA-Z]{{0,4}}u|-a|--(?:proxy-)?user|--auth)[ =]?
          ["']?[^\s:"']{{0,100}}+:
      | curl{_ARGUMENTS}-u[ ](?=[\w-]{{20,200}}+:\s|[\w-]{{20,200}}+:$)
      | ssh-keygen{_ARGUMENTS}-[NP][ ] | lftp{_ARGUMENTS}-u[ ][^\s,]{{1,60}}+,
      | openssl[ ]enc{_ARGUMENTS}-k[ ]
      | smbclient{_ARGUMENTS}-U[ ]?[^\s%]{{1,60}}+%
      | htpasswd[ ]-[a-zA-Z]{{0,4}}b[a-zA-Z]{{0,4}}[ ](?:\S{{1,100}}+[ ]){{1,2}}
      | rabbitmqctl[ ](?:add_user|change_password)[ ]\S{{1,60}}+[ ]
      | echo[ ](?:-n[ ])?
          (?=\S{{1,200}}+[ ]?\|[^\n|]{{0,200}}(?:-stdin|sudo[ ]-S|chpasswd|--with-token))
      | ConvertTo-SecureString[ ](?:-String[ ])?
      | (?i:identified[ ](?:with[ ]\w{{1,40}}[ ])?by[ ]
          (?=["']|[\w-]{{0,30}}[\d#!$]\S{{0,30}};))
      | (?i:(?:user|role|login)[ ][^\n;]{{1,100}}?[ ]password[ ])(?=')
      | (?i:set[ ]password[ ]for[ ]\S{{1,100}}+[ ]=[ ](?:password\()?)(?=')
      | (?:requirepass|masterauth)[ ](?=\S{{1,200}}+[ \t]{{0,9}}(?:\n|$))
      | machine[ ]\S{{1,100}}+\s{{1,9}}login[ ]\S{{1,100}}+\s{{1,9}}password[ ]
      | \w{{0,30}}(?:[Ll]ogin|[Aa]uth|[Aa]uthenticate|Credentials?|getConnection)
          (?:[ ]?=[ ]?)?\(
          (?:(?:{_STRING}|url),[ ]?){{1,2}}(?={_STRING}\))
    )""",
    re.VERBOSE,
)


def url_passwords(text: str) -> Spans:
    for found in _URL_PASSWORD.finditer(text):
        if _is_password(found[found.lastgroup or 0]):
            yield found.span(found.lastgroup or 0)
    for found in _URL_TOKEN.finditer(text):
        if is_random(found[found.lastgroup or 0][:JUDGED]):
            yield found.span(found.lastgroup or 0)


def webhooks(text: str) -> Spans:
    for found in _WEBHOOK.finditer(text):
        if look_of(found["secret"][:JUDGED]) >= SecretLikeness.MIXED:
            yield found.span("secret")


def headers(text: str) -> Spans:
    for found in _HEADER.finditer(text):
        value = found["secret"].rstrip(".")
        look = look_of(value[:JUDGED])
        is_encoded = found["basic"] and look and not (value.islower() or value.istitle())
        if is_encoded or (look >= SecretLikeness.MIXED and len(value) >= 12):
            yield found.start("secret"), found.start("secret") + len(value)
    for line in _COOKIES.finditer(text):
        for found in _COOKIE.finditer(text, *line.span()):
            if is_random(found["secret"][:JUDGED]) or UUID.match(found["secret"]):
                yield found.span("secret")


def pgpass_passwords(text: str) -> Spans:
    """Find the last field of `host:port:database:user:password`."""
    for found in _PGPASS.finditer(text):
        if (value := literal_at(text, found.end())) and look_of(value.text) >= SecretLikeness.MIXED:
            yield value.start, value.end


def command_passwords(text: str) -> Spans:
    for found in _BEFORE_A_PASSWORD.finditer(text):
        if (value := literal_at(text, found.end())) and _is_password(value.text):
            yield value.start, value.end


def _is_password(value: str) -> bool:
    """Whether a value in a password's place is a real one, rather than a placeholder."""
    if value.isdigit():
        return len(value) >= 4
    look, words = look_of(value[:JUDGED]), words_in(value[:JUDGED])
    if look is SecretLikeness.WORDS:
        is_named = not vocabulary.OF_CREDENTIALS.isdisjoint(words)
        return not (is_named and value != "secret")
    return look is not SecretLikeness.HARMLESS

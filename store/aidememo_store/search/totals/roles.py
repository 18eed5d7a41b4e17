"""Tells, by the noun that a length goes with, whether it is time spent, a setting or a quantity."""

import re
from itertools import takewhile

from aidememo_store.search.totals.phrases import word_set

SETTING = "a setting or a statistic, not time spent"
_QUANTITY = "an amount of something else, not time spent"
_DESCRIPTION = "describes a thing, and may not be time spent"

_SETTING_WORD = re.compile(
    r"(?:\S*[-_.(])?(?:time-?out|ttl|interval|latency|retention|deadline|back-?off|threshold|limit"
    r"|sl[ao]|r[tp]o|budget|window|expiry|expiration|lifetime|keep-?alive|lease|cool-?down|max-age"
    r"|heartbeat|grace|default|maximum|minimum|timer|setting|target|median|average|avg|mean"
    r"|p[0-9]{2,3}(?:\.[0-9])?)[:=]?"
)
_LINKS = word_set("of to is are was were at = : now set from")
_SETS = word_set(
    """set sets setting reset tuned tune configured raised raise raising lowered lower lowering
    increased increase increasing decreased decrease reduced reduce reducing bumped bump changed
    change capped limited defaults defaulted adjusted shortened cut doubled halved"""
)
_EVENTS = word_set(
    """outage downtime incident disruption interruption degradation unavailability blackout brownout
    failure failover delay pause stall hang freeze wait gap spike period stretch recovery restore
    rollback rollout deploy deployment migration upgrade maintenance restart reboot build run job
    test backfill investigation fix effort meeting call session review workshop interview talk
    class lesson course shift break trip drive flight ride walk hike commute workout"""
)
_CONTENTS = word_set(
    """data logs metrics history backups writes transactions records events messages emails orders
    traffic storage cost costs credit credits fees charges usage revenue notice warning retention
    capacity headroom runway fuel battery"""
)
_CAUSES = word_set("caused causing led took lasted cost meant")
_ENDS_A_NOUN = word_set(
    """a an the and or but of in on at to for from by with over during after before while when that
    which as because since until is are was were has have had may might will would could can"""
)
_NEXT_WORDS = re.compile(r"(?:-long)?((?: [\w/-]+){1,5})")
_ARTICLES = word_set("a an the its their our default")
_REACH = 5


def of_length(text: str, start: int, end: int, before: list[str]) -> str:
    """Why this length is not time spent, if its noun or its verb says so."""
    following = _NEXT_WORDS.match(text, end)
    words = following[1].lower().split() if following else []
    if words[:1] == ["of"]:
        noun = _noun(words[1:])
        if noun and (noun[-1] in _CONTENTS or noun == ["data", "loss"]):
            return _QUANTITY
    elif noun := _noun(words):
        is_hyphenated = "-" in text[start:end] and text[end - 1] != "s"
        if is_hyphenated or before[-1] in _ARTICLES:
            return _of_adjective(noun, is_hyphenated)
        if _SETTING_WORD.fullmatch(noun[0]):
            return SETTING
    return SETTING if _follows_a_setting(before) else ""


def _noun(words: list[str]) -> list[str]:
    """The words up to a verb or a preposition. The first may end in -ed: "degraded service"."""
    noun = list(takewhile(lambda word: word not in _ENDS_A_NOUN, words))
    return noun[:1] + list(takewhile(lambda word: not word.endswith("ed"), noun[1:]))


def _of_adjective(noun: list[str], is_hyphenated: bool) -> str:
    """Judge the length in "a 15-minute consumer timeout" by the last word that tells."""
    for word in reversed(noun):
        if word in _EVENTS or word.removesuffix("s") in _EVENTS:
            return SETTING if "grace" in noun or "retention" in noun else ""
        if _SETTING_WORD.fullmatch(word.removesuffix("s")):
            return SETTING
    return _DESCRIPTION if is_hyphenated else ""


def _follows_a_setting(before: list[str]) -> bool:
    if _SETTING_WORD.fullmatch(before[-1]):
        return True
    if before[-1] not in _LINKS and before[-1] != "by":
        return False
    for word in reversed(before[-1 - _REACH : -1]):
        if word in _CAUSES or word.endswith((".", ",", ";")):
            break
        if word in _SETS and before[-1] in ("to", "at", "from", "by"):
            return True
        if word in _EVENTS - {"period", "delay", "job"} or word.endswith("ayed"):
            break
        if before[-1] != "by" and _SETTING_WORD.fullmatch(word):
            return True
    return False

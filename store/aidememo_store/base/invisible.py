"""Decides which characters a person cannot see, and puts a visible mark in their place.

A model reads them, so they can carry instructions past whoever reviews a text. They are stored as
they came, and marked on every way out but an export.
"""

import re
from typing import Any, TypeVar

T = TypeVar("T")

MARK_PATTERN = r"⟦(?:\d{1,9} )?invisible U\+[0-9A-F]{4,5}…?⟧"

# Unicode's default-ignorable code points, the C1 controls, annotation marks and the blank Braille.
_HIDDEN = (
    "\x80-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
_RUN = f"[{_HIDDEN}]+"
_EMOJI = "[©®‼⁉™ℹ\u2194-\u27ff\u2900-\u2bff〰〽㊗㊙\U0001f000-\U0001faff]"
_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
# Arabic, Syriac, N'Ko, the scripts of India, Tibetan, Myanmar, Khmer, Mongolian and Adlam.
_JOINING = (
    "[\u0620-\u0dff\u0f00-\u109f\u1780-\u18af\ufb50-\ufdff\ufe70-\ufefc\U0001e900-\U0001e95f]"
)
_UNSPACED = "[\u0e00-\u109f\u1780-\u17ff]"
_IDEOGRAPH = "[\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]"
# England, Scotland and Wales. Any other tags after a flag are drawn as nothing.
_REGIONS = "|".join(
    "".join(chr(0xE0000 + ord(letter)) for letter in region)
    for region in ("gbeng", "gbsct", "gbwls")
)
# The runs that do a job where they stand.
_AT_WORK = "|".join(
    [
        f"(?<={_EMOJI})(?:[\ufe0e\ufe0f]|\ufe0f?\u200d(?={_EMOJI}))",
        "(?<=[0-9#*])\ufe0f(?=\u20e3)",
        f"(?<=\U0001f3f4)(?:{_REGIONS})\U000e007f",
        f"(?<={_JOINING})[\u200c\u200d]|[\u200c\u200d](?={_JOINING})",
        f"(?<={_UNSPACED})\u200b",
        f"(?<={_RIGHT_TO_LEFT})[\u200e\u200f\u061c\u034f]",
        f"[\u200e\u200f\u061c](?=[ -~]{{0,30}}{_RIGHT_TO_LEFT})",
        f"(?<={_RIGHT_TO_LEFT}[ -@])[\u200e\u200f\u061c]",
        f"(?<={_IDEOGRAPH})[\ufe00-\ufe02\U000e0100-\U000e011f]",
        "(?<=[\u1000-\u109f\u2200-\u22ff])\ufe00",
        "(?<=[\u1820-\u18af])[\u180b-\u180f]",
        "(?<=[\u2801-\u28ff])\u2800+|\u2800+(?=[\u2801-\u28ff])",
    ]
)
_NO_TEXT = {int, float, bool, type(None)}


def marked(text: str) -> str:
    """The text with a mark for each run of invisible characters, such as `⟦invisible U+200B⟧`.
    What a run spells is left out, or an agent would read it after all."""
    # The patterns are compiled when first needed, which for most processes is never.
    return text if text.isascii() else re.sub(_RUN, _mark, text)


def marked_throughout(value: T) -> T:
    """A copy of a reply, with each of its texts and keys marked."""
    given: Any = value
    if isinstance(given, str):
        given = given if given.isascii() else marked(given)
    elif isinstance(given, dict):
        # Most keys and values need no mark, and a call for each would be a tenth of a search.
        given = {
            (key if type(key) is str and key.isascii() else marked_throughout(key)): (
                one
                if type(one) in _NO_TEXT or (type(one) is str and one.isascii())
                else marked_throughout(one)
            )
            for key, one in given.items()
        }
    elif isinstance(given, list):
        given = [marked_throughout(one) for one in given]
    copy: T = given
    return copy


def is_blank(text: str) -> bool:
    """Whether nothing in the text can be seen."""
    return not (text if text.isascii() else re.sub(_RUN, "", text)).strip()


def without_invisible_end(text: str) -> str:
    """Drop invisible characters from the end of a cut text, such as half an emoji's joiner."""
    run = None if text[-1:].isascii() else re.match(_RUN, text[::-1])
    return text[: -run.end()] if run else text


def _mark(run: re.Match[str]) -> str:
    at_work = re.compile(f"(?:{_AT_WORK})(?![{_HIDDEN}])")
    if at_work.match(run.string, run.start()):
        return run[0]
    first = f"invisible U+{ord(run[0][0]):04X}"
    return f"⟦{first}⟧" if len(run[0]) == 1 else f"⟦{len(run[0])} {first}…⟧"
